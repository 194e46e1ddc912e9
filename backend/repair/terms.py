"""Chooses, from what glossaries say of a source, the terms that are safe to hand to the decoder.

The decoder writes a required term whatever the cost to the sentence. So a term whose form cannot be told is
left out here, and is only checked afterwards.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from backend.repair.request import Request
from backend.repair.segmenting import sentences
from tm_store.glossary.store import Consultation
from tm_store.text.language_records import Language
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.term import GlossaryTerm, Hit
from tm_store.text.term_matching import Term, Wording, fold
from tm_store.text.unit import Match

MAX_REQUIRED = 20
MAX_FORBIDDEN = 100
#: Placing a term takes passes over its sentence, so each new one uses up that sentence's length.
MAX_PLACING_CHARS = 1_500
_NUMBER = re.compile(r"(?<!\w)\d++(?!st|nd|rd|th)")
_MAX_TERM_CHARS = 200


def glossary_terms(consulted: Consultation, request: Request, match: Match | None) -> tuple[Term, ...]:
    """The glossaries' terms that the decoder can meet all at once, and with the request's own."""
    hits, banned = consulted.find(request.source), consulted.banned(MAX_FORBIDDEN)
    if not (hits or banned):
        return ()
    chooser = _Chooser(request, match)
    return chooser.choose(hits, consulted.banned_in(chooser.old_target) + banned)


class _Chooser:
    """Chooses one request's terms. The translator's own terms, typed opening and rejections come first."""

    def __init__(self, request: Request, match: Match | None) -> None:
        old_source, old_target = (match.unit.source, match.unit.target) if match else (Segment(()),) * 2
        self._request, self._source = request, request.source.text
        self._sentences = [sentence.text for _, sentence in sentences(request.source, request.pair.source)]
        self._pair, self._language = request.pair, Language.of(request.pair.target)
        self._old_source_text, self._old_target_text = old_source.text, old_target.text
        self.old_target = Wording(old_target, request.pair.target)

    def choose(self, hits: Sequence[Hit], banned: Sequence[GlossaryTerm]) -> tuple[Term, ...]:
        given = self._request.terms
        hits = [hit for hit in dict.fromkeys(hits) if not self._is_overruled(hit)]
        # The model reads each target in place of its source, so a longer source must be replaced first.
        required = sorted(self._affordable(hits), key=lambda term: -len(term.source))
        wanted = [term.target for hit in hits for term in hit.allowed]
        wanted += [term.target for term in (*required, *given) if not term.forbidden]
        all_wanted = " | ".join(wanted)
        ruled_out = [(term, hit.words) for hit in hits for term in hit.forbidden]
        ruled_out += [(term, "") for term in banned]
        ruled_out.sort(key=lambda ruling: not any(self.old_target.places(ruling[0].target)))
        forbidden = dict.fromkeys(
            Term(form, True, words) for term, words in ruled_out[:MAX_FORBIDDEN] for form in self._forms(term)
        )
        terms = (
            *required,
            *(t for t in forbidden if _is_plain(t) and not t.target_spans(all_wanted, self._pair.target)),
        )
        return tuple(term for term in dict.fromkeys(terms) if term not in given)

    def _is_overruled(self, hit: Hit) -> bool:
        request, sources = self._request, {fold(hit.words), *(fold(term.source) for term in hit.terms)}
        if any(fold(term.source) in sources for term in request.terms if not term.forbidden):
            return True
        rejected = Wording(
            Segment.of(" | ".join(pin.rejected for pin in request.pinned)), request.pair.target
        )
        return bool(request.pinned) and any(rejected.has(term.target) for term in hit.allowed)

    def _affordable(self, hits: Sequence[Hit]) -> Iterator[Term]:
        budget, typed = MAX_PLACING_CHARS, self._request.prefix.text if self._request.prefix else ""
        for hit in [hit for hit in hits if hit.allowed][:MAX_REQUIRED]:
            term = self._required(hit)
            # A translator who has typed past the term's place has chosen a word for it.
            if (
                term is None
                or not _is_plain(term)
                or (typed and len(typed) > self._source.find(hit.words) + 3)
            ):
                continue
            # The decoder takes a sentence at a time, and would ask for the term wherever it may be inflected.
            language = self._pair.source
            own = [replace(term, source=other.words) for other in hits if term.applies(other.words, language)]
            asked = [sentence for sentence in self._sentences if term.applies(sentence, language)]
            if not all(any(form.source_spans(sentence) for form in own) for sentence in asked):
                continue
            cost = 0 if term.target_spans(self._old_target_text, self._pair.target) else sum(map(len, asked))
            if cost <= budget:
                budget -= cost
                yield term

    def _required(self, hit: Hit) -> Term | None:
        """The term to require for a hit. Of several synonyms, the match's is kept, in the match's form."""
        refused, language = [term for term in self._request.terms if term.forbidden], self._pair.target
        allowed = [
            term for term in hit.allowed if not any(no.target_spans(term.target, language) for no in refused)
        ]
        for term in allowed:
            listed = Term(term.target, source=hit.words)
            forms = [self.old_target.written(place) for place in self.old_target.places(term.target)]
            # An added ending is a plural or the like, but a changed one is a tense, which may no longer fit.
            has_stem = any(fold(form).startswith(fold(term.target)) for form in forms)
            if has_stem and listed.target_spans(self._old_target_text, language):
                return listed
            if forms and listed.source_spans(self._old_source_text):
                return replace(listed, target=forms[0])
            if self.old_target.has(term.target):
                return None
        return self._new_term(allowed[0], hit) if allowed else None

    def _new_term(self, term: GlossaryTerm, hit: Hit) -> Term | None:
        """A term that the match lacks, in the form that the sentence needs, if that can be told."""
        target, grammar = self._in_running_text(term, hit.words), self._language.grammar
        changed = set(fold(hit.words).split()) - set(fold(term.source).split())
        if hit.inflected and not any(word.endswith("s") for word in changed):
            return None
        if grammar is None:
            # Given the dictionary form as the source, the model still reads the plural, and writes it.
            return Term(target, source=term.source if hit.inflected else hit.words)
        if grammar.may_be_verb(target) and not self._follows_determiner(hit.words):
            is_command = self._source.lstrip().startswith(hit.words) and not hit.inflected
            form = grammar.command(target, self._old_target_text) if is_command else None
        else:
            form = grammar.plural(target) if hit.inflected else target
        return Term(form, source=hit.words) if form else None

    def _follows_determiner(self, words: str) -> bool:
        """Whether the source has the words as a noun, as in "the close" or "a quick close"."""
        noun_phrase = rf"{_determiner(self._pair.source)}(?:\w+\s+)?{re.escape(words)}"
        return bool(re.search(noun_phrase, self._source))

    def _in_running_text(self, term: GlossaryTerm, words: str) -> str:
        """The target in the sentence's case: the model copies it, and glossaries often capitalise all."""
        if term.source.isupper() and term.target.isupper() and words.islower():
            return term.target.capitalize() if self._language.capitalises_nouns else term.target.lower()
        opens = term.source[0].islower() and words[0].isupper() and self._source.lstrip().startswith(words)
        if opens and not re.match(_determiner(self._pair.target), self._old_target_text.lstrip()):
            return term.target[0].upper() + term.target[1:]
        is_heading = term.source[0].isupper() and words[0].islower() and term.target[1:2].islower()
        if is_heading and not self._language.capitalises_nouns:
            return term.target[0].lower() + term.target[1:]
        return term.target

    def _forms(self, term: GlossaryTerm) -> Iterator[str]:
        """The forms of a forbidden term, since the decoder keeps out only the very words that it is given."""
        yield term.target
        yield from (self.old_target.written(place) for place in self.old_target.places(term.target))
        if self._language.grammar and (plural := self._language.grammar.plural(term.target)):
            yield plural


def _determiner(language: str) -> str:
    """A pattern for a determiner and the space after it. It fits nothing if the language's are not known."""
    words = Language.of(language).determiners or "(?!)"
    return rf"(?i)\b(?:{words})(?:\s+|(?<=['’]))"


def _is_plain(term: Term) -> bool:
    """Whether a term is just words. Placeholders and numbers are the source's to decide."""
    if len(term.target) > _MAX_TERM_CHARS or not any(map(str.isalpha, term.target)):
        return False
    return not any(find_placeholders(side) or _NUMBER.search(side) for side in (term.source, term.target))

"""Glossaries at work: the terms that a repair is held to, and the check of a target against them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from backend.repair.parts import applies
from backend.repair.segmenting import sentences
from backend.repair.suggestion import Request
from backend.schemas import SuggestionWarning
from nat_core.decoding.constraints import Term, has_term, term_pattern
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.numbers import source_numbers
from tm_store.text.placeholders import find_placeholders
from tm_store.text.segment import Segment
from tm_store.text.term import GlossaryTerm, Hit
from tm_store.text.term_matching import Wording, fold
from tm_store.text.unit import Match

# As much French as it takes to put a glossary's dictionary form into a sentence.


_INFINITIVE = re.compile(r"(?:(?<!i)er|fier|(?<!o)ir|ttre|[nou]dre|(?<![ao])ire)$")
_ARTICLE = re.compile(r"\s*(?:l['’]|(?:l[ae]|les|une?|des|ce|cette|ces|votre|vos) )", re.IGNORECASE)
# What follows a preposition is a complement, which stays as it is: "soupapes de sécurité".
_COMPLEMENT = re.compile(r" (?:(?:de|du|des|à|au|aux|en|par|pour|sans|sur|sous|avec|non) |d['’])")


def may_be_verb(term: str) -> bool:
    return bool(_INFINITIVE.search(term.split(" ")[0].lower()))


def opens_with_article(sentence: str) -> bool:
    return bool(_ARTICLE.match(sentence))


def command(verb: str, model: str) -> str | None:
    """The verb in the mood that `model` opens with, "Fermez" or "Fermer", if that can be told."""
    first = model.split(" ")[0]
    if first[:1].isupper():
        verb = verb[0].upper() + verb[1:]
    head, space, rest = verb.partition(" ")
    if first.endswith("ez") and head.endswith("er"):
        return f"{head[:-1]}z{space}{rest}"
    return verb if may_be_verb(first) else None


def french_plural(term: str) -> str | None:
    """None for what is not a plain noun phrase."""
    complement = _COMPLEMENT.search(term)
    cut = complement.start() if complement else len(term)
    words = term[:cut].split(" ")
    if not all(word.isalpha() for word in words):
        return None
    return " ".join(map(_word_plural, words)) + term[cut:]


def _word_plural(word: str) -> str:
    if word.endswith(("s", "x", "z")) or not word[1:].islower():
        return word
    if word.endswith("al"):
        return f"{word[:-2]}aux"
    return word + ("x" if word.endswith(("au", "eu")) and word not in ("pneu", "bleu") else "s")


# Choosing, from what glossaries say of a source, the constraints that are safe to hand to the decoder.
# The decoder writes a required term whatever the cost to the sentence. So a term whose form cannot be told is
# left out here, and is only checked afterwards.


MAX_REQUIRED = 20
MAX_FORBIDDEN = 100
#: Placing a term takes passes over its sentence, so each new one uses up that sentence's length.
MAX_PLACING_CHARS = 1_500
_MAX_TERM_CHARS = 200

_DETERMINER = r"(?i)\b(?:the|an?|this|these|those|each|every|any|all|no|your|its|their|our|of)\s+(?:\w+\s+)?"


class Constraints:
    """What the translator asks for in the request, by a term, a typed opening or a rejection, comes first."""

    def __init__(self, request: Request, match: Match | None) -> None:
        old_source, old_target = (match.unit.source, match.unit.target) if match else (Segment(()),) * 2
        self._request, self._source = request, request.source.text
        self._sentences = [sentence.text for _, sentence in sentences(request.source, request.pair.source)]
        self._language = request.pair.target.partition("-")[0]
        self._old_source_text, self._old_target_text = old_source.text, old_target.text
        self.old_target = Wording(old_target, request.pair.target)

    def of(self, hits: Sequence[Hit], banned: Sequence[GlossaryTerm]) -> tuple[Term, ...]:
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
        terms = (*required, *(t for t in forbidden if _is_plain(t) and not has_term(all_wanted, t)))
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
        allowance, typed = MAX_PLACING_CHARS, self._request.prefix.text if self._request.prefix else ""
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
            language = self._request.pair.source
            own = [term_pattern(other.words) for other in hits if applies(term, other.words, language)]
            asked = [sentence for sentence in self._sentences if applies(term, sentence, language)]
            if not all(any(pattern.search(sentence) for pattern in own) for sentence in asked):
                continue
            cost = 0 if has_term(self._old_target_text, term) else sum(map(len, asked))
            if cost <= allowance:
                allowance -= cost
                yield term

    def _required(self, hit: Hit) -> Term | None:
        refused = [term for term in self._request.terms if term.forbidden]
        allowed = [term for term in hit.allowed if not any(has_term(term.target, no) for no in refused)]
        # Of several synonyms, the one that the match has is kept, and in the form that it has there.
        for term in allowed:
            if has_term(self._old_target_text, Term(term.target)):
                return Term(term.target, source=hit.words)
            if self.old_target.has(term.target):
                place = next(self.old_target.places(term.target), None)
                if place and term_pattern(hit.words).search(self._old_source_text):
                    return Term(self.old_target.written(place), source=hit.words)
                return None
        return self._new_term(allowed[0], hit) if allowed else None

    def _new_term(self, term: GlossaryTerm, hit: Hit) -> Term | None:
        target = self._in_running_text(term, hit.words)
        changed = set(fold(hit.words).split()) - set(fold(term.source).split())
        if hit.inflected and not any(word.endswith("s") for word in changed):
            return None
        if self._language != "fr":
            # Given the dictionary form as the source, the model still reads the plural, and writes it.
            return Term(target, source=term.source if hit.inflected else hit.words)
        if may_be_verb(target) and not re.search(_DETERMINER + re.escape(hit.words), self._source):
            is_command = self._source.lstrip().startswith(hit.words) and not hit.inflected
            form = command(target, self._old_target_text) if is_command else None
        else:
            form = french_plural(target) if hit.inflected else target
        return Term(form, source=hit.words) if form else None

    def _in_running_text(self, term: GlossaryTerm, words: str) -> str:
        """The model copies a term's case, and glossaries often capitalise every entry on both sides."""
        if term.source.isupper() and term.target.isupper() and words.islower():
            return term.target.capitalize() if self._language == "de" else term.target.lower()
        opens = term.source[0].islower() and words[0].isupper() and self._source.lstrip().startswith(words)
        if opens and not opens_with_article(self._old_target_text):
            return term.target[0].upper() + term.target[1:]
        is_heading = term.source[0].isupper() and words[0].islower() and term.target[1:2].islower()
        if is_heading and self._language != "de":
            return term.target[0].lower() + term.target[1:]
        return term.target

    def _forms(self, term: GlossaryTerm) -> Iterator[str]:
        """The decoder keeps out only the very words that it is given."""
        yield term.target
        yield from (self.old_target.written(place) for place in self.old_target.places(term.target))
        if self._language == "fr" and (plural := french_plural(term.target)):
            yield plural


def _is_plain(term: Term) -> bool:
    """Placeholders and numbers are the source's to decide, and signs alone are no term to write."""
    if len(term.target) > _MAX_TERM_CHARS or not any(map(str.isalpha, term.target)):
        return False
    return not any(
        find_placeholders(side) or any(source_numbers(side)) for side in (term.source, term.target)
    )


# Glossaries at work: the terms that a repair is held to, and the check of a target against them.


_NAMED_TARGETS = 5


class Terminology:
    def __init__(self, store: Store) -> None:
        self._glossaries = Glossaries(store)

    def constraints(self, request: Request, match: Match | None) -> tuple[Term, ...]:
        """Terms that the decoder can meet all at once, and together with the request's own."""
        glossaries, pair, constraints = request.glossaries, request.pair, Constraints(request, match)
        hits = self._glossaries.find(request.source, glossaries, pair)
        banned = self._glossaries.banned_in(constraints.old_target, glossaries, pair)
        return constraints.of(hits, banned + self._glossaries.banned(glossaries, pair, MAX_FORBIDDEN))

    def check(
        self, source: Segment, target: Segment, glossaries: Sequence[str], pair: Pair
    ) -> list[SuggestionWarning]:
        """A caution for each term of the source that has none of its targets, and for each forbidden one."""
        if not glossaries:
            return []
        hits, text = self._glossaries.find(source, glossaries, pair), Wording(target, pair.target)
        faults = []
        for hit in hits:
            if hit.allowed and not any(text.has(term.target) for term in hit.allowed):
                targets = " or ".join(f"“{term.target}”" for term in hit.allowed[:_NAMED_TARGETS])
                faults.append(f"The target lacks the term {targets} for “{hit.allowed[0].source}”.")
        # A forbidden word may be part of what another term of this source calls for.
        allowed = {term.target for hit in hits for term in hit.allowed}
        excused = {at for term in allowed for start, end, _ in text.places(term) for at in range(start, end)}
        forbidden = dict.fromkeys(term for hit in hits for term in hit.forbidden)
        for term in (*forbidden, *self._glossaries.banned_in(text, glossaries, pair)):
            if any(not excused.issuperset(range(start, end)) for start, end, _ in text.places(term.target)):
                faults.append(f"The target has the forbidden term “{term.target}”.")
        return [SuggestionWarning(code="term", message=fault) for fault in dict.fromkeys(faults)]

"""Choosing, from what glossaries say of a source, the constraints that are safe to hand to the decoder.

The decoder writes a required term whatever the cost to the sentence. So a term whose form cannot be told is
left out here, and is only checked afterwards.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from backend.repair.parts import applies
from nat_core.decoding.steering import Term, has_term, term_pattern
from tm_store.glossaries.term import GlossaryTerm, Hit
from tm_store.glossaries.wording import Wording, fold
from tm_store.languages import Pair
from tm_store.placeholders import find_placeholders
from tm_store.segment import Segment
from tm_store.unit import Match

MAX_REQUIRED = 20
MAX_FORBIDDEN = 100
_MAX_CHARS = 200

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n")
_FRENCH_INFINITIVE = re.compile(r"(?:(?<!i)er|fier|(?<!o)ir|ttre|[nou]dre|(?<![ao])ire)$")
# What follows a preposition is a complement, which stays as it is: "soupapes de sécurité".
_FRENCH_COMPLEMENT = re.compile(r" (?:(?:de|du|des|à|au|aux|en|par|pour|sans|sur|sous|avec|non) |d['’])")


class Constraints:
    def __init__(self, source: Segment, pair: Pair, match: Match | None, given: Sequence[Term]) -> None:
        old_source, old_target = (match.unit.source, match.unit.target) if match else (Segment(()),) * 2
        self._source, self._given = source.text, given
        self._language = pair.target.partition("-")[0]
        self._old_source_text, self._old_target_text = old_source.text, old_target.text
        self.old_target = Wording(old_target, pair.target)

    def of(self, hits: Sequence[Hit], banned: Sequence[GlossaryTerm]) -> tuple[Term, ...]:
        hits = [hit for hit in dict.fromkeys(hits) if not self._is_overruled(hit)]
        chosen = (term for hit in hits if (term := self._required(hit)) and self._is_safe(term, hits))
        # The model reads each target in place of its source, so a longer source must be replaced first.
        required = sorted(islice(chosen, MAX_REQUIRED), key=lambda term: -len(term.source))
        wanted = [term.target for hit in hits for term in hit.allowed]
        wanted += [term.target for term in (*required, *self._given) if not term.forbidden]
        all_wanted = "\n|\n".join(wanted)
        ruled_out = [(term, hit.words) for hit in hits for term in hit.forbidden]
        ruled_out += [(term, "") for term in banned]
        ruled_out.sort(key=lambda ruling: not any(self.old_target.places(ruling[0].target)))
        forbidden = dict.fromkeys(
            Term(form, True, words) for term, words in ruled_out[:MAX_FORBIDDEN] for form in self._forms(term)
        )
        terms = (*required, *(t for t in forbidden if _is_plain(t) and not has_term(all_wanted, t)))
        return tuple(term for term in dict.fromkeys(terms) if term not in self._given)

    def _is_overruled(self, hit: Hit) -> bool:
        sources = {fold(hit.words), *(fold(term.source) for term in hit.terms)}
        return any(fold(term.source) in sources for term in self._given if not term.forbidden)

    def _required(self, hit: Hit) -> Term | None:
        refused = [term for term in self._given if term.forbidden]
        allowed = [term for term in hit.allowed if not any(has_term(term.target, no) for no in refused)]
        if not allowed:
            return None
        # Of several synonyms, the one that the match has is kept, and in the form that it has there.
        for term in allowed:
            if has_term(self._old_target_text, Term(term.target)):
                return Term(term.target, source=hit.words)
            if place := next(self.old_target.places(term.target), None):
                if term_pattern(hit.words).search(self._old_source_text):
                    return Term(self.old_target.written(place), source=hit.words)
                return None
            if self.old_target.has(term.target):
                return None
        term = allowed[0]
        target = self._in_running_text(term, hit.words)
        if not hit.inflected:
            return Term(target, source=hit.words)
        if not any(
            word.endswith("s") for word in set(fold(hit.words).split()) - set(fold(term.source).split())
        ):
            return None
        if self._language != "fr":
            return Term(target, source=term.source)  # The model is left to read the plural, and to write it.
        plural = _french_plural(target)
        return Term(plural, source=hit.words) if plural else None

    def _in_running_text(self, term: GlossaryTerm, words: str) -> str:
        """Glossaries often capitalise every entry, on both sides."""
        if term.source.isupper() and term.target.isupper() and words.islower():
            return term.target.capitalize() if self._language == "de" else term.target.lower()
        is_heading = term.source[0].isupper() and words[0].islower() and term.target[1:2].islower()
        return (
            term.target[0].lower() + term.target[1:] if is_heading and self._language != "de" else term.target
        )

    def _is_safe(self, term: Term, hits: Sequence[Hit]) -> bool:
        """The decoder takes one sentence at a time, and would ask for "car" in one that has only "carry"."""
        if not _is_plain(term):
            return False
        own = [term_pattern(hit.words) for hit in hits if applies(term, hit.words)]
        sentences = [sentence for sentence in _SENTENCE_END.split(self._source) if applies(term, sentence)]
        return all(any(pattern.search(sentence) for pattern in own) for sentence in sentences)

    def _forms(self, term: GlossaryTerm) -> Iterator[str]:
        """The decoder keeps out only the very words that it is given."""
        yield term.target
        yield from (self.old_target.written(place) for place in self.old_target.places(term.target))
        if self._language == "fr" and (plural := _french_plural(term.target)):
            yield plural


def _is_plain(term: Term) -> bool:
    """Placeholders are the source's to decide, and signs alone are no term to write."""
    text = f"{term.source} {term.target}"
    return (
        len(term.target) <= _MAX_CHARS and any(map(str.isalpha, term.target)) and not find_placeholders(text)
    )


def _french_plural(term: str) -> str | None:
    """None for what may be a verb, or is not a plain noun phrase."""
    complement = _FRENCH_COMPLEMENT.search(term)
    cut = complement.start() if complement else len(term)
    words = term[:cut].split(" ")
    if _FRENCH_INFINITIVE.search(words[0]) or not all(word.isalpha() for word in words):
        return None
    return " ".join(map(_french_word_plural, words)) + term[cut:]


def _french_word_plural(word: str) -> str:
    if word.endswith(("s", "x", "z")) or not word.islower():
        return word
    if word.endswith("al"):
        return f"{word[:-2]}aux"
    return word + ("x" if word.endswith(("au", "eu")) and word not in ("pneu", "bleu") else "s")

"""What the translator asks of a repair that no model decodes: typed words, pins and terms; and its codes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Levenshtein

from backend.repair.memory.proposals import Proposal, capitalised
from backend.repair.memory.revision import Revision
from backend.repair.memory.spacing import edited
from tm_store.alignment.aligner import Floats
from tm_store.alignment.lexicon import Lexicon, Phrase
from tm_store.alignment.words import Words, is_code, keys_of, segment_of, space_of, words_of
from tm_store.text.cldr import inside_word
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.tags import Atom, same_codes, split_codes
from tm_store.text.term_matching import Term

_TERM_WORTH = 20.0  # more than any proposal gains
MAX_ALIGNED = 400  # words of a side. Aligning a sentence costs the cube of its length.


@dataclass(frozen=True)
class Wishes:
    pair: Pair
    terms: Sequence[Term] = ()
    held: Sequence[Phrase] = ()  # runs of the target that stay, with nothing put in or beside them

    def term_phrases(self, source: Words) -> dict[Phrase, tuple[str, ...]]:
        """The target words of each required term, by the place of its source."""
        return {
            phrase: tuple(words_of(Segment.of(" " + term.target.strip())))
            for term in self.terms
            if term.source and not term.forbidden
            for phrase in _phrases(source, term.source_spans(_text(source)))
        }

    def allows(self, proposal: Proposal) -> bool:
        return not any(proposal.start <= end and start <= proposal.end for start, end in self.held)

    def steer(
        self, target: Words, proposals: Sequence[Proposal], scores: Sequence[float], chances: Sequence[float]
    ) -> list[float]:
        """The scores, with none for a proposal against a wish, and more for one that meets a term.

        A term must go in, so its place goes by the chance of helping: caution would keep the old word too.
        """
        before = self.met(target)
        steered = []
        for proposal, score, chance in zip(proposals, scores, chances, strict=True):
            if not self.allows(proposal) or (score > 0 and _parts_a_word(target, proposal)):
                score = 0.0
            elif self.terms and (score > 0 or not all(before)):
                after = self.met(edited(target, [proposal]))
                gains = [now - was for was, now in zip(before, after, strict=True)]
                placed = sum(gain for gain, term in zip(gains, self.terms, strict=True) if not term.forbidden)
                score = 0.0 if -1 in gains else _TERM_WORTH * (placed + chance) if placed else score
            steered.append(score)
        return steered

    def met(self, target: Words) -> list[bool]:
        text = _text(target)
        return [bool(term.target_spans(text, self.pair.target)) != term.forbidden for term in self.terms]

    def with_terms(
        self, source: Words, target: Words, lexicon: Lexicon, typed: int, pinned: Sequence[Words]
    ) -> list[str]:
        """The target with each required term, over its source's translation, and with no forbidden one.

        The first `typed` words stay, and so does a forbidden term in one of the `pinned` runs.
        """
        words = [*target]
        for term in sorted(self.terms, key=lambda term: term.forbidden):
            found = [*_phrases(words, term.target_spans(_text(words), self.pair.target))]
            if term.forbidden:
                if not any(term.target_spans(_text(run), self.pair.target) for run in pinned):
                    words = edited(words, [Proposal(*phrase, ()) for phrase in found if phrase[0] >= typed])
            elif not found:
                words = edited(words, [self._placed(term, source, words, lexicon, typed)])
        return words

    def _placed(self, term: Term, source: Words, target: Words, lexicon: Lexicon, typed: int) -> Proposal:
        words = words_of(Segment.of(" " + term.target.strip()))
        start = end = len(target) - (
            bool(target) and not target[-1][-1].isalnum() and not is_code(target[-1])
        )
        phrase = next(_phrases(source, term.source_spans(_text(source))), None) if term.source else None
        if phrase and target and max(len(source), len(target)) <= MAX_ALIGNED:
            revision = Revision(source, target, source, lexicon)
            start, end, *_ = revision.sites([phrase])[phrase]
            if start == end:
                start = end = _place_after(revision.links, phrase[0])
        others = (t.target_spans(_text(target), self.pair.target) for t in self.terms if not t.forbidden)
        taken = [phrase for spans in others for phrase in _phrases(target, spans)]
        if inside := [stop for first, stop in taken if first < end and start < stop]:
            start = end = max(inside)
        if start < typed or any(map(is_code, target[start:end])):
            start = end = max(typed, end)
        if start == 0 and _text(target).lstrip()[:1].isupper():
            words[0] = capitalised(words[0])
        return Proposal(start, end, tuple(words))


def _parts_a_word(target: Words, proposal: Proposal) -> bool:
    """Scripts with no spaces go by character, but a run of katakana is plainly one word."""
    edges = (at for at in (proposal.start, proposal.end) if 0 < at < len(target))
    return any(inside_word(target[at - 1][-1] + target[at][0], 1) for at in edges)


def _text(words: Words) -> str:
    return "".join(space_of(word) + "\ufffc" if is_code(word) else word for word in words)


def _phrases(words: Words, spans: Sequence[tuple[int, int]]) -> Iterator[Phrase]:
    """The words that each span of their `_text` touches."""
    ends = np.array([*accumulate(len(_text([word])) for word in words)] if spans else [])
    for start, end in spans:
        yield int(ends.searchsorted(start, "right")), int(ends.searchsorted(end)) + 1


def _place_after(links: Floats, at: int) -> int:
    """The gap in the target that best parts the translation of the words before `at` from the rest."""
    lead = np.concatenate([[0], (links[:at].sum(0) - links[at:].sum(0)).cumsum()])
    return int(lead.argmax())


def after_typed(typed: Words, target: Words) -> list[str]:
    """The typed opening in place of the opening that is most like it. The target may finish its last word."""
    *whole, last = typed
    mine, theirs = ([word.strip().casefold() for word in side] for side in (whole, target))
    begun = last.strip().casefold()

    def cost(at: int) -> tuple[float, int]:
        goes_on = at < len(target) and bool(begun) and theirs[at].startswith(begun)
        distance = Levenshtein.distance(mine, theirs[:at])
        return distance + (0 if goes_on or not begun else 1.5), abs(at - len(whole))

    at = min(range(min(len(target), 2 * len(typed)) + 1), key=cost)
    rest = [*target[at:]]
    if not begun:
        return [*whole, last + "".join(rest[:1]).lstrip(), *rest[1:]]
    if rest and theirs[at].startswith(begun):
        return [*whole, last + rest[0].lstrip()[len(last.lstrip()) :], *rest[1:]]
    replaces = bool(rest) and not is_code(rest[0]) and rest[0][-1].isalnum() == last[-1].isalnum()
    return edited([*typed, *rest], [Proposal(len(typed), len(typed) + replaces, ())])


def with_codes(source: Words, target: Words, lexicon: Lexicon, typed: int = 0) -> list[str]:
    """The target with exactly the source's codes, nested and in order. The first `typed` words stay."""
    whole, words = segment_of(source), [*target]
    if not any(map(is_code, (*source, *target))) or same_codes(whole, segment_of(target)):
        return words
    words = _without_surplus(source, words, typed)
    missing = _lacking(source, words)
    places = _places(source, words, missing, lexicon)
    # All in one place, they cross no pair of the target's.
    for tried in (places, places[-1:] * len(places)):
        if same_codes(whole, segment_of(placed := _with_missing(source, words, missing, tried, typed))):
            return placed
    # The source's own order is always sound.
    bare = _without(words, [at for at in range(typed, len(words)) if is_code(words[at])])
    missing = _lacking(source, bare)
    return _with_missing(source, bare, missing, _places(source, bare, missing, lexicon), typed)


def _lacking(source: Words, target: Words) -> list[int]:
    """The places of the source's codes that the target does not have."""
    held, missing = Counter(keys_of(word).exact for word in target), []
    for at, word in enumerate(source):
        held[keys_of(word).exact] -= 1
        missing += [at] * (is_code(word) and held[keys_of(word).exact] < 0)
    return missing


def _without_surplus(source: Words, target: Words, typed: int) -> list[str]:
    """A code that the source lacks gives its place to a missing one, if as many are missing, or else goes."""
    owed = Counter(keys_of(word).exact for word in source if is_code(word))
    surplus = []
    for at, word in enumerate(target):
        if is_code(word):
            surplus += [at] * (owed[keys_of(word).exact] <= 0 and at >= typed)
            owed[keys_of(word).exact] -= 1
    missing = [source[at].lstrip() for at in _lacking(source, target)]
    if len(missing) != len(surplus):
        return _without(target, surplus)
    heirs = dict(zip(surplus, missing, strict=True))
    return [space_of(word) + heirs[at] if at in heirs else word for at, word in enumerate(target)]


def _without(words: Words, places: Sequence[int]) -> list[str]:
    """The word after each that goes takes its space, if it has none."""
    kept, space, gone = list[str](), "", {*places}
    for at, word in enumerate(words):
        if at in gone:
            space = space or space_of(word)
        else:
            spaced = space + word if word[:1].isalnum() or is_code(word[:2] + " ") else word
            kept.append(spaced if kept else space_of(words[0]) + word.lstrip())
            space = ""
    return kept


def _with_missing(
    source: Words, target: Words, missing: Sequence[int], places: Sequence[int], typed: int
) -> list[str]:
    """Puts the source's codes at the places `missing` into the target, in their order."""
    words, done = [], 0
    rest = [*target]
    for at, place in zip(missing, sorted(max(typed, place) for place in places), strict=True):
        words += rest[done:place]
        done, code = place, source[at]
        clings = at + 1 < len(source) and not space_of(source[at + 1]) and (not at or space_of(code))
        if not words:
            code = code.lstrip()
        if place < len(rest):
            if clings and _is_plain(source[at + 1]):  # The space moves in front of an opening tag.
                code, rest[place] = (
                    (space_of(rest[place]) or space_of(code) * bool(words)) + code.lstrip(),
                    rest[place].lstrip(),
                )
            elif rest[place][:1].isalnum() and at + 1 < len(source):
                rest[place] = space_of(source[at + 1]) + rest[place]
        words.append(code)
    return [*words, *rest[done:]]


def _is_plain(word: str) -> bool:
    return is_code(word) or word[:1].isalnum()


def _places(source: Words, target: Words, missing: Sequence[int], lexicon: Lexicon) -> list[int]:
    """Where each code goes: a pair round the translation of what it encloses, and others between words."""
    if not target or max(len(source), len(target)) > MAX_ALIGNED:
        return [round(at * len(target) / max(1, len(source) - 1)) for at in missing]
    plain = [at for at in range(len(source)) if at not in {*missing}]
    before = {at: int(np.searchsorted(plain, at)) for at in missing}
    revision = Revision([source[at] for at in plain], target, (), lexicon)
    places = {
        at: _place_after(revision.links, n) if n < len(plain) else len(target) for at, n in before.items()
    }
    atoms = [part for part in split_codes(segment_of(source)) if isinstance(part, Atom)]
    opened: list[int] = []
    for at, atom in zip((at for at, word in enumerate(source) if is_code(word)), atoms, strict=False):
        if atom.kind == "open":
            opened.append(at)
        elif atom.kind == "close" and opened and (start := opened.pop()) in places and at in places:
            phrase = before[start], before[at]
            site = revision.sites([phrase])[phrase]
            if site.start < site.end and phrase != (0, len(plain)):
                places[start], places[at] = site.start, site.end
    return [*places.values()]

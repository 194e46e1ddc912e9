"""Text in capitals, which a model has hardly read. It reads small letters, and its words get capitals."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from backend.repair.memory.proposals import capitalised
from backend.repair.memory.revision import differences
from backend.repair.memory.wishes import MAX_ALIGNED
from backend.repair.segmenting import Passage
from tm_store.alignment.lexicon import Lexicon
from tm_store.alignment.words import Words, is_code, segment_of, space_of, words_of
from tm_store.text.language_records import Language
from tm_store.text.segment import Segment

_LEAST_LETTERS = 5  # of a passage in capitals. Fewer are likelier to be an acronym.
_MOSTLY = 0.8  # of its letters, as units of measure keep their own case
_LEAST_RUN = 8  # letters, in two words or more, inside other text


class Capitals:
    """A passage that has some words in capitals, and the same `lowered`."""

    def __init__(self, passage: Passage, source: Words, shouted: Sequence[bool], language: str) -> None:
        self.source, self._shouted, self.typed = source, shouted, passage.typed
        self._typed = words_of(passage.typed)
        self._match = words_of(passage.matches[0][1]) if passage.matches else []
        self.old = words_of(passage.matches[0][0]) if passage.matches else []
        matches = tuple(
            (*_lowered_match(old, target, language), alike) for old, target, alike in passage.matches
        )
        typed = _lowered(self._typed, [*map(_is_upper, self._typed)])
        self.lowered = replace(passage, source=_lowered(source, shouted), matches=matches, typed=typed)

    @classmethod
    def of(cls, passage: Passage, language: str) -> "Capitals | None":
        """None if it has no such words, or its match has the same, or copies its own as commands."""
        if not re.search(r"[^\W\d_a-z]{2}", passage.source.text):
            return None
        source = words_of(passage.source)
        shouted = _shouted(source, language)
        own = [word.strip() for word, yes in zip(source, shouted, strict=True) if yes]
        if not own:
            return None
        for old_source, old_target, _ in passage.matches[:1]:
            old = words_of(old_source)
            theirs = [word.strip() for word, yes in zip(old, _shouted(old, language), strict=True) if yes]
            copies = sum(word in old_target.text for word in theirs if len(word) > 1)
            if (own == theirs and not _is_whole(source)) or copies > 0.6 * max(1, len(theirs)):
                return None
        return cls(passage, source, shouted, language)

    def restored(self, words: Words, lexicon: Lexicon) -> list[str]:
        """A translation of the lowered passage, word for word, with its capitals."""
        source, shouted = self.source, self._shouted
        if _is_whole(source) or max(len(source), len(words)) > MAX_ALIGNED:
            raised = [True] * len(words)
        else:
            links = lexicon.align(words_of(self.lowered.source), words)
            signs = [
                float(yes) - 0.5 if _has_letters(word) else 0.0
                for word, yes in zip(source, shouted, strict=True)
            ]
            raised = (links.T @ signs > 0).tolist()
        own_case = {word.strip() for word, yes in zip(source, shouted, strict=True) if not yes}
        cased = [
            word.upper() if up and not is_code(word) and word.strip() not in own_case else word
            for word, up in zip(words, raised, strict=True)
        ]
        if self._match and _is_whole(self.old) == _is_whole(source):
            done = at = 0
            lowered = words_of(self.lowered.matches[0][1])
            for start, end, _, to in (*differences(lowered, words), (len(lowered), 0, 0, 0)):
                for place, word in enumerate(self._match[done:start], at):
                    cased[place] = space_of(words[place]) + word.lstrip()
                done, at = end, to
        for at, typed in enumerate(self._typed[: len(cased)]):
            cased[at] = space_of(cased[at]) + typed.lstrip() + cased[at].lstrip()[len(typed.lstrip()) :]
        return cased


def _has_letters(word: str) -> bool:
    return not is_code(word) and any(map(str.isalpha, word))


def _is_upper(word: str) -> bool:
    return word.isupper() and word.strip().replace("'", "").replace("’", "").isalpha()


def _is_whole(words: Words) -> bool:
    upper = sum(len(word.strip()) for word in words if _is_upper(word))
    return upper >= max(
        _LEAST_LETTERS, _MOSTLY * sum(len(word.strip()) for word in words if _has_letters(word))
    )


def _shouted(words: Words, language: str) -> list[bool]:
    """Which words are prose in capitals. Amid other text they need a small word, as commands have none."""
    if _is_whole(words):
        return [*map(_is_upper, words)]
    record = Language.of(language)
    prose = re.compile(f"{record.small_words}|{record.negations}", re.IGNORECASE)
    shouted: list[bool] = []
    for is_run, some in groupby(words, lambda word: _is_upper(word) or not _has_letters(word)):
        run = [*some]
        bodies = [word.strip() for word in run if _is_upper(word)]
        telling = (
            is_run
            and len(bodies) > 1
            and len("".join(bodies)) >= _LEAST_RUN
            and any(map(prose.fullmatch, bodies))
        )
        shouted += (telling and _is_upper(word) for word in run)
    return shouted


def _lowered(words: Words, shouted: Sequence[bool]) -> Segment:
    """In small letters, but for the first of a sentence."""
    lowered, opens = [], True
    for word, yes in zip(words, shouted, strict=True):
        small = word.lower() if yes and word.strip() != "I" else word
        lowered.append(capitalised(small) if yes and opens else small)
        opens = word.strip() in ".!?" or (opens and not any(map(str.isalnum, word)))
    return segment_of(lowered)


def _lowered_match(source: Segment, target: Segment, language: str) -> tuple[Segment, Segment]:
    old, translated = words_of(source), words_of(target)
    shouted = _shouted(old, language)
    if not any(shouted):
        return source, target
    acronyms = {word.strip() for word, yes in zip(old, shouted, strict=True) if not yes}
    upper = [_is_upper(word) and word.strip() not in acronyms for word in translated]
    return _lowered(old, shouted), _lowered(translated, upper)

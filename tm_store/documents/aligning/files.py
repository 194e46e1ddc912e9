"""Two files as pairs of sentences, and those pairs as one import into a memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tm_store.alignment.lexicon import Lexicon
from tm_store.documents.aligning.lattice import Bead
from tm_store.documents.aligning.sentences import MAX_DRIFT, pair_sentences
from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.formats.base import ReadOptions, Record, Row
from tm_store.formats.gathering import Gathered, MemoryFile
from tm_store.formats.registry import open_file
from tm_store.memory.abbreviations import Abbreviations
from tm_store.memory.import_report import ImportReport
from tm_store.memory.importing import import_gathered
from tm_store.memory.store import Store
from tm_store.memory.writer import check_memory_name
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.sentences import gap_between
from tm_store.text.tags import retag
from tm_store.text.tokens import count_words
from tm_store.text.unit import Context, Entry

MAX_SENTENCES = 20_000  # in each document
MAX_CHARS = 4_000_000
SURE = 0.8  # the least chance of a pair that is imported unread

_UNTRANSLATED_WORDS = 4  # A shorter text may well be the same in both languages.


@dataclass(frozen=True)
class Pairing:
    """Sentences that translate each other. With one side empty, a sentence that has no counterpart."""

    source: Sequence[Segment]
    target: Sequence[Segment]
    chance: float = 0.0
    sure: bool = False


def align_files(
    store: Store,
    source: Path,
    target: Path,
    memory: str,
    pair: Pair,
    encoding: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Pairing]:
    """Every sentence of both files, in order. The memory need not exist: it lends what it knows of words."""
    check_memory_name(memory)
    abbreviations = partial(Abbreviations(store).for_reading, [memory])
    opened = partial(open_file, encoding=encoding, abbreviations=abbreviations)
    rows = _checked(source, opened(source, pair.source, pair.target).rows)
    try:
        file = opened(target, pair.target, pair.source)
    except BadLanguageError:
        file = opened(target, pair.source, pair.target)
        if not file.bilingual:
            raise
    # A bilingual file is a translation by its targets, unless it was made from the translation.
    by_targets = file.bilingual and (file.pair == pair or any(not row.target.blank for row in file.rows))
    others = _checked(
        target, [replace(row, source=row.target) for row in file.rows] if by_targets else file.rows
    )
    if max(len(rows), len(others)) > 3 * min(len(rows), len(others)) + MAX_DRIFT:
        raise BadFileError(
            f"{source} has {len(rows):,} sentences and {target} has {len(others):,}, so one cannot be the "
            "other's translation. Cut the longer one down to the part that was translated."
        )
    others = [*_in_order_of_keys(others, rows)]
    return [*_pairings(rows, others, pair_sentences(rows, others, _lexicon(store, memory, pair), progress))]


def _lexicon(store: Store, memory: str, pair: Pair) -> Lexicon:
    pairs = (held for one in store.memories() if one.name == memory for held in one.pairs)
    if any(held.serves(pair) or held.serves(pair.opposite) for held in pairs):
        return store.lexicon([memory], pair, patient=True)
    return Lexicon()


def _checked(path: Path, rows: Sequence[Row]) -> list[Row]:
    rows = [row for row in rows if row.source.text.strip()]
    if not rows:
        raise BadFileError(f"{path} has no text to align.")
    chars = sum(len(row.source.text) for row in rows)
    for count, limit, what in ((len(rows), MAX_SENTENCES, "sentences"), (chars, MAX_CHARS, "characters")):
        if count > limit:
            raise BadFileError(
                f"{path} has {count:,} {what}; at most {limit:,} can be aligned. Split both files."
            )
    return rows


def _in_order_of_keys(rows: Sequence[Row], source: Sequence[Row]) -> Sequence[Row]:
    """A translated catalogue may list its messages in another order. A key must name one in each file."""
    places = {row.key: place for place, row in enumerate(source)}
    shared = {row.key for row in rows if row.key} & places.keys()
    if 2 * len(shared) <= len(rows):
        return rows
    return sorted(rows, key=lambda row: places.get(row.key, len(source)))


def _pairings(source: Sequence[Row], target: Sequence[Row], beads: Sequence[Bead]) -> Iterator[Pairing]:
    own, other = [row.source for row in source], [row.source for row in target]
    row = column = 0
    for rows, columns, chance in (*beads, (range(len(own), len(own)), range(len(other), len(other)), 0.0)):
        yield from (Pairing([one], []) for one in own[row : rows.start])
        yield from (Pairing([], [one]) for one in other[column : columns.start])
        row, column = rows.stop, columns.stop
        if rows:
            sides = own[rows.start : row], other[columns.start : column]
            same = [one.text for one in sides[0]] == [one.text for one in sides[1]]
            untranslated = same and sum(map(count_words, sides[0])) >= _UNTRANSLATED_WORDS
            yield Pairing(*sides, chance, sure=chance >= SURE and not untranslated)


def import_pairings(
    store: Store,
    pairings: Sequence[Pairing],
    names: tuple[str, str],
    memory: str,
    pair: Pair,
    author: str | None = None,
) -> ImportReport:
    """Adds the sure pairs as one import, which is listed under the names of the two files."""
    records = [
        Record(line, replace(entry_of(pairing, pair), contexts=(context,)))
        for line, (pairing, context) in enumerate(zip(pairings, _contexts(pairings), strict=True), 1)
        if pairing.sure and pairing.source and pairing.target
    ]
    if not records:
        raise NoUnitsError(
            f"No sentence of {names[0]} is surely paired with one of {names[1]}, so nothing was imported. "
            "Check that one is the other's translation."
        )
    file = MemoryFile(Path(" + ".join(Path(name).name for name in names)), 0, lambda _: iter(records))
    return import_gathered(store, Gathered([file]), memory, ReadOptions(pair), author)


def _contexts(pairings: Sequence[Pairing]) -> Iterator[Context]:
    texts, at = ["", *(one.text for pairing in pairings for one in pairing.source), ""], 0
    for pairing in pairings:
        yield Context(texts[at], texts[at + len(pairing.source) + 1])
        at += len(pairing.source)


def entry_of(pairing: Pairing, pair: Pair) -> Entry:
    """Each side as one segment. The target's codes become the source's, where that has their like."""
    source = _joined(pairing.source, 0)
    target = _joined(pairing.target, len({code.id for code in source.codes}))
    return Entry(pair, source, retag(source, target, target)[0])


def _joined(sentences: Sequence[Segment], taken: int) -> Segment:
    """Each sentence numbers its codes afresh, so they are numbered again, from after `taken`."""
    parts: list[str | Code] = []
    ids: dict[tuple[int, str], str] = {}
    for at, sentence in enumerate(sentences):
        if at:
            parts.append(gap_between(sentences[at - 1].text, ""))
        for part in sentence.parts:
            if isinstance(part, Code):
                part = replace(part, id=ids.setdefault((at, part.id), str(taken + len(ids) + 1)))
            parts.append(part)
    return Segment(tuple(parts))

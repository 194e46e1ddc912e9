"""A new version of a document's source: which of its rows are old ones, changed ones or new ones."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, islice, takewhile
from pathlib import Path
from typing import Literal

from sqlalchemy import update

from tm_store.db import schema
from tm_store.documents.document import Document, StoredRow, as_opened, carry_over
from tm_store.documents.layout import NEW, lock_as_read, recuts, replace_rows
from tm_store.documents.records import read_document, read_rows
from tm_store.documents.store import check_storable
from tm_store.errors import BadFileError, BadSegmentError
from tm_store.formats import cutting
from tm_store.formats.base import OpenOptions, Passage, Row, RowWarning
from tm_store.formats.registry import OpenFile
from tm_store.formats.review import Comment, Review, unseen
from tm_store.formats.text import PASTED
from tm_store.memory.store import Store
from tm_store.search.scoring import Scorer
from tm_store.text.bands import LOWEST_FUZZY
from tm_store.text.segment import UNSTORABLE
from tm_store.text.tags import CODE_MARK, retag, with_codes_of
from tm_store.text.tokens import normalised_tokens, token_similarity
from tm_store.text.unit import Match, Unit

SOURCE_CHANGED = "source_changed"

#: How many former rows a row is compared with on each side, which keeps the work linear.
_REACH = 15
_QUOTED_CHARS = 1_000


@dataclass(frozen=True)
class Difference:
    change: Literal["changed", "new", "removed"]
    row: StoredRow  # as it is in the new version, or was when it was removed
    former: StoredRow | None = None  # of a changed one
    match: Match | None = None  # the former translation, if it stands in the row and waits for a repair


@dataclass(frozen=True)
class Update:
    document: Document
    rows: list[StoredRow]
    differences: list[Difference]


def update_source(store: Store, document_id: int, file: OpenFile, dry_run: bool = False) -> Update:
    """Make `file` the document's source. The memory stays as it is.

    An unchanged row keeps all of its work, wherever it has moved. A changed one gets its former target as a
    draft. A row that an earlier version removed comes back with its work.
    """
    with store.database.snapshot() as connection:
        read = read_document(connection, document_id)
        present, log = read_rows(connection, document_id), recuts(connection, document_id)
    _check_format(read, file)
    check_storable(file.path.name, file.rows)
    by_id = {s.id: s for recut in reversed(log) if recut.action == "update" for s in recut.retired}
    standing = {stored.id for stored in present}
    absent = [stored for stored in by_id.values() if stored.id not in standing]
    by_hand = {stored.id for recut in log if recut.action in ("split", "join") for stored in recut.made}

    rows = _cut_as_before(file, present, absent, by_hand)
    same = _unchanged(rows, present, absent)
    similar = _changed(rows, present, same)
    content = file.path.read_bytes()

    # The pairing goes by sources alone, so work that was saved meanwhile is carried over too.
    with store.database.snapshot() if dry_run else store.database.writing() as connection:
        document = read if dry_run else lock_as_read(connection, read)
        present = present if dry_run else read_rows(connection, document_id)
        by_id |= {stored.id: stored for stored in present}
        new, matches = [], {}
        for at, opened in enumerate(as_opened(rows)):
            stored = replace(opened, id=NEW)
            if at in same:
                stored = _kept(by_id[same[at].id], opened)
            elif at in similar:
                stored, matches[at] = _offered(by_id[similar[at].id], stored, document)
            new.append(stored)
        if not dry_run:
            about = {"encoding": file.encoding, "notes": file.notes, "extension": _extension(file.path)}
            connection.execute(update(schema.documents).filter_by(id=document_id).values(about))
            connection.execute(
                update(schema.originals).filter_by(document_id=document_id).values(content=content)
            )
            document, new = replace_rows(connection, document, "update", present, new)

    succeeded = {stored.id for stored in (*same.values(), *similar.values())}
    differences = [
        Difference("changed", stored, by_id[similar[at].id], matches[at])
        if at in similar
        else Difference("new", stored)
        for at, stored in enumerate(new)
        if at not in same
    ]
    differences += [Difference("removed", stored) for stored in present if stored.id not in succeeded]
    return Update(document, new, differences)


def _check_format(document: Document, file: OpenFile) -> None:
    if document.format == PASTED.name:
        raise BadFileError(f"{document.name} was pasted, so it has no file to update.")
    if file.format.name != document.format:
        raise BadFileError(
            f"{file.path} is {file.format.name.upper()}, but {document.name} is {document.format.upper()}. "
            "Open it as a new document."
        )


def _extension(path: Path) -> str:
    return UNSTORABLE.sub("_", path.suffix)


# What a row of the new version starts with.


def _kept(old: StoredRow, opened: StoredRow) -> StoredRow:
    """A bilingual file's own target counts only where nobody has worked on the row."""
    row, comments = opened.row, _comments(old.row, opened.row)
    reviewed = old.row.review.reviewer or old.row.review.decision
    if old.origin in (None, "file") and not (old.author or reviewed or row.target.blank):
        return replace(opened, id=old.id, row=replace(row, review=replace(row.review, comments=comments)))
    target = old.row.target
    if old.row.source != row.source or not set(target.codes) <= {*row.source.codes, *row.target.codes}:
        target = carry_over(target, old.row.source, row.source)
    review = replace(old.row.review, comments=comments)
    if old.row.stage != old.row.state:  # The decision was about these words, whatever their codes' numbers.
        review = replace(review, about=Review.of(review.decision, target).about)
    row = replace(row, target=target, state=old.row.state, warnings=old.row.warnings, review=review)
    return replace(old, position=opened.position, row=row)


def _offered(old: StoredRow, opened: StoredRow, document: Document) -> tuple[StoredRow, Match | None]:
    """The former target as a draft with a warning, unless the file brings a finished one."""
    row = replace(opened.row, review=replace(opened.row.review, comments=_comments(old.row, opened.row)))
    if old.row.target.blank or row.locked or row.state == "confirmed":
        return replace(opened, row=row), None
    unit = Unit(0, document.memories[0], document.pair, old.row.source, old.row.target, old.author)
    match = Scorer(row.source).match(unit)
    target = with_codes_of(row.source, retag(row.source, unit.source, unit.target)[1])
    was, said = (_quoted(side.text) for side in (unit.source, unit.target))
    warning = RowWarning(SOURCE_CHANGED, f"The source has changed. It was {was}, translated as {said}.")
    row = replace(row, target=target, state="draft", warnings=(warning,))
    return replace(opened, row=row, origin="copied", score=match.score, author=old.author), match


def _comments(old: Row, opened: Row) -> tuple[Comment, ...]:
    """All of the former ones, each saying whether the new file has it, and then that file's others."""
    own = opened.review.comments
    former = [replace(each, in_file=any(map(each.repeats, own))) for each in old.review.comments]
    return (*former, *unseen(own, former))


def _quoted(text: str) -> str:
    return f"“{text[:_QUOTED_CHARS]}{'…' * (len(text) > _QUOTED_CHARS)}”"


# Pairing the rows of two versions. A result gives the former row by the position of the new one.


def _unchanged(
    rows: Sequence[Row], present: Sequence[StoredRow], absent: Sequence[StoredRow]
) -> dict[int, StoredRow]:
    """Repetitions may be translated differently, so those with the same neighbours are paired first."""
    found: dict[int, StoredRow] = {}
    new = [*map(_identity, rows)]
    for former in (present, absent):
        old, taken = [_identity(stored.row) for stored in former], set[int]()
        for sides in ((-1, 0, 1), (-1, 0), (0, 1), (0,)):
            waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
            for at in range(len(old)):
                if at not in taken:
                    waiting[_around(old, at, sides)].append(at)
            for at in range(len(new)):
                if at not in found and (queue := waiting.get(_around(new, at, sides))):
                    taken.add(queue[0])
                    found[at] = former[queue.popleft()]
    return found


def _identity(row: Row) -> Hashable:
    return row.key, row.locked, row.source.shape


def _around(identities: Sequence[Hashable], at: int, sides: Sequence[int]) -> Hashable:
    return tuple([identities[at + by] if 0 <= at + by < len(identities) else None for by in sides])


def _changed(
    rows: Sequence[Row], present: Sequence[StoredRow], same: dict[int, StoredRow]
) -> dict[int, StoredRow]:
    """Those that are fuzzy matches of each other, and have one key or stand in about the same place."""
    taken = {stored.id for stored in same.values()}
    left = [stored for stored in present if stored.id not in taken]
    standing, positions = {stored.id for stored in present}, [stored.position for stored in left]
    by_key = defaultdict(list)
    for index, stored in enumerate(left):
        by_key[stored.row.key].append(index)
    words = cache(lambda index: normalised_tokens(left[index].row.source))
    pairs, expected = [], 0
    for at, row in enumerate(rows):
        if at in same:
            expected = same[at].position + 1 if same[at].id in standing else expected
            continue
        near, own = bisect_left(positions, expected), normalised_tokens(row.source)
        named = by_key[row.key] if row.key and len(by_key[row.key]) <= _REACH else []
        candidates = [
            (token_similarity(own, words(index)), index in named, -abs(index - near), at, index)
            for index in {*range(max(near - _REACH, 0), min(near + _REACH, len(left))), *named}
        ]
        # A key that is the only one of its name tells the row, however much its text has changed.
        alike = [each for each in candidates if 100 * each[0] >= LOWEST_FUZZY or named == [each[-1]]]
        pairs += alike
        # Where every row has changed, only the changed ones say how far the reading has come.
        if alike and abs(max(alike)[-1] - near) <= _REACH:
            expected = positions[max(alike)[-1]] + 1
    found: dict[int, StoredRow] = {}
    for *_, at, index in sorted(pairs, key=lambda pair: pair[:3], reverse=True):
        if at not in found and left[index].id not in taken:
            taken.add(left[index].id)
            found[at] = left[index]
    return found


# Cutting the new version as the document was cut.


def _cut_as_before(
    file: OpenFile, present: Sequence[StoredRow], absent: Sequence[StoredRow], by_hand: Collection[int]
) -> list[Row]:
    """The file's rows, cut as the former ones were wherever the same text was cut otherwise.

    That was by hand, or by other rules or abbreviations. Those of the rules stand only if they hold work.
    """
    if file.format.passages is None:
        return [*file.rows]
    same = _unchanged(file.rows, present, absent)
    taken = {stored.id for stored in same.values()}
    former = _Runs([stored for stored in (*present, *absent) if stored.id not in taken])
    plans: dict[int, tuple[int, list[StoredRow]]] = {}
    for _, group in groupby(
        enumerate(file.rows), lambda each: (cutting.passage_name(each[1]), each[0] in same)
    ):
        positions = [at for at, _ in group if at not in same]
        texts, done = [_squeezed(file.rows[at]) for at in positions], 0
        while done < len(texts):
            count, run = former.take(
                texts, done, lambda run: any(s.id in by_hand or not s.row.target.blank for s in run)
            )
            if run:
                plans[positions[done]] = count, run
            done += count
    names = {cutting.passage_name(file.rows[at]) for at in plans}
    passages = (
        dict(file.format.passages(file.path, OpenOptions(file.pair, file.encoding), names)) if names else {}
    )
    rows: list[Row] = []
    done = 0
    for at, (count, run) in plans.items():
        stretch = file.rows[at : at + count]
        # Where the format refuses, as between two tags that are new, the rows count as changed.
        with suppress(cutting.BadCutError, BadSegmentError):
            stretch = [*_recut(stretch, run, passages[cutting.passage_name(stretch[0])])]
        rows += [*file.rows[done:at], *stretch]
        done = at + count
    return [*rows, *file.rows[done:]]


def _recut(stretch: Sequence[Row], run: Sequence[StoredRow], passage: Passage) -> Iterator[Row]:
    rest = cutting.join(stretch, passage)
    for stored in run[:-1]:
        # It ends after as many characters as it did, and after the codes that it then had.
        text, old = cutting.flat(rest.source), cutting.flat(stored.row.source)
        ends = (at for at, letter in enumerate(text, 1) if letter != CODE_MARK and not letter.isspace())
        at = next(islice(ends, len(_squeezed(stored.row)) - 1, None), 0)
        tail = old[len(old.rstrip(f"{CODE_MARK} ")) :]
        first, rest = cutting.split(rest, at + len(tail) * text.startswith(tail, at), passage)
        yield first
    yield rest


def _squeezed(row: Row) -> str:
    return "".join(row.source.text.split())


class _Runs:
    """Former rows with no successor, to find neighbours among them that spell what some new rows do."""

    def __init__(self, rows: Sequence[StoredRow]) -> None:
        self._rows, self._texts = rows, [_squeezed(stored.row) for stored in rows]
        self._by_text: defaultdict[str, deque[int]] = defaultdict(deque)
        for at, text in enumerate(self._texts):
            if text:
                self._by_text[text].append(at)
        self._sorted, self._taken = sorted(self._by_text), set[int]()

    def take(
        self, texts: Sequence[str], start: int, wanted: Callable[[list[StoredRow]], bool]
    ) -> tuple[int, list[StoredRow]]:
        """How many `texts` from `start` on are spelt by a run of rows, and that run. Else 1, and none."""
        text = texts[start]
        after = bisect_left(self._sorted, text)
        longer = takewhile(lambda other: other.startswith(text), self._sorted[after : after + _REACH])
        shorter = (text[:end] for end in range(1, len(text)) if text[:end] in self._by_text)
        for opening in (*longer, *shorter):
            queue = self._by_text[opening]
            while queue and queue[0] in self._taken:
                queue.popleft()
            for first in islice(queue, _REACH):
                count, end = self._spelt(texts, start, first)
                if count + end - first > 2 and wanted(run := [*self._rows[first:end]]):
                    self._taken.update(range(first, end))
                    return count, run
        return 1, []

    def _spelt(self, texts: Sequence[str], start: int, first: int) -> tuple[int, int]:
        """The fewest texts that equal the rows from `first` on, and the end of those rows; or none."""
        new, old, count, end = texts[start], "", 1, first
        while new != old:
            if new.startswith(old) and self._follows(first, end):
                old, end = old + self._texts[end], end + 1
            elif old.startswith(new) and start + count < len(texts):
                new, count = new + texts[start + count], count + 1
            else:
                return 0, first
        return count, end

    def _follows(self, first: int, at: int) -> bool:
        return (
            at < len(self._rows)
            and at not in self._taken
            and bool(self._texts[at])
            and self._rows[at].position == self._rows[first].position + at - first
        )

"""How a source differs from its match's, where the match's target has what changed, and the edits so far."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from backend.repair.rules.conventions import Conventions
from backend.repair.rules.pieces import TAGS, Edit, Kind, Piece, cut, edited
from tm_store.text.dates import CalendarName, Date, Time, find_times
from tm_store.text.language_records import Language
from tm_store.text.measures import Measure

_MOST_BY_CONTEXT = 6  # equal values that are told apart by their neighbours; more are taken in order
_WHICH = "The match has “{}” more than once. Check that each change went to the right one."


class Hunk(NamedTuple):
    """Pieces of the match's source, and those of another kind or wording that stand there now."""

    old: range
    new: range


class Places(NamedTuple):
    """Where the target has a piece of its source. `doubt` says why that may be wrong."""

    pieces: Sequence[Piece]
    doubt: str = ""


class Revision:
    """A match under repair: its source `old` and its `target`, and the `new` source, all flattened.

    Rules `settle` a change by editing both sides of the match at once. Offsets stay those of the match.
    """

    def __init__(
        self,
        old: str,
        target: str,
        new: str,
        kinds: dict[str, Kind],
        conventions: Conventions,
        for_model: bool,
    ) -> None:
        self.old, self.target, self.new = old, target, new
        self.conventions, self.pair, self._kinds, self._for_model = (
            conventions,
            conventions.pair,
            kinds,
            for_model,
        )
        self.olds = cut(old, self.pair.source, kinds, is_time=self._is_old_time)
        has_times = any(piece.kind == "time" for piece in self.olds)
        self.news = cut(new, self.pair.source, kinds, is_time=lambda time: has_times and "." not in time.text)
        self.olds = _with_dates(self.olds, lambda dates: [*map(conventions.read_date, dates)])
        self.news = _with_dates(self.news, conventions.read_new_dates)
        #: By the place of each old piece, that of the new one which has its kind and its role.
        self.partners: dict[int, int] = {}
        self.hunks: list[Hunk] = []
        self._align()
        #: What the target may still have wrong, and what a rule was unsure of.
        self.unrepaired: list[str] = []
        self.doubts: list[str] = []
        self._edits: tuple[set[Edit], set[Edit]] = set(), set()
        self._edited = bytearray(len(old) + 1), bytearray(len(target) + 1)
        self._places: dict[int, Places] = {}

    @property
    def result(self) -> tuple[str, str]:
        """The match's source and target, with the edits."""
        return edited(self.old, self._edits[0]), edited(self.target, self._edits[1])

    @cached_property
    def targets(self) -> list[Piece]:
        values = [piece.value for piece in self.olds]
        expected = {"".join(v.figure.runs) for v in values if isinstance(v, Measure) and v.figure}
        times = {value.value for value in values if isinstance(value, Time)}
        pieces = cut(self.target, self.pair.target, self._kinds, expected, lambda time: time.value in times)
        return _with_dates(pieces, lambda dates: [self.conventions.read_date(date, True) for date in dates])

    def changes(self, *kinds: Kind) -> Iterator[tuple[int, Piece, Piece]]:
        """Each old piece of these kinds that reads otherwise now, with its place and its successor."""
        for at, partner in self.partners.items():
            old, new = self.olds[at], self.news[partner]
            if old.kind in kinds and old.text != new.text and not self.is_settled(old.start, old.end):
                yield at, old, new

    def is_settled(self, start: int, end: int) -> bool:
        """Whether a rule has edited this stretch of the match's source."""
        return any(self._edited[0][start:end])

    def accepts(self, doubt: str) -> bool:
        """Whether a change with this doubt is to be made. A model does better than an unsure rule."""
        return not (doubt and self._for_model)

    def settle(self, source: Sequence[Edit], target: Sequence[Edit], doubt: str = "") -> bool:
        """Makes the edits, unless they clash with earlier ones or are too doubtful."""
        elided = [self._elided(edit) for edit in target]
        sides = (
            [*source],
            [edit for edit in elided if edit and self.target[edit.start : edit.end] != edit.text],
        )
        clash = any(
            edit not in made and any(used[edit.start : edit.end])
            for edits, made, used in zip(sides, self._edits, self._edited, strict=True)
            for edit in edits
        )
        if clash or None in elided or not self.accepts(doubt):
            return False
        for edits, made, used in zip(sides, self._edits, self._edited, strict=True):
            made.update(edits)
            for start, end, _ in edits:
                used[start:end] = b"\1" * (end - start)
        self.doubts += [doubt] * bool(doubt)
        return True

    def flag(self, old: str, new: str) -> None:
        """Notes a change of value that the target does not have in any form that a rule can rewrite."""
        self.unrepaired.append(
            f"“{old}” has become “{new}”, which no rule could put into the target. Check it."
        )

    def places(self, at: int) -> Places:
        """Where the target has the old piece at this place."""
        if at not in self._places:
            piece = self.olds[at]
            peers = self._old_index[_keys(piece)[0]]
            candidates = next(filter(None, map(self._target_index.get, _keys(piece))), [])
            # A number in figures is likelier to have stayed in figures, and one in words in words.
            alike = [peer for peer in peers if _in_figures(self.olds[peer]) == _in_figures(piece)]
            similar = [each for each in candidates if _in_figures(self.targets[each]) == _in_figures(piece)]
            if len(alike) == len(similar) or (similar and len(alike) == len(peers) and _in_figures(piece)):
                peers, candidates = alike, similar
            found = dict.fromkeys(peers, Places(())) | self._assign(peers, candidates)
            self._places.update((peer, places) for peer, places in found.items() if peer not in self._places)
        return self._places[at]

    def with_value(self, value: int) -> list[Piece]:
        """The target's pieces that are this number, in figures."""
        found = (self.targets[at] for at in self._target_index.get(("number", value), ()))
        return [*filter(_in_figures, found)]

    def _assign(self, peers: list[int], candidates: list[int]) -> dict[int, Places]:
        """Pairs the source's pieces of one value with the target's."""
        targets = [self.targets[at] for at in candidates]
        fates = {self._fate(peer) for peer in peers}
        is_telling = len(self.olds[peers[0]].text) > 3 and not _context(self.olds, peers[0])[0]
        if len(fates) == 1 and (len(candidates) <= len(peers) or is_telling):
            in_order = len(candidates) == len(peers)
            return {peer: Places(targets[n : n + 1] if in_order else targets) for n, peer in enumerate(peers)}
        places: dict[int, Places] = {}
        if max(len(peers), len(candidates)) <= _MOST_BY_CONTEXT:
            scores = {
                (peer, other): _likeness(_context(self.olds, peer), _context(self.targets, other))
                for peer in peers
                for other in candidates
            }
            for (peer, other), score in scores.items():
                rivals = (s for (p, o), s in scores.items() if (p == peer) != (o == other))
                if score > max(rivals, default=0):
                    places[peer] = Places([self.targets[other]])
        taken = {found.pieces[0].start for found in places.values()}
        peers = [peer for peer in peers if peer not in places]
        candidates = [at for at in candidates if self.targets[at].start not in taken]
        if len(peers) == len(candidates):
            plain = len({self._fate(peer) for peer in peers}) < 2 or self.olds[peers[0]].value is None
            plain = plain or (_in_a_row(self.olds, peers) and _in_a_row(self.targets, candidates))
            doubt = "" if plain else _WHICH.format(self.olds[peers[0]].text)
            places |= {p: Places([self.targets[at]], doubt) for p, at in zip(peers, candidates, strict=True)}
        return places

    def _fate(self, at: int) -> Hashable:
        """Equal for two old pieces of one value if the same happens to both."""
        if at not in self.partners:
            return None
        old, new = self.olds[at], self.news[self.partners[at]]
        return _keys(new)[0], frozenset(_marks(old) ^ _marks(new))

    @cached_property
    def _old_index(self) -> dict[Hashable, list[int]]:
        index = defaultdict(list)
        for at, piece in enumerate(self.olds):
            index[_keys(piece)[0]].append(at)
        return index

    @cached_property
    def _target_index(self) -> dict[Hashable, list[int]]:
        index = defaultdict(list)
        for at, piece in enumerate(self.targets):
            for key in dict.fromkeys(_keys(piece)) if piece.kind != "word" else ():
                index[key].append(at)
        return index

    def _is_old_time(self, time: Time) -> bool:
        stated = any(time.value == other.value for other in find_times(self.target))
        return stated or ("." not in time.text and bool(find_times(self.new)) and not find_times(self.old))

    def _align(self) -> None:
        roles = [[_role(piece) for piece in side] for side in (self.olds, self.news)]
        pairs: list[tuple[int, int]] = []
        for is_equal, group in groupby(Levenshtein.opcodes(*roles), lambda step: step.tag == "equal"):
            steps = [*group]
            old, new = (
                range(steps[0].src_start, steps[-1].src_end),
                range(steps[0].dest_start, steps[-1].dest_end),
            )
            if is_equal:
                pairs += zip(old, new, strict=True)
            else:
                self.hunks.append(Hunk(old, new))
        texts = [{piece.text for piece in side} for side in (self.olds, self.news)]
        for at, partner in pairs:
            old_text, new_text = self.olds[at].text, self.news[partner].text
            if old_text != new_text:
                sides = (
                    _neighbour(roles[0], at, way) == _neighbour(roles[1], partner, way) for way in (-1, 1)
                )
                # A value that is still there may have moved with its clause, and then it has not changed.
                needed = 2 if old_text in texts[1] or new_text in texts[0] else 1
                shared = _marks(self.olds[at]) & _marks(self.news[partner])
                if sum(sides) + bool(shared) < needed:
                    continue
            self.partners[at] = partner

    def _elided(self, edit: Edit) -> Edit | None:
        """The edit with the word before it in its due form: "de mars", "d’avril". None if unknown."""
        forms = Language.of(self.pair.target).before_vowel
        if not (forms and edit.text[:1].isalpha() and self.target[edit.start : edit.start + 1].isalpha()):
            return edit
        was, now = _opens_with_vowel(self.target[edit.start :]), _opens_with_vowel(edit.text)
        before = re.search(r"(?<!\w)\w+[ '’]$", self.target[max(edit.start - 6, 0) : edit.start])
        if was == now or not before:
            return edit
        word = before[0].lower().replace("'", "’")
        others = [short if now else full for full, short in forms.items() if word == (full if now else short)]
        if len(others) != 1:
            return None if others else edit
        other = others[0].replace("’", "'" if "'" in self.target else "’")
        other = other.capitalize() if before[0][0].isupper() else other
        return Edit(edit.start - len(word), edit.end, other + edit.text)


def between(pieces: Sequence[Piece], start: int, end: int) -> range:
    """The places of the pieces that start in a stretch of their text."""
    return range(*(bisect_left(pieces, at, key=lambda piece: piece.start) for at in (start, end)))


def _opens_with_vowel(text: str) -> bool:
    return bool(re.match(r"(?i)[aeiou]|hy", unicodedata.normalize("NFD", text[:2])))


def _with_dates(pieces: list[Piece], read: Callable[[list[Date]], list[Date]]) -> list[Piece]:
    dates = iter(read([piece.value for piece in pieces if isinstance(piece.value, Date)]))
    return [piece._replace(value=next(dates)) if piece.kind == "date" else piece for piece in pieces]


def _role(piece: Piece) -> str:
    """What the two sources are aligned by: a word itself, but only the kind of a value."""
    return piece.text.casefold() if piece.kind in ("word", "sign") else f"<{piece.kind}>"


_TAG_ROLES = frozenset(f"<{kind}>" for kind in TAGS)


def _neighbour(roles: Sequence[str], at: int, way: int) -> str:
    near = (roles[n] for n in (at + way, at + 2 * way, at + 3 * way) if 0 <= n < len(roles))
    return next((role for role in near if role not in _TAG_ROLES), "")


def _keys(piece: Piece) -> list[Hashable]:
    """What a piece is in any language, the surest first."""
    value = piece.value
    if isinstance(value, Measure):
        amounts = [("number", each) for each in (value.amount, value.value) if each is not None]
        return [*amounts[:1], *([("digits", value.figure.runs)] if value.figure else []), *amounts[1:]]
    if isinstance(value, Date):
        # A date may lose its year, where the next one has it.
        return [("date", value.value), *([("day", value.value[1:])] if value.day else [])]
    if isinstance(value, Time | CalendarName):
        return [(piece.kind, value.value)]
    return ["leader" if piece.kind == "leader" else piece.text]


def _in_figures(piece: Piece) -> bool:
    return not isinstance(piece.value, Measure) or piece.value.figure is not None


def _marks(piece: Piece) -> set[str]:
    if not isinstance(value := piece.value, Measure):
        return set()
    return {mark.meaning for mark in (value.comparison, value.sign, value.currency, *value.units) if mark}


def _context(pieces: Sequence[Piece], at: int) -> tuple[set[str], set[Hashable]]:
    """What stands by a piece and may survive translation: its units, and signs, values and cognates."""
    near: set[Hashable] = set()
    for way in (-1, 1):
        if 0 <= at + way < len(pieces):
            piece = pieces[at + way]
            if way < 0 and at > 1 and piece.text == "." and piece.start == pieces[at - 2].end:
                piece = pieces[at - 2]  # "art. 6"
            if piece.kind != "word":
                near.add((way, _keys(piece)[0]))
            elif len(piece.text) > 2:
                near.add((way, unicodedata.normalize("NFD", piece.text.casefold())[:3]))
    if at == 0 and pieces[1:] and pieces[1].text in ".)":
        near.add("the number of a paragraph")
    return _marks(pieces[at]), near


def _likeness(one: tuple[set[str], set[Hashable]], other: tuple[set[str], set[Hashable]]) -> int:
    # A full stop or a comma ends whichever clause comes last, so it tells nothing.
    near = one[1] & other[1] - {(way, sign) for way in (-1, 1) for sign in ".,;:!?"}
    return 3 * len(one[0] & other[0]) + len(near)


def _in_a_row(pieces: Sequence[Piece], places: Sequence[int]) -> bool:
    """Whether they are a list, a range or a row of a table, which a translation keeps in order."""
    return sum(piece.kind == "word" for piece in pieces[places[0] : places[-1]]) <= 1

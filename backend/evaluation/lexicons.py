"""Lexicons for a test. The memory's own has read the tested units, and would give their answers away."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

from tm_store.alignment.bitext import Bitext
from tm_store.alignment.lexicon import Lexicon
from tm_store.text.unit import Unit

MOST_UNITS = 50_000  # which take seconds to align. Of a larger memory, a test uses the newest.


class KnownUnits:
    """The units that a repair may take fragments from. They are aligned when one first needs them."""

    def __init__(self, units: Iterable[Unit] = ()) -> None:
        self._units = sorted(units, key=lambda unit: unit.revision)[-MOST_UNITS:]

    @cached_property
    def lexicon(self) -> Lexicon:
        units = [(unit.id, unit.source, unit.target) for unit in self._units]
        return Lexicon([Bitext.of(units)] if units else [])

    @cached_property
    def digest(self) -> str:
        texts = "\0".join(side.text for unit in self._units for side in (unit.source, unit.target))
        return hashlib.sha256(texts.encode()).hexdigest()

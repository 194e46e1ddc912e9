"""Translation units, before and after they are stored, and a unit matched against a source."""

from dataclasses import dataclass
from datetime import datetime

from tm_store.languages import Pair
from tm_store.segment import Segment

EXACT_SCORE = 100
MAX_NAME_CHARS = 200  # of an author or a memory


@dataclass(frozen=True, slots=True)
class Entry:
    """A translation on its way into a memory."""

    pair: Pair
    source: Segment
    target: Segment
    author: str | None = None
    created: datetime | None = None
    changed: datetime | None = None


@dataclass(frozen=True, slots=True)
class Unit:
    """A stored translation. Dates are in UTC; the unit with the higher `revision` is the newer one."""

    id: int
    memory: str
    pair: Pair
    source: Segment
    target: Segment
    author: str | None = None
    created: datetime | None = None
    changed: datetime | None = None
    revision: int = 0


@dataclass(frozen=True, slots=True)
class Match:
    """`similarity` ranks candidates for the model; `score` is the percentage that translators see."""

    unit: Unit
    similarity: float
    score: int
    penalties: tuple[str, ...] = ()

    @property
    def exact(self) -> bool:
        """Whether the texts are identical and the codes agree in position and kind."""
        return self.score >= EXACT_SCORE

    def to_wire(self) -> dict[str, object]:
        unit = self.unit
        return {
            "id": unit.id,
            "source": unit.source.to_wire(),
            "target": unit.target.to_wire(),
            "similarity": self.similarity,
            "score": self.score,
            "penalties": list(self.penalties),
            "memory": unit.memory,
            "author": unit.author,
            "created": unit.created.isoformat(timespec="seconds") if unit.created else None,
        }

"""What is known about a draft once the last edit is made."""

from dataclasses import dataclass, field

from nat_core.decoding.confidence import Evidence
from nat_core.decoding.edits import Span


@dataclass(frozen=True)
class Outcome:
    stop: str
    evidence: Evidence
    confidence: float | None = None
    edit_confidence: dict[Span, float] = field(default_factory=dict)
    doubtful: bool = False  # its confidence is under the threshold
    withdrawn: tuple[Span, ...] = ()  # edits that were taken back, as too doubtful

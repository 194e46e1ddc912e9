"""The folder through which a background run and the backend speak. Either can die and find it again."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from nat_core.folder import CONFIG

MODEL = "model"


def digest(model: Path) -> str:
    """Tells one model folder from another. Each run leaves its own calibration in the config."""
    return hashlib.sha256((model / CONFIG).read_bytes()).hexdigest()


def main_scores(report: dict[str, Any]) -> dict[str, Any]:
    """Of a new model's first decoder, on all the held-out units; empty if there were none."""
    return next((scores["all"] for scores in report["held_out"].values()), {})


class Figures(BaseModel):
    bleu: float
    chrf: float


class Comparison(BaseModel):
    """The new model, its rival and the raw match, on the same held-out units."""

    units: int
    new: Figures
    rival: Figures
    raw_match: Figures
    rival_name: str
    digest: str
    rival_digest: str
    better: bool

    @classmethod
    def of(cls, report: dict[str, Any], better: bool, model: Path, rival_digest: str) -> Self:
        scores = main_scores(report)
        return cls(
            units=scores["segments"],
            new=Figures.model_validate(scores),
            rival=Figures.model_validate(report["rival"]),
            raw_match=Figures(bleu=scores["copy_bleu"], chrf=scores["copy_chrf"]),
            rival_name=report["rival"]["name"],
            digest=digest(model),
            rival_digest=rival_digest,
            better=better,
        )


class Event(BaseModel):
    """A line of the log. It has only the fields that it changes."""

    activity: str | None = None
    done: int | None = None  # units that the activity has dealt with
    total: int | None = None
    step: int | None = None
    steps: int | None = None  # of the whole run; given when training begins or resumes, at `step`
    seconds: float | None = None
    loss: float | None = None
    bleu: float | None = None
    raw_bleu: float | None = None
    comparison: Comparison | None = None
    error: str | None = None


@dataclass(frozen=True)
class JobFolder:
    path: Path

    @property
    def log(self) -> Path:
        return self.path / "log.jsonl"

    @property
    def stop(self) -> Path:
        """Made to ask the run to stop, and left until it is resumed."""
        return self.path / "stop"

    @property
    def model(self) -> Path:
        return self.path / MODEL

    def lock(self) -> FileLock:
        """The run holds it while it lives. Unlike a process number, it means nothing after a crash."""
        return FileLock(self.path / "running.lock")

    def running(self) -> bool:
        try:
            with self.lock().acquire(blocking=False):
                return False
        except Timeout:
            return True

    def append(self, event: Event) -> None:
        # The line break comes first, so that a line that a kill has cut short cannot spoil the next.
        with self.log.open("a", encoding="utf-8") as log:
            log.write("\n" + event.model_dump_json(exclude_none=True))

    def events(self) -> list[Event]:
        events = []
        for line in self.log.read_bytes().splitlines() if self.log.exists() else ():
            with suppress(ValidationError):
                events.append(Event.model_validate_json(line))
        return events

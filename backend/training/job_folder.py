"""The folder through which a background run and the backend speak. Either can die and find it again."""

import hashlib
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from backend.errors import REFUSALS, UserError
from backend.schemas import Figures, TrainingState
from nat_core.model.config import CONFIG

MODEL = "model"
_POLL_SECONDS = 0.2
_COUNT_SECONDS = 2
_LOSS_POINTS = 200


def digest(model: Path) -> str:
    """A hash that tells one model folder from another: each run leaves its own calibration in the config."""
    return hashlib.sha256((model / CONFIG).read_bytes()).hexdigest()


def main_scores(report: dict[str, Any]) -> dict[str, Any]:
    """The scores of a new model's first decoder on all the held-out units; empty if there were none."""
    return next((scores["all"] for scores in report["held_out"].values()), {})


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
        scores, rival = main_scores(report), report["rival"]
        return cls(
            units=scores["segments"],
            new=Figures(bleu=scores["bleu"], chrf=scores["chrf"]),
            rival=Figures(bleu=rival["bleu"], chrf=rival["chrf"]),
            raw_match=Figures(bleu=scores["copy_bleu"], chrf=scores["copy_chrf"]),
            rival_name=rival["name"],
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
    """A job's files: its log of events, its lock, its stop file and its model."""

    path: Path

    @property
    def log(self) -> Path:
        return self.path / "log.jsonl"

    @property
    def stop(self) -> Path:
        """The file that asks the run to stop. It is left until the job is resumed."""
        return self.path / "stop"

    @property
    def model(self) -> Path:
        return self.path / MODEL

    def lock(self) -> FileLock:
        """The lock that the run holds while it lives. Unlike a process number, it ends with a crash."""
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


class JobLog:
    """A background run's own side of its folder: it writes the log, and stops when asked."""

    def __init__(self, folder: JobFolder) -> None:
        self.folder = folder
        self._unsaved = threading.Lock()
        self._counted = 0.0

    def count(self, done: int, total: int | None) -> None:
        if time.monotonic() > self._counted + _COUNT_SECONDS:
            self._counted = time.monotonic()
            self.folder.append(Event(done=done, total=total))

    def stop_asked(self) -> bool:
        return self.folder.stop.exists()

    @contextmanager
    def unsaved(self) -> Iterator[None]:
        """Encloses work that ends by saving itself. A stop waits for it, and for nothing else."""
        with self._unsaved:
            yield
        self._obey()

    def watch(self, ended: threading.Event) -> None:
        while not ended.wait(_POLL_SECONDS):
            self._obey()

    def _obey(self) -> None:
        if self.stop_asked():
            with self._unsaved:
                # A download or a batch of decoding cannot be interrupted, and has nothing to save.
                os._exit(0)


@contextmanager
def open_job(path: Path) -> Iterator[JobLog]:
    """Holds a job's lock while the block runs, and logs any error that ends it."""
    folder, ended = JobFolder(path), threading.Event()
    try:
        path.mkdir(parents=True, exist_ok=True)
        held = folder.lock().acquire(timeout=5)  # The backend takes it for a moment, to see if it is free.
    except Timeout:
        raise UserError("conflict", f"Another run is using {path}.") from None
    except OSError as error:
        raise UserError("cannot_write", f"Cannot create {path}: {error.strerror}.") from error
    with held:
        log = JobLog(folder)
        folder.append(Event(activity="Loading the memories and the model", error=""))
        threading.Thread(target=log.watch, args=(ended,), daemon=True).start()
        try:
            yield log
        except Exception as error:
            with suppress(OSError):
                folder.append(Event(error=str(error) if isinstance(error, REFUSALS) else repr(error)))
            raise
        finally:
            ended.set()


@dataclass
class Status:
    """What a job's log amounts to: where it stands, and its curves.

    An `interrupted` run died with no word: it was killed, ran out of memory, or the computer was shut down.
    A `retired` one learnt from a memory that no longer exists.
    """

    state: TrainingState = "running"
    activity: str = ""
    step: int = 0
    steps: int | None = None
    seconds: float = 0.0  # spent on the steps
    losses: dict[int, float] = field(default_factory=dict)
    bleus: dict[int, float] = field(default_factory=dict)
    raw_bleu: float | None = None
    comparison: Comparison | None = None
    error: str = ""

    def loss_curve(self) -> list[tuple[int, float]]:
        """Means of neighbouring steps, so that a long run's curve is no longer than a short one's."""
        points = [*self.losses.items()]
        size = max(1, -(-len(points) // _LOSS_POINTS))
        groups = [points[start : start + size] for start in range(0, len(points), size)]
        return [(group[-1][0], fmean(loss for _, loss in group)) for group in groups]


def read_status(folder: JobFolder) -> Status:
    running = folder.running()  # Before the log is read: a run may finish between the two.
    status, begun = Status(), ""
    for event in folder.events():
        if event.activity is not None:
            status.activity = begun = event.activity
        if event.total:
            status.activity = f"{begun}: {event.done:,} of {event.total:,}"
        if event.error is not None:
            status.error = event.error
        if event.step is not None:
            _advance(status, event.step, event)
        status.comparison = event.comparison or status.comparison
    if running:
        status.state = "stopping" if folder.stop.exists() else "running"
    elif status.comparison:
        status.state = "finished"
    elif status.error:
        status.state = "failed"
    else:
        status.state = "stopped" if folder.stop.exists() else "interrupted"
    return status


def _advance(status: Status, step: int, event: Event) -> None:
    status.step = step
    if event.steps is not None:
        status.steps = event.steps
        # A run that was killed goes back to its last checkpoint.
        status.losses = {at: loss for at, loss in status.losses.items() if at <= step}
    if event.loss is not None:
        status.losses[step], status.seconds = event.loss, event.seconds or 0.0
    if event.bleu is not None:
        status.bleus[step], status.raw_bleu = event.bleu, event.raw_bleu

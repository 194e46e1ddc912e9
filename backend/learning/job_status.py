"""What a job's log amounts to: where it stands, and its curves."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from backend.learning.job_folder import Comparison, Event, JobFolder

#: `interrupted` is a run that died with no word: killed, out of memory, or the computer was shut down.
#: `retired` is one that learnt from a memory that no longer exists.
State = Literal["running", "stopping", "stopped", "interrupted", "failed", "finished", "retired"]

_LOSS_POINTS = 200


@dataclass
class Status:
    state: State = "running"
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

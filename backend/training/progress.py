"""What the trainer says: a bar on a terminal, a line now and then in a log, a job's events, and curves."""

import sys
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

from backend.errors import UserError
from backend.progress import Bar, Item, progress_bar
from backend.training.job_folder import Event, JobLog
from nat_core.training.losses import WEIGHTS
from nat_core.training.trainer import Progress

_LINE_STEPS = 20


class Board:
    """A run's curves, for TensorBoard."""

    def __init__(self, folder: Path) -> None:
        if not find_spec("tensorboard"):
            raise UserError("missing_extra", "--tensorboard needs that package: pip install tensorboard")
        self._folder = folder
        self._writer: Any = None

    def add(self, step: int, group: str, values: Mapping[str, float]) -> None:
        if self._writer is None:
            from torch.utils.tensorboard import SummaryWriter

            # What a killed run logged after its last checkpoint is withdrawn.
            self._writer = SummaryWriter(self._folder, purge_step=step, flush_secs=10)
        for name, value in values.items():
            self._writer.add_scalar(f"{group}/{name}", value, step)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


class Display:
    """Reports a run's progress. Of several processes, only the one that `speaks` prints."""

    def __init__(self, speaks: bool, job: JobLog | None = None, board: Board | None = None) -> None:
        self._speaks, self._job, self._board = speaks, job, board

    def close(self) -> None:
        if self._board:
            self._board.close()

    def begin(self, activity: str) -> None:
        self.say(f"{activity}.")
        self.log_activity(activity)

    def log_activity(self, activity: str) -> None:
        self.log(Event(activity=activity))

    def held_out(self, step: int, figures: Mapping[str, float]) -> None:
        self.say(f"Held out: BLEU {figures['bleu']:.1f}; copying the match, {figures['copy_bleu']:.1f}.")
        self.log(Event(step=step, bleu=figures["bleu"], raw_bleu=figures["copy_bleu"], activity="Training"))
        if self._board:
            self._board.add(step, "held_out", figures)

    def log(self, event: Event) -> None:
        if self._job:
            self._job.folder.append(event)

    def say(self, message: str) -> None:
        if self._speaks:
            print(message, file=sys.stderr)

    def bar(self, title: str, unit: str, total: int, done: int = 0) -> AbstractContextManager[Bar]:
        return progress_bar(title, unit, total, done, hidden=not self._speaks)

    def count(self, bar: Bar, items: Iterable[Item]) -> Iterator[Item]:
        """Yields the items, and counts them on the bar and in a job's log."""
        for item in bar.track(items):
            yield item
            if self._job:
                self._job.count(bar.done + 1, bar.total)

    def follow(self, steps: Iterator[Progress], done: int, total: int) -> Generator[Progress, None, None]:
        """Yields the trainer's steps, and reports each."""
        recent: defaultdict[str, list[float]] = defaultdict(list)
        with self.bar("Training", "steps", total, done) as bar:
            for progress in steps:
                bar.advance()
                for name, loss in progress.losses.items():
                    recent[name].append(loss)
                if progress.step % _LINE_STEPS == 0 or progress.step in (done + 1, total):
                    losses = ", ".join(f"{name} {fmean(values):.3f}" for name, values in recent.items())
                    pace = f"{progress.examples} examples in {progress.seconds:.0f} s"
                    self.say(f"Step {progress.step} of {total}, {pace}. Losses: {losses}.")
                    recent.clear()
                self._plot(progress)
                yield progress

    def _plot(self, progress: Progress) -> None:
        whole = sum(WEIGHTS[name] * loss for name, loss in progress.losses.items())
        self.log(Event(step=progress.step, loss=whole, seconds=progress.seconds))
        if self._board:
            self._board.add(progress.step, "loss", progress.losses)
            run = {"examples": progress.examples, "seconds": progress.seconds, "rate": progress.rate}
            self._board.add(progress.step, "run", run)

"""What the trainer says on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from tqdm import tqdm

from nat_core.training.trainer import Progress

_LINE_STEPS = 20


class Display:
    def __init__(self, speaks: bool) -> None:
        self._speaks = speaks

    def say(self, message: str) -> None:
        if self._speaks:
            tqdm.write(message, file=sys.stderr)

    def follow(self, steps: Iterator[Progress], done: int, total: int) -> Iterator[Progress]:
        recent: defaultdict[str, list[float]] = defaultdict(list)
        hidden = None if self._speaks else True
        for progress in tqdm(
            steps, desc="Training", initial=done, total=total, unit=" steps", disable=hidden
        ):
            for name, loss in progress.losses.items():
                recent[name].append(loss)
            if progress.step % _LINE_STEPS == 0 or progress.step in (done + 1, total):
                losses = ", ".join(f"{name} {fmean(values):.3f}" for name, values in recent.items())
                pace = f"{progress.examples} examples in {progress.seconds:.0f} s"
                self.say(f"Step {progress.step} of {total}, {pace}. Losses: {losses}.")
                recent.clear()
            yield progress

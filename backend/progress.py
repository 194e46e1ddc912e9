"""Progress bars on standard error, which are drawn only on a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from rich import filesize

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

Item = TypeVar("Item")


@dataclass
class Bar:
    _task: TaskID
    unit: str
    total: int | None
    done: int

    def update(self, done: int, total: int | None = None) -> None:
        self.done, self.total = done, self.total if total is None else total
        _display().update(self._task, completed=self.done, total=self.total, count=self._count())

    def advance(self, steps: int = 1) -> None:
        self.update(self.done + steps)

    def track(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yields the items, and advances after each."""
        for item in items:
            yield item
            self.advance()

    def rename(self, title: str) -> None:
        _display().update(self._task, description=title)

    def _count(self) -> str:
        numbers = [self.done, self.total] if self.total else [self.done]
        if self.unit == "bytes":
            return " of ".join(map(filesize.decimal, numbers))
        return f"{' of '.join(f'{number:,}' for number in numbers)} {self.unit}" if self.unit else ""


@contextmanager
def progress_bar(
    title: str, unit: str = "", total: int | None = None, done: int = 0, hidden: bool = False
) -> Iterator[Bar]:
    """Shows a bar until the block ends. Bars may be nested, and one with no `unit` shows no count."""
    display = _display()
    task = display.add_task(title, total=total, completed=done, count="")
    try:
        if not hidden and display.console.file.isatty():
            display.start()
        bar = Bar(task, unit, total, done)
        bar.update(done)
        yield bar
    finally:
        display.remove_task(task)
        if not display.tasks and display.live.is_started:
            display.stop()


@cache
def _display() -> Progress:
    """While it is started, what is printed to standard error appears above the bars."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}", markup=False),  # A memory's name may have brackets.
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,  # Standard output may be a file or a pipe.
    )

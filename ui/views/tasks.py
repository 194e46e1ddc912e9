"""A long call to the backend, which goes on while the user clicks elsewhere or visits another page."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

import streamlit as st

from ui.client import Progress
from ui.views.uploads import upload_is_open

T = TypeVar("T")

_REFRESH_SECONDS = 0.5


class Task(Generic[T]):
    """Keep it in the session's state."""

    def __init__(self, label: str, work: Callable[[Progress], T]) -> None:
        self._label, self._share = label, 0.0
        self._future: Future[T] = Future()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()
        wait([self._future], _REFRESH_SECONDS)  # A quick one needs no bar.

    @property
    def finished(self) -> bool:
        return self._future.done()

    def result(self) -> T:
        """Raises what the work raised."""
        return self._future.result()

    def show_progress(self) -> None:
        """Runs the page again when it has finished, unless that would disturb an upload."""

        @st.fragment(run_every=_REFRESH_SECONDS)
        def bar() -> None:
            if (finished := self.finished) and not upload_is_open():
                st.rerun()
            share = 1.0 if finished else self._share
            st.progress(share, f"{self._label}… {share:.0%}")

        bar()

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self._future.set_result(work(self._advance))
        except Exception as error:
            self._future.set_exception(error)

    def _advance(self, done: int, total: int) -> None:
        self._share = min(0.99, done / total) if total else 0.0  # The last of it is still to be saved.

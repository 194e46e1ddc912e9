"""A background run's own side of its folder: it writes the log, and stops when asked."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from backend.errors import REFUSALS, UserError
from backend.learning.job_folder import Event, JobFolder

_POLL_SECONDS = 0.2
_COUNT_SECONDS = 2


class JobLog:
    def __init__(self, folder: JobFolder) -> None:
        self.folder = folder
        self._unsaved = threading.Lock()
        self._counted = 0.0

    def count(self, done: int, total: int) -> None:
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

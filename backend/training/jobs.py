"""Training as a background job: a child `retouche train`, which outlives the backend that started it."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from backend.errors import UserError
from backend.models.catalogue import Catalogue, retirement
from backend.models.scopes import MemoryId, Scope, existing_memories, read_scope
from backend.settings import Settings
from backend.training.job_folder import Event, JobFolder, Status, read_status
from nat_core.errors import ModelError
from tm_store.files import write_whole
from tm_store.memory.store import Store
from tm_store.text.languages import Pair

_CONFIG = "order.json"
_OUTPUT = "output.txt"
_NICENESS = 5
_STOP_SECONDS = 120  # for a run to end its step


class JobConfig(BaseModel):
    """What a job was started with."""

    memories: list[str]
    source: str
    target: str
    steps: int | None
    started: datetime

    @property
    def pair(self) -> Pair:
        return Pair(self.source, self.target)


@dataclass(frozen=True)
class Job:
    id: int
    folder: JobFolder
    config: JobConfig
    status: Status
    scope: Scope  # empty until its run has begun to read the memories


class Jobs:
    """Starts, stops and lists jobs. It keeps only files, so any backend on the data folder sees them."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store, self._root = settings, store, settings.home / "jobs"

    def all(self) -> list[Job]:
        """Every job, the newest first."""
        with self._turn():
            return self._all()

    def get(self, number: int) -> Job:
        with self._turn():
            return self._get(number)

    def start(self, config: JobConfig) -> int:
        with self._turn():
            self._require_idle()
            # A discarded job leaves its empty folder, so its number never names another.
            number = max(self._numbers(), default=0) + 1
            write_whole(self._root / str(number) / _CONFIG, config.model_dump_json().encode())
            self._launch(self._get(number))
        return number

    def stop(self, number: int) -> None:
        with self._turn():
            if (job := self._get(number)).status.state == "running":
                job.folder.stop.touch()

    def resume(self, number: int) -> None:
        with self._turn():
            if (job := self._usable(number)).status.state == "finished":
                raise UserError("conflict", f"Training {number} has finished. Start another to go on.")
            self._require_idle()
            job.folder.stop.unlink(missing_ok=True)
            self._launch(job)

    def promote(self, number: int, whole_pair: bool = False) -> None:
        with self._turn():
            if (job := self._usable(number)).status.state != "finished":
                raise UserError("conflict", f"Training {number} has not finished, so it has no model yet.")
            catalogue = Catalogue(self._settings, self._store)
            scope = Scope(read_scope(job.folder.model).memories, whole_pair)
            catalogue.install(job.config.pair, job.folder.model, scope)

    def discard(self, number: int) -> None:
        with self._turn():
            if (job := self._get(number)).folder.running():
                raise UserError("conflict", f"Training {number} is running. Stop it first.")
            shutil.rmtree(job.folder.path)
            job.folder.path.mkdir()

    def discard_all_of(self, memory: MemoryId) -> None:
        """Stops and deletes the jobs that learn from a memory. One that will not stop is left, retired."""
        for job in self.all():
            if memory in job.scope.memories or (
                not job.scope.memories and memory.name in job.config.memories
            ):
                job.folder.stop.touch()
                with suppress(Timeout):
                    with job.folder.lock().acquire(timeout=_STOP_SECONDS):
                        pass
                    self.discard(job.id)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Locks the jobs, for readers too: two that tried a job's lock would take each other for the run."""
        try:
            self._root.mkdir(exist_ok=True)
            with FileLock(self._root / "jobs.lock"):
                yield
        except OSError as error:
            raise UserError("cannot_write", f"Cannot use {self._root}: {error.strerror}.") from error

    def _numbers(self) -> list[int]:
        return sorted(
            (int(path.name) for path in self._root.iterdir() if path.name.isdecimal()), reverse=True
        )

    def _all(self) -> list[Job]:
        jobs = []
        for number in self._numbers():
            with suppress(UserError):
                jobs.append(self._get(number))
        return jobs

    def _get(self, number: int) -> Job:
        folder = JobFolder(self._root / str(number))
        try:
            config = JobConfig.model_validate_json((folder.path / _CONFIG).read_bytes())
        except (FileNotFoundError, ValidationError):
            raise UserError("unknown_training", f"There is no training {number}.") from None
        status, scope = read_status(folder), Scope()
        with suppress(ModelError):  # Promoting it says what is damaged.
            scope = Scope(read_scope(folder.path).memories | read_scope(folder.model).memories)
        if scope.memories and (missing := scope.missing(existing_memories(self._store))):
            # Another backend has deleted the memory, or a restore has.
            if status.state in ("running", "stopping"):
                folder.stop.touch()
                status.state = "stopping"
            else:
                status.state, status.comparison, status.error = "retired", None, retirement(missing)
        return Job(number, folder, config, status, scope)

    def _usable(self, number: int) -> Job:
        if (job := self._get(number)).status.state == "retired":
            raise UserError("conflict", f"Training {number} is retired. {job.status.error}")
        return job

    def _require_idle(self) -> None:
        for job in self._all():
            if job.status.state in ("running", "stopping"):
                raise UserError("conflict", f"Training {job.id} is running. Stop it, or wait for its end.")

    def _launch(self, job: Job) -> None:
        """Starts the run and waits until it holds its lock, so that nobody finds it dead before it began."""
        logged = len(job.folder.events())
        process = self._spawn(job)
        while process.poll() is None and len(job.folder.events()) == logged:
            time.sleep(0.1)
        if len(job.folder.events()) == logged:
            said = (job.folder.path / _OUTPUT).read_text("utf-8", "replace").strip().rpartition("\n")[2]
            job.folder.append(Event(error=f"The trainer could not start. {said}"))
        threading.Thread(target=process.wait, daemon=True).start()

    def _spawn(self, job: Job) -> subprocess.Popen[str]:
        config = job.config
        # Joined to its flag by `=`, no name can be taken for another flag. -P is as in ui/upstream.py.
        command = [sys.executable, "-P", "-m", "backend", "train", f"--job={job.folder.path}"]
        command += [f"--memory={name}" for name in config.memories]
        command += [f"--from={config.source}", f"--to={config.target}"]
        command += [f"--steps={config.steps}"] if config.steps else []
        environment = {
            "OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // 2)),  # The rest are the editor's.
            **os.environ,
            "RETOUCHE_HOME": str(self._settings.home),
            "RETOUCHE_DATABASE_URL": self._settings.database_url,
        }
        with (job.folder.path / _OUTPUT).open("wb") as output:
            # In a group of its own, it is spared the Ctrl+C that stops the backend.
            spawn = partial(
                subprocess.Popen,
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                text=True,
            )
            if sys.platform == "win32":
                return spawn(
                    creationflags=subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
                )
            process = spawn(process_group=0)
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICENESS)
        return process

"""Clearing deleted text out of an SQLite file and its write-ahead log.

`secure_delete` writes zeros over deleted rows, but not over their copies: the earlier pages in the log, and
what a row left behind when it moved from one page to another.
"""

import logging
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, exc

from tm_store.files import OWNERS_FILE

log = logging.getLogger(__name__)

# Writers wait while the file is rebuilt, so a small deletion does not rebuild a larger one than this.
_QUICKLY_REBUILT_BYTES = 100_000_000
# Long enough for look-ups to end. Writers wait meanwhile, so an export is not waited for.
_READERS_WAIT_MS = 1000


class Erasure:
    def __init__(self, file: Path) -> None:
        self._file = file
        # Tells every process that the log is still to be emptied.
        self._reminder = Path(f"{file}-erasing")

    def remind(self) -> None:
        with suppress(OSError):
            self._reminder.touch(OWNERS_FILE)

    def is_unfinished(self) -> bool:
        """Whether a reader, a writer or a kill has kept a deletion from emptying the log."""
        return self._reminder.exists()

    def clear(self, connection: Connection, thorough: bool) -> None:
        """Rebuild the file and empty the log, once a deletion has been committed."""
        if thorough or self._file.stat().st_size <= _QUICKLY_REBUILT_BYTES:
            try:
                connection.exec_driver_sql("VACUUM")
            except exc.OperationalError as error:  # Such as a full disk. The deletion itself stands.
                log.warning("%s may keep scraps of the deleted text: %s.", self._file, error.orig)
        self.empty_log(connection, _READERS_WAIT_MS)

    def empty_log(self, connection: Connection, wait_ms: int = 0) -> None:
        with suppress(OSError):
            self._reminder.unlink()
        usual_wait = connection.exec_driver_sql("PRAGMA busy_timeout").scalar()
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {wait_ms}")
        busy = True
        with suppress(exc.OperationalError):
            busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {usual_wait}")
        if busy:
            self.remind()

"""Real processes that are killed, or that run out of room, in the middle of a write."""

import signal
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.processes import PATIENCE
from tests.tm_store.samples import EN_FR
from tm_store.db import database
from tm_store.memory.import_log import MemoryImports
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.segment import Segment

ROWS = "".join(f"Valve {number} {'x' * 400}\tVanne {number}\n" for number in range(4000))

# It confirms a unit, says so, and then stops for good with the whole import written but not committed.
IMPORT_AND_STALL = """
import sys
from tm_store.memory import importing, staging
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

def stall(*arguments, **options):
    print("written", flush=True)
    sys.stdin.read()

importing.MemoryImports.end = stall
staging._CACHE_KIB = 100  # So that the uncommitted pages reach the file.
store = Store(sys.argv[1])
store.confirm("m", Pair("en", "fr"), Segment.of("Open"), Segment.of("Ouvrir"))
importing.import_files(store, [sys.argv[2]], "m", Pair("en", "fr"))
"""

CONFIRM_AND_DIE = """
import os, signal, sys
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

Store(sys.argv[1]).confirm("m", Pair("en", "fr"), Segment.of("Open"), Segment.of("Ouvrir"))
os.kill(os.getpid(), signal.SIGKILL)
"""

# No file can grow past the limit: first the temporary table meets it, then the database, then confirmations.
FILL_THE_DISK = """
import resource, sys
from tm_store.errors import StoreError
from tm_store.memory import importing
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

store, pair = Store(sys.argv[1]), Pair("en", "fr")
resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))
for path in sys.argv[2:]:
    try:
        importing.import_files(store, [path], "m", pair)
    except StoreError as error:
        print(error.code, file=sys.stderr)
try:
    for number in range(1000):
        print(store.confirm("m", pair, Segment.of(f"Open {number}"), Segment.of("Ouvrir")).id)
except StoreError as error:
    print(error.code, file=sys.stderr)
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
importing.import_files(store, [path], "with room again", pair)
"""

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and resource limits")


def python(script, *arguments):
    return [sys.executable, "-c", script, *map(str, arguments)]


def test_a_kill_during_an_import_leaves_none_of_it_and_keeps_the_confirmation_before_it(store, url, write):
    path = write("a.tsv", ROWS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(python(IMPORT_AND_STALL, url, path), cwd=ROOT, **pipes) as process:
        assert process.stdout.readline().strip() == b"written"
        process.kill()
    assert ([unit.source.text for unit in store.units("m")], MemoryImports(store).all()) == (["Open"], [])
    assert import_files(store, [path], "m", EN_FR).added == 4000


@posix
def test_a_kill_right_after_a_confirmation_keeps_it(url):
    assert (
        subprocess.run(python(CONFIRM_AND_DIE, url), cwd=ROOT, timeout=PATIENCE).returncode == -signal.SIGKILL
    )
    with Store(url) as store:
        assert store.lookup(Segment.of("Open"), ["m"], EN_FR)[0].score == 100


@posix
def test_a_full_disk_keeps_every_acknowledged_write_and_no_half_import(tmp_path, write):
    url, files = (
        f"sqlite:///{tmp_path / 'a.db'}",
        [write("big.tsv", ROWS * 3), write("small.tsv", ROWS[:600_000])],
    )
    run = subprocess.run(
        python(FILL_THE_DISK, url, *files), cwd=ROOT, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (run.returncode, run.stderr.split()) == (0, ["database_error"] * 3)
    with Store(url) as store, store.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        assert [str(unit.id) for unit in store.units("m")] == run.stdout.split() != []
        assert [one.name for one in MemoryImports(store).all()] == ["with room again"]


def test_a_confirmation_does_not_wait_while_an_import_reads_its_files(store, url, write, monkeypatch):
    monkeypatch.setattr(database, "WRITE_WAIT_SECONDS", 0.001)
    source, target = map(Segment.of, ROWS.partition("\n")[0].split("\t"))
    with Store(url) as colleague:
        report = import_files(
            store,
            [write("a.tsv", ROWS[:300_000])],
            "m",
            EN_FR,
            lambda _: colleague.confirm("m", EN_FR, source, target),
        )
    assert report.duplicates == 1

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tm_store.files import replacing, scratch_folder, sweep

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and modes")

WRITER = """
import sys
from pathlib import Path
from tm_store.files import _janitor, replacing, scratch_folder

with scratch_folder() as folder, replacing(Path(sys.argv[1])) as partial:
    (folder / "upload.tmx").write_text("client text")
    partial.write_text("client text")
    print(_janitor().pid, flush=True)
    sys.stdin.read()
"""


@contextmanager
def halfway(folder):
    """A process that is writing `good.tmx`, and has the same folder for its temporary one."""
    (folder / "good.tmx").write_text("the last good export")
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, folder / "good.tmx"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(folder)},
        start_new_session=True,
    ) as process:
        process.janitor = int(process.stdout.readline())
        assert len([*folder.iterdir()]) == 3
        yield process


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_process_leaves_no_temporary_file(tmp_path, name):
    with halfway(tmp_path) as process:
        os.killpg(process.pid, getattr(signal, name))
        assert process.stderr.read() == b""  # It ends when the janitor does.
    assert contents(tmp_path) == {"good.tmx": "the last good export"}


def test_what_a_power_cut_left_goes_at_the_next_write_but_nothing_in_use_does(tmp_path):
    with halfway(tmp_path) as process:
        sweep(tmp_path)
        assert sum(path.is_file() and path.read_text() == "client text" for path in tmp_path.rglob("*")) == 2
        os.kill(process.janitor, signal.SIGKILL)
        process.kill()
    with replacing(tmp_path / "good.tmx") as partial:
        partial.write_text("new")
    assert contents(tmp_path) == {"good.tmx": "new"}


def test_a_scratch_folder_is_private_and_safe_from_its_own_process(tmp_path):
    with scratch_folder(tmp_path) as folder:
        sweep(tmp_path)
        assert folder.is_dir() and not folder.parent.stat().st_mode & 0o77
    assert contents(tmp_path) == {}

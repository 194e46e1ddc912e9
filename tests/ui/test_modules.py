import subprocess
from pathlib import Path

import pytest

from tests.processes import program


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("js/*.test.js")), ids=lambda path: path.name
)
def test_in_node(path):
    ended = subprocess.run([program("node"), "--test", path], capture_output=True, encoding="utf-8")
    assert ended.returncode == 0, ended.stdout + ended.stderr

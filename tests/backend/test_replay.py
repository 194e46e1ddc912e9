import json
from pathlib import Path

import pytest

from backend.replay import BrokenStreamError, replay, trimmed

# tests/ui/js/replay.test.js reads the same file.
FIXTURES = json.loads((Path(__file__).parents[1] / "fixtures" / "replay.json").read_text("utf-8"))


@pytest.mark.parametrize("case", FIXTURES["sound"], ids=lambda case: case["name"])
def test_replaying_gives_the_target(case):
    assert replay(case["events"]) == case["target"]


@pytest.mark.parametrize("case", FIXTURES["broken"], ids=lambda case: case["name"])
def test_a_broken_stream_is_refused(case):
    with pytest.raises(BrokenStreamError):
        replay(case["events"])


def test_trimming_joins_runs_and_keeps_inner_space():
    code = {"code": "1", "kind": "standalone", "native": "<br/>"}
    assert trimmed([" a", "b ", code, " "]) == ["ab ", code]
    assert trimmed([" a", " b "]) == "a b"

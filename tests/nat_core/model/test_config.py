import json

import pytest

from nat_core.model.config import CONFIG, Tuning, read_config


@pytest.mark.parametrize("format", [1, 2])
def test_a_released_folder_opens_without_the_settings_that_are_gone(tmp_path, format):
    tuning = {"delete_above": 0.4, "keep_bias": 1.0, "shared_pass": True, "vote": {"first": 0.1}}
    pair = {"source": "en", "target": "fr", "task": "translate English to French:"}
    stored = {"format": format, **pair, "backbone": "google-t5/t5-small", "rank": 32, "tuning": tuning}
    (tmp_path / CONFIG).write_text(json.dumps(stored), encoding="utf-8")
    assert read_config(tmp_path).tuning == Tuning(delete_above=0.4, shared_pass=True)

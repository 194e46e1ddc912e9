"""A backbone's files come from one commit, whatever the hub and other programs have left in the cache."""

import pytest
from huggingface_hub import constants

from backend.evaluation.shift.pretrained import Pretrained
from nat_core.errors import ModelError
from nat_core.model.backbone import loading

NAME = "google-t5/t5-small"


class Cache:
    def __init__(self, folder):
        self.files = {file.name: file.resolve() for file in loading.outline_backbone(NAME)[1]}
        self.model = folder / "models--google-t5--t5-small"
        (self.model / "refs").mkdir(parents=True)

    def fetch(self, commit, file):
        """As the hub's client does."""
        link = self.model / "snapshots" / commit / file
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.symlink_to(self.files[file])
        (self.model / "refs" / "main").write_text(commit)
        return link


@pytest.fixture
def cache(tmp_path, monkeypatch):
    cache = Cache(tmp_path)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_: pytest.fail("It went to the hub."))
    return cache


def commits_read():
    return {file.parent.name for file in loading.outline_backbone(NAME)[1]}


def test_a_newer_commit_is_used_only_once_it_is_whole(cache):
    for file in cache.files:
        cache.fetch("old", file)
    cache.fetch("new", "config.json")
    cache.fetch("new", "model.safetensors")
    assert commits_read() == {"old"}
    cache.fetch("new", "spiece.model")
    assert commits_read() == {"new"}


def test_a_system_under_evaluation_is_not_a_commit_that_lacks_its_weights(cache):
    for file in cache.files:
        cache.fetch("old", file)
    cache.fetch("new", "config.json")
    assert Pretrained.find(NAME).revision == "old"
    cache.fetch("new", "model.safetensors")
    assert Pretrained.find(NAME).revision == "new"


def test_a_commit_made_during_the_download_is_fetched_whole(cache, monkeypatch):
    cache.fetch("old", "config.json")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file: cache.fetch("new", file))
    assert commits_read() == {"new"}


def test_a_hub_that_never_settles_is_named_as_the_cause(cache, monkeypatch):
    commits = map(str, range(100))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file: cache.fetch(next(commits), file))
    with pytest.raises(ModelError, match="kept changing"):
        commits_read()

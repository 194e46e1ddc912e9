"""Old translations become a memory."""

import json
import random

import pytest

from backend.cli.main import main
from tests import leases
from tests.backend.projects.jobs import zipped

UNITS = random.Random(1).sample(leases.UNITS, 60)


def damaged():
    """The two documents' paragraphs, and their true pairs. Each side lacks a sentence, and one joins two."""
    sources, targets = map(list, zip(*UNITS, strict=True))
    joined = f"{targets[40][:-1]}, y e{targets[41][1:]}"
    true = {*UNITS[:10], *UNITS[11:25], *UNITS[26:40], (f"{sources[40]} {sources[41]}", joined), *UNITS[42:]}
    targets[40:42] = [joined]
    del targets[25], sources[10]
    return "\n\n".join(sources), "\n\n".join(targets), true


def units(api):
    return {(unit.source.text, unit.target.text) for unit in api.store.units("old")}


@pytest.fixture
def align(tmp_path, capsys):
    def run(source, target, *more, status=0):
        (tmp_path / "en.txt").write_text(source, "utf-8")
        (tmp_path / "es.html").write_text("<p>" + target.replace("\n\n", "<p>"), "utf-8")
        files = str(tmp_path / "en.txt"), str(tmp_path / "es.html")
        assert main(["align", *files, "--memory", "old", "--from", "en", "--to", "es", *more]) == status
        return capsys.readouterr()

    return run


def test_the_sure_pairs_are_right_and_their_import_can_be_undone(api, align):
    source, target, true = damaged()
    report = json.loads(align(source, target, "--json").out)
    assert units(api) <= true
    assert report["added"] == len(units(api)) >= 0.85 * len(true)
    api("DELETE", f"/imports/{report['id']}")
    assert units(api) == set()


def test_a_dry_run_lists_every_sentence_and_stores_nothing(api, align):
    source, target, _ = damaged()
    printed = align(source, target, "--dry-run").out
    assert all(sentence in printed for sentence in (*source.split("\n\n"), *target.split("\n\n")))
    assert api.store.memories() == []


def test_a_text_that_was_left_untranslated_is_not_imported(align):
    source, _, _ = damaged()
    assert "nothing was imported" in align(source, source, status=2).err


def test_the_routes_import_the_pairs_as_they_were_corrected(api):
    source, target, _ = damaged()
    both = zipped({"source/lease.txt": source, "target/lease.txt": target})
    asked = {"memory": "old", "from_": "en", "to": "es"}
    found = api("POST", "/alignments", data=both, filename="both.zip", **asked)
    found["pairs"] = [pair | {"sure": at == 0} for at, pair in enumerate(found["pairs"])]
    api("POST", "/alignments/import", data=json.dumps(found), filename="pairs.json", **asked)
    assert units(api) == {UNITS[0]}

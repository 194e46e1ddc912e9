"""`retouche evaluate --memory`, and its route."""

import json
import re
import shutil

import pytest

from backend.evaluation.exposure import record_sources
from backend.evaluation.memory import Holdout
from backend.evaluation.split import fingerprint, split_memory
from backend.settings import Settings
from tests import tiny
from tests.backend.evaluation.samples import bolts, dated, tmx
from tm_store.text.languages import Pair

EN_FR = ("--from", "en", "--to", "fr")
MEMORY = ("--memory", "manual", "--metric", "bleu")


@pytest.fixture
def load(command, tmp_path):
    def run(units, *pair):
        (tmp_path / "a.tmx").write_bytes(tmx((*unit, "")[:3] for unit in units))
        command("import", tmp_path / "a.tmx", "--memory", "manual", *pair)

    return run


@pytest.fixture
def holdout():
    with Settings.from_environment().open_store() as store:
        yield lambda: Holdout(store, split_memory(store, "manual", Pair("en", "fr")))


@pytest.mark.parametrize("sample", [None, 5, 1000])
def test_every_source_is_tested_and_never_against_itself(load, holdout, sample):
    units = tiny.UNITS[:120]
    load([*units, *((source.upper(), f"Autre : {target}") for source, target in units)])
    (drawn := holdout()).draw(sample)
    tested = [fingerprint(problem.source.text) for problem in drawn.problems]
    assert len(set(tested)) == len(tested) == min(sample or 120, 120)
    for lot, problem in zip(tested, drawn.problems, strict=True):
        assert lot not in {fingerprint(match.unit.source.text) for match in problem.matches}


def test_it_looks_on_until_it_has_enough_fuzzy_matches(load, holdout):
    load(
        [
            *bolts(320),
            *(
                (f"w{number}".translate(str.maketrans("0123456789", "abcdefghij")), "Mot")
                for number in range(300)
            ),
        ]
    )
    (drawn := holdout()).draw(None)
    assert len(drawn.problems) == 300 < drawn.tried < 620


def test_a_period_is_matched_only_against_what_was_there_before(load, holdout):
    load(
        [
            ("Open the red valve.", "A", dated(2020)),
            ("Open the blue valve now.", "revised later", dated(2020, changed=2021)),
            ("Open the blue valve.", "B", dated(2021)),
            ("Open the red valve.", "repeated", dated(2021)),
            ("Open the blue valve now!", "C", dated(2022)),
        ]
    )
    (drawn := holdout()).draw_by("year", None)
    found = {
        p.reference: (p.metadata["period"], {m.unit.target.text for m in p.matches}) for p in drawn.problems
    }
    assert found["B"] == ("2021", {"A"})
    assert found["C"][0] == "2022" and "revised later" in found["C"][1]
    assert (len(found), drawn.repeated) == (2, 1)


def test_it_says_what_repair_gains(load, command, report):
    load(bolts(40))
    command("models", "use", *EN_FR, "--model", tiny.erratic_model())
    found = report(*MEMORY)
    assert (found["verdict"], found["findings"][0]) == ("better", "Repair helps on this memory.")
    assert found["by"]["all", "sequential"]["bleu"] == 100 > found["by"]["all", "copy"]["bleu"]
    assert found["by"]["all", "sequential"]["rounds"] == 1
    assert found["by"]["all", "sequential"]["segments"] == 40
    shown = json.dumps([found[part] for part in ("tables", "findings", "warnings", "method")])
    assert not re.search(r"copy|sequential|band=|\+adapter|\+gate", shown)
    assert [row[:2] for row in found["tables"][0]["rows"][1:3]] == [
        ["All", "Repair"],
        ["Close matches", "Raw match"],
    ]
    assert "inconclusive: it takes at least 20" in command("evaluate", *MEMORY, "--sample", 5)


def test_it_says_when_repair_harms(load, report):
    load(tiny.UNITS)
    found = report(*MEMORY, "--sample", 24, "--system", f"{tiny.erratic_model(safeguards=False)}:parallel")
    assert found["verdict"] == "worse"
    assert "does worse than the raw match" in found["findings"][0]


def test_it_warns_of_a_model_that_was_trained_on_the_test(load, report, holdout, tmp_path):
    load(bolts(100))
    model = shutil.copytree(tiny.erratic_model(), tmp_path / "model")
    arguments, training = (*MEMORY, "--system", model), holdout().split.training
    (model / "scores.json").write_text(json.dumps({"memories": {"manual": len(training)}}))
    assert report(*arguments)["warnings"] == []
    assert "may have learnt" in report(*arguments, "--sample", 30)["warnings"][0]
    record_sources(model, (unit.source.text for unit in training))
    unseen = report(*arguments)
    assert (unseen["warnings"], unseen["scores"][0]["segments"]) == ([], 100 - len(training))
    assert (
        unseen["findings"][-1] == f"The test leaves out {len(training)} units that the model was trained on."
    )
    learnt = 30 - (100 - len(training))
    assert f"trained on {learnt} of the 30" in report(*arguments, "--sample", 30)["warnings"][0]


def test_a_memory_that_the_shipped_model_has_read_is_tested_whole_with_a_warning(load, report, monkeypatch):
    load(units := bolts(24))
    monkeypatch.setattr(
        "backend.evaluation.exposure._recorded", lambda _: {fingerprint(u[0]) for u in units[4:]}
    )
    assert "trained on 20 of the 24 test segments" in report(*MEMORY)["warnings"][0]


@pytest.mark.parametrize("pair", [EN_FR, ()], ids=["turned round on import", "stored both ways"])
def test_directions_are_sliced_and_a_mixture_draws_a_warning(load, report, pair):
    load([(*unit, 'srclang="fr"' * (at % 2)) for at, unit in enumerate(bolts(200))], *pair)
    found = report(*MEMORY, *EN_FR, "--system", "copy", "--by", "direction", "--by", "origlang")
    sizes = {name: row["segments"] for (name, _), row in found["by"].items()}
    assert sizes["direction=reverse"] == sizes["origlang=fr"] == sizes["all"] - sizes["direction=forward"]
    assert "mixes directions" in found["warnings"][0]


def test_bad_requests_name_their_cause(load, command):
    load(bolts(30))
    for arguments, cause in (
        (("--period", "month"), "no earlier period"),
        (("--by", "client", "--sample", 9), "It has band, direction, origlang"),
        (("--system", "quick"), "neither a model folder"),
        (("--system", f"copy={tiny.erratic_model()}"), "Two systems are named"),
        (("--from", "en", "--to", "de"), "en-fr"),
    ):
        assert cause in command("evaluate", *MEMORY, *arguments, status=2)
    load([("Stop.", "Halte.", 'srclang="fr"')])
    assert "Give --from and --to" in command("evaluate", *MEMORY, status=2)


def test_the_route_gives_the_commands_scores_with_progress(load, command, report, api):
    load([(*unit, dated(2020 + at % 3)) for at, unit in enumerate(bolts(30))])
    command("models", "use", *EN_FR, "--model", tiny.erratic_model())
    asked = {"memory": "manual", "from": "en", "to": "fr", "period": "year"}
    answer = api.send("POST", "/evaluations", asked, headers={"Accept": "application/x-ndjson"})
    *before, last = map(json.loads, answer.text.splitlines())
    assert all("progress" in event for event in before)
    assert last["result"]["scores"] == report("--memory", "manual", "--period", "year")["scores"]
    assert "BLEU by period" in last["result"]["html"]
    assert api.send("POST", "/evaluations", asked | {"decoders": [str(tiny.t5())]}).status_code == 400


def test_deleting_a_memory_leaves_none_of_its_text_in_what_an_evaluation_kept(load, command, report, home):
    load(bolts(30))
    report("--memory", "manual", "--cache", home / "translations")
    assert b"boulon" in (home / "translations" / "repairs.db").read_bytes()
    command("delete-memory", "--memory", "manual", "--yes")
    assert [path for path in home.rglob("*") if path.is_file() and b"boulon" in path.read_bytes()] == []

"""Training as a background job, through its routes, on tiny backbones."""

import zlib
from datetime import UTC, datetime
from inspect import signature
from unittest.mock import Mock

import pytest

from backend.cli.main import main
from backend.errors import UserError
from backend.server.auth import Access
from backend.server.routes.models import models_routes, trainings_routes
from backend.training.job_folder import Event, JobFolder, read_status
from backend.training.jobs import JobConfig
from tests import tiny
from tests.backend.api import open_api
from tests.processes import wait_until

EN_FR = {"from": "en", "to": "fr"}
# Just enough to be held out, and few to train on.
UNITS = sorted(tiny.UNITS, key=lambda unit: zlib.crc32(unit[0].casefold().encode()))
UNITS = UNITS[:20] + UNITS[-60:]


def fill(tmp_path, name, units=UNITS, target="fr"):
    path = tmp_path / "manual.tsv"
    path.write_text("".join(f"{unit[0]}\t{unit[1]}\n" for unit in units), encoding="utf-8")
    assert main(["import", str(path), f"--memory={name}", "--from=en", f"--to={target}"]) == 0


def reached(api, condition):
    def job():
        return api("GET", "/trainings/1")

    wait_until(lambda: condition(now := job()) or now["state"] not in ("running", "stopping"))
    assert condition(job()), job()
    return job()


@pytest.fixture
def api(api):
    yield api
    for job in api("GET", "/trainings")["trainings"]:
        api("POST", f"/trainings/{job['id']}/stop")


def test_a_job_is_stopped_resumed_and_promoted(api, tmp_path, home, capsys):
    fill(tmp_path, "--restart")
    assert main(["models", "use", "--from=en", "--to=fr", f"--model={tiny.erratic_model()}"]) == 0
    weights = home / "models" / "en_fr" / "adapter.safetensors"
    before = weights.read_bytes()
    config = {"memories": ["--restart"], "steps": 100_000, **EN_FR}
    assert api("POST", "/trainings", config)["state"] == "running"
    assert "Training 1 is running" in api.send("POST", "/trainings", config).json["error"]["message"]
    for method, path in (("DELETE", ""), ("POST", "/promote"), ("POST", "/resume")):
        assert api.send(method, f"/trainings/1{path}").status_code == 409

    reached(api, lambda job: job["step"] > 0)
    api("POST", "/trainings/1/stop")
    stopped = reached(api, lambda job: job["state"] == "stopped")
    assert [point["step"] for point in stopped["bleu"]] == [0]
    assert stopped["raw_bleu"] > 30

    # The rest runs in this process, which has torch loaded already.
    last, folder = stopped["step"] + 2, home / "jobs" / "1"
    (folder / "stop").unlink()
    assert (
        main(["train", f"--job={folder}", "--memory=--restart", "--from=en", "--to=fr", f"--steps={last}"])
        == 0
    )
    assert f"Resuming at step {stopped['step']} " in capsys.readouterr().err
    with open_api() as restarted:
        finished = restarted("GET", "/trainings/1")
    assert [point["step"] for point in finished["bleu"]] == [0, last]
    assert (finished["state"], finished["loss"][-1]["step"]) == ("finished", last)
    verdict = finished["verdict"]
    assert verdict["rival_in_use"] and not verdict["promoted"]
    assert weights.read_bytes() == before

    verdict = api("POST", "/trainings/1/promote")["verdict"]
    assert verdict["promoted"] and not verdict["rival_in_use"]
    (promoted,) = home.glob(f"models/en_fr+*/{weights.name}")
    assert promoted.read_bytes() == (folder / "model" / weights.name).read_bytes() != before
    assert weights.read_bytes() == before

    api("DELETE", "/trainings/1")
    assert api.send("GET", "/trainings/1").status_code == 404
    assert api("GET", "/models")["models"][-1]["memories"] == ["--restart"]
    api("DELETE", "/models", from_="en", to="fr")
    assert api("GET", "/models")["models"][0]["model"] == "en-fr/t5-small+adapter"


def test_deleting_a_memory_stops_and_deletes_its_job(api, tmp_path, home):
    fill(tmp_path, "acme")
    assert api("POST", "/trainings", {"memories": ["acme"], "steps": 100_000, **EN_FR})["state"] == "running"
    api("DELETE", "/memories", name="acme")
    assert api("GET", "/trainings") == {"trainings": []}
    assert [*(home / "jobs" / "1").iterdir()] == []


def test_what_cannot_be_trained_is_refused_with_its_cause(api, tmp_path):
    fill(tmp_path, "small", tiny.UNITS[:30])
    fill(tmp_path, "spanish", target="es")
    for name, target, cause in (
        ("small", "fr", "about 240 units, or choose more memories"),
        ("spanish", "es", "no model for en-es to start from"),
        ("nowhere", "fr", "nowhere"),
    ):
        answer = api.send("POST", "/trainings", {"memories": [name], "from": "en", "to": target})
        assert cause in answer.json["error"]["message"]
    assert api("GET", "/trainings") == {"trainings": []}
    assert [pair["memories"] for pair in api("GET", "/models")["used"]] == [["spanish"], ["small"]]


def test_a_run_that_fails_leaves_its_cause_and_can_be_resumed(api, home):
    config = JobConfig(memories=["--"], source="en", target="fr", steps=None, started=datetime.now(UTC))
    (folder := home / "jobs" / "1").mkdir(parents=True)
    (folder / "order.json").write_text(config.model_dump_json())
    assert api("GET", "/trainings/1")["state"] == "interrupted"
    api("POST", "/trainings/1/resume")
    assert "'--'" in reached(api, lambda job: job["state"] == "failed")["error"]


def test_a_killed_run_is_interrupted_and_its_curve_goes_back_to_the_checkpoint(tmp_path):
    folder = JobFolder(tmp_path)
    folder.append(Event(step=0, steps=2000))
    for step in range(1, 1001):
        folder.append(Event(step=step, loss=1 / step))
    with folder.log.open("a") as log:
        log.write('\n{"step":1001,"lo')
    status = read_status(folder)
    assert (status.state, status.step, len(status.loss_curve())) == ("interrupted", 1000, 200)
    folder.append(Event(step=3, steps=2000))
    with folder.lock():
        status = read_status(folder)
    assert (status.state, status.loss_curve()) == ("running", [(1, 1), (2, 1 / 2), (3, 1 / 3)])


@pytest.mark.parametrize("route", [*trainings_routes, *models_routes[1:]], ids=lambda r: r.handler.__name__)
def test_only_an_administrator_may(route):
    call = Mock(spec=["access"], access=Access("a translator"))
    others = len(signature(route.handler).parameters) - 1
    with pytest.raises(UserError, match="administrator"):
        route.handler(call, *[None] * others)

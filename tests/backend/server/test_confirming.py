"""What a confirm answers, and where it is refused."""

import pytest

from tm_store.backup import back_up, restore
from tm_store.documents import savings

PAIR = {"from": "en", "to": "fr"}
UNIT = {**PAIR, "memory": "tm", "source": "Open", "target": "Ouvrir"}


@pytest.fixture
def job(api):
    pasted = {**PAIR, "name": "job", "memories": ["tm"], "text": "Open\nShut\nOpen\nOpen"}
    return f"/documents/{api('POST', '/documents/pasted', pasted)['id']}"


def confirm(api, job, at, target, **more):
    version = api("GET", f"{job}/rows")["rows"][at]["version"]
    return api.send(
        "PUT", f"{job}/rows/{at}", {"target": target, "version": version, "confirm": True, **more}
    )


def test_a_confirm_names_the_confirmed_repetitions_that_now_differ(api, job):
    steps = [(0, "Ouvir"), (1, "Fermer"), (2, "Ouvir"), (0, "Ouvrir"), (3, "Ouvrez"), (2, "Ouvrir")]
    assert [confirm(api, job, *step).json["differing"] for step in steps] == [[], [], [], [2], [0, 2], [3]]


def test_a_save_from_before_a_restore_is_a_conflict(api, job, tmp_path):
    assert confirm(api, job, 1, "Fermer", restored=None).json["restored"] is None
    back_up(api.store, tmp_path / "backup.db")
    restore(api.store, tmp_path / "backup.db", replace=True)
    drafts = {"rows": [{"position": 0, "version": 0, "target": "Ouvrir"}], "restored": None}
    assert api.send("PUT", f"{job}/rows", drafts).status_code == 409
    assert confirm(api, job, 0, "Ouvrir", restored=None).status_code == 409
    assert confirm(api, job, 0, "Ouvrir", restored=api("GET", job)["restored"]).status_code == 200
    assert confirm(api, job, 0, "Ouvrez").status_code == 200


def test_no_confirm_makes_a_deleted_memory_again_nor_does_a_new_one_inherit_its_savings(api, job):
    confirm(api, job, 1, "Fermer", offer={"repair": "Fermer", "match": "Ouvrir", "score": 80})
    assert len(savings.slices(api.store.database)) == 1
    api("PUT", "/served", {"memories": ["tm"], "write_to": "tm"})
    api("DELETE", "/memories", name="tm")
    api("PUT", f"{job}/rows/0", {"target": "Ouvrir", "version": 0})
    for refused in (
        confirm(api, job, 0, "Ouvrir"),
        api.send("POST", "/units", UNIT),
        api.client.put("/tmserver/en/fr/unit/Open", json={"source": "Open", "target": "Ouvrir"}),
        api.client.put("/tmserver/en/fr/store/a.tsv", data="en\tfr\nOpen\tOuvrir\n"),
    ):
        assert (refused.status_code // 100, "has been deleted" in refused.text) == (4, True)
    api("PATCH", job, {"name": "renamed"})
    row = api("GET", f"{job}/rows")["rows"][0]
    assert (row["target"], row["state"], api.store.memories()) == ("Ouvrir", "draft", [])
    api("POST", "/memories", {**PAIR, "name": "tm"})
    assert (confirm(api, job, 0, "Ouvrir").status_code, savings.slices(api.store.database)) == (200, [])


def test_a_first_confirm_makes_a_memory_that_is_new_or_has_been_chosen_again(api):
    api("POST", "/units", UNIT)
    api("DELETE", "/memories", name="tm")
    api("PUT", "/served", {"memories": ["tm"], "write_to": "tm"})
    api.client.put("/tmserver/en/fr/unit/Open", json={"source": "Open", "target": "Ouvrez"})
    assert [unit.target.text for unit in api.store.units("tm")] == ["Ouvrez"]

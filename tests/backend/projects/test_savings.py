"""Only what was repaired counts as a saving."""

import pytest

from tests.backend.api import open_api

MATCH = "Ouvrez la vanne rouge."


@pytest.fixture
def api():
    with open_api() as opened:
        yield opened


def paste(api, to="fr"):
    pair = {"from": "en", "to": to}
    api("POST", "/units", {"memory": "m", "source": "Open the red valve.", "target": MATCH, **pair})
    pasted = {"name": "job", "memories": ["m"], "text": "Open the blue valve.", **pair}
    return f"/documents/{api('POST', '/documents/pasted', pasted)['id']}"


def counted_after_a_confirm(api, job, **more):
    (row,) = api("GET", f"{job}/rows")["rows"]
    save = {"target": "Ouvrez la vanne bleue.", "version": row["version"], "confirm": True}
    api("PUT", f"{job}/rows/0", save | more)
    return api("GET", "/savings")["segments"]


@pytest.mark.parametrize(
    ("to", "repair", "origin", "counted"),
    [
        ("fr", "Ouvrez la vanne bleue.", "repaired", 1),
        ("fr", MATCH, "repaired", 0),
        ("fr", f" {MATCH}\n", "typed", 0),
        ("fr", [{"code": "1", "kind": "standalone", "native": "<br>"}, MATCH], "typed", 0),
        ("fr", "", "typed", 0),
        ("fr", "Ouvrez la vanne bleue.", "machine", 0),
        ("eo", "Ouvrez la vanne bleue.", "repaired", 1),
    ],
    ids=["repair", "raw", "spacing", "tag", "blank", "machine", "no model"],
)
def test_an_offer_counts_only_if_a_repair_changed_the_words_of_the_match(api, to, repair, origin, counted):
    offer = {"repair": repair, "match": MATCH, "score": 80}
    assert counted_after_a_confirm(api, paste(api, to), offer=offer, origin=origin) == counted


@pytest.mark.parametrize(("to", "options"), [("eo", {}), ("fr", {"decoder": "copy"})])
def test_a_match_that_pretranslation_copied_does_not_count(api, to, options):
    job = paste(api, to)
    assert api("POST", f"{job}/pretranslate", options)["copied"] == 1
    assert counted_after_a_confirm(api, job) == 0

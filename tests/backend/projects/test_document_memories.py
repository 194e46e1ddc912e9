"""Work on a stored document whose memories are of another pair, or have been deleted."""

import pytest

SOURCES = ("Close the valve.", "Wear gloves!")


def confirm(api, memory, source, to="fr"):
    api("POST", "/units", {"memory": memory, "source": source, "target": "Oui.", "from": "en", "to": to})


def pasted(*memories):
    return {"name": "Job", "from": "en", "to": "fr", "memories": memories, "text": "\n".join(SOURCES)}


def test_a_first_memory_of_another_pair_is_refused_and_stays_as_it_was(api):
    confirm(api, "german", SOURCES[0], to="de")
    before = api("GET", "/memories")
    refused = api.send(
        "POST", "/documents", data=b"Stop.", filename="a.txt", memory="german", from_="en", to="fr"
    )
    assert "no en-fr in german, only en-de" in refused.json["error"]["message"]
    assert (api("GET", "/memories"), api("GET", "/documents")["documents"]) == (before, [])


def test_a_memory_of_the_opposite_pair_serves_in_reverse_and_gains_the_pair_at_the_first_confirm(api):
    unit = {"memory": "m", "source": "Fermez la vanne.", "target": SOURCES[0], "from": "fr", "to": "en"}
    api("POST", "/units", unit)
    before = api("GET", "/memories")
    path = f"/documents/{api('POST', '/documents/pasted', pasted('m'))['id']}"
    analysis, filled = (api("POST", f"{path}/{work}", {}) for work in ("analysis", "pretranslate"))
    assert {band["band"] for band in analysis["bands"] if band["segments"]} == {"100", "new"}
    assert analysis["notes"] == filled["notes"] == ["The memory m answers with its fr-en units, reversed."]
    assert (filled["exact"], api("GET", "/memories")) == (1, before)
    confirm(api, "m", SOURCES[0])
    asked = {"source": SOURCES[0], "memories": ["m"], "from": "en", "to": "fr"}
    found = [(match["target"], match["reversed"]) for match in api("POST", "/matches", asked)["matches"]]
    assert found == [("Oui.", False), ("Fermez la vanne.", True)]
    other = api("POST", "/documents/pasted", pasted("m"))["id"]
    assert api("POST", f"/documents/{other}/pretranslate", {})["exact"] == 1


@pytest.mark.parametrize("namesake", [False, True], ids=["gone", "made again in another pair"])
@pytest.mark.parametrize(("deleted", "kept"), [("a", "b"), ("b", "a")])
def test_work_goes_on_without_a_deleted_memory_and_says_so(api, deleted, kept, namesake):
    for memory, source in zip("ab", SOURCES, strict=True):
        confirm(api, memory, source)
    path = f"/documents/{api('POST', '/documents/pasted', pasted('a', 'b'))['id']}"
    api("DELETE", "/memories", name=deleted)
    if namesake:
        api("POST", "/memories", {"name": deleted, "from": "en", "to": "de"})
    notes = [f"The memory {deleted} has been deleted, and is left out."]
    analysis, filled = (api("POST", f"{path}/{work}", {}) for work in ("analysis", "pretranslate"))
    assert (analysis["memories"], analysis["notes"]) == ([kept], notes)
    assert {band["band"] for band in analysis["bands"] if band["segments"]} == {"100", "new"}
    assert (filled["exact"], filled["unmatched"], filled["notes"]) == (1, 1, notes)
    assert [found["code"] for found in api("POST", f"{path}/check")["findings"]] == ["empty"]


def test_a_quote_with_nothing_to_match_against_says_so(api):
    path = f"/documents/{api('POST', '/documents/pasted', pasted('new'))['id']}"
    for _ in ("empty", "deleted"):
        assert "No memory of this document has any en-fr" in api("POST", f"{path}/analysis", {})["notes"][-1]
        assert api("POST", f"{path}/pretranslate", {})["unmatched"] == 2
        api.send("DELETE", "/memories", name="new")

"""The request shapes of each protocol, as its clients send them."""

import threading

import pytest

from backend.schemas import Suggestion, SuggestionWarning
from backend.server.cat import tmserver
from backend.server.cat.language_codes import read_language
from backend.server.cat.service import Repairs
from tests.backend.server.cat.tools import EN_ES, Tools
from tm_store.db.keys import Keys
from tm_store.text.languages import Pair

CLOSE, CIERRE = "Close the valve.", "Cierre la válvula."
OPUS = {"tokenCode": 0, "input": CLOSE, "srcLangCode": "en", "trgLangCode": "es", "modelTag": ""}


@pytest.mark.parametrize("base", ["/tmserver", "/api/v1", "/api/v1/"])
@pytest.mark.parametrize(
    "ending", ["Close%20the%20valve.?style=gnome", "?source=Close+the+valve.&jsoncallback=f"]
)
def test_tmserver_answers_at_each_base_with_a_quality_that_okapi_can_cast(served, base, ending):
    answer = served.client.get(f"{base}/en_US/es_ES/unit/{ending}")
    assert answer.json[0] == {
        "source": CLOSE,
        "target": CIERRE,
        "quality": 100,
        "rank": 100,
        "origin": "memory",
    }
    assert '"quality":100.0' in answer.text
    languages = served.client.get(f"{base}/languages/").json
    assert languages == {"sourceLanguages": ["en", "es"], "targetLanguages": ["en", "es"]}


def test_every_protocol_answers_in_reverse_and_tmserver_says_so(served):
    (match,) = served.matches(CIERRE, "es/en")
    assert (match["source"], match["origin"]) == (f"[Retouche, reversed] {CIERRE}", "reversed")
    assert (match["target"], match["quality"]) == (CLOSE, 100)
    assert served.opus(CIERRE, "es", "en") == served.apertium(CIERRE, "es|en") == CLOSE
    assert served.libre(CIERRE, source="auto", target="en").json["translatedText"] == CLOSE


def test_tmserver_sorts_and_limits(tools):
    tools.add("Close the main valve.", "Cierre la principal.")
    tools.add("Close the door.", "Cierre la puerta.")
    tools.serve("pumps")
    assert [match["quality"] for match in tools.matches(CLOSE)] == [100, 80, 75]
    assert (
        len(tools.matches(CLOSE, min_similarity="77.5")) == len(tools.matches(CLOSE, max_candidates=2)) == 2
    )
    assert tools.matches("Bananas fly south") == tools.matches("test", "en/de") == []


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("ja/es/unit/a", 404),
        ("en/en/unit/a", 404),
        ("en/es/unit/?min_similarity=50", 404),
        ("en/es/unit/a?min_similarity=nan", 400),
        ("en/es/unit/a%00", 400),
        (f"en/es/unit/{'a' * 10_001}", 400),
    ],
    ids=lambda value: str(value)[:40],
)
def test_tmserver_refuses_in_words_that_weblate_shows(served, path, status):
    answer = served.client.get(f"/tmserver/{path}")
    assert (answer.status_code, type(answer.json["error"])) == (status, str)


def test_any_text_can_be_in_the_path(tools):
    tools.serve("pumps")
    for text in ("/usr/bin", "//a//b/", "one\ntwo\n", "a/../b", ".", "..", "50% a+b?c#d", "unit/é"):
        tools.add(text, f"¡{text}")
        assert tools.matches(text)[0]["target"] == f"¡{text}"


def test_a_text_of_500_characters_finds_its_unit_and_is_never_exact(tools):
    long = " ".join(f"word{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(200))
    tools.add(f"%s {long}", "%s largo")
    tools.add("x" * 500, "equis")
    tools.serve("pumps")
    for sent in (f"[X0X] {long}"[:500], f"[X0X] {long}"[:496] + " [X4"):
        (best,) = tools.matches(sent)
        assert (best["target"], best["quality"], best["origin"]) == ("[X0X] largo", 95, "memory")
    assert tools.matches("x" * 500)[0]["quality"] == 99


def test_lines_are_matched_one_by_one_and_the_result_is_not_called_exact(served):
    sent, target = (
        "Could not open [X15X].\r\n\n  Close the valve.\n",
        f"No se pudo abrir [X15X].\r\n\n  {CIERRE}\n",
    )
    best = served.matches(sent)[0]
    assert (best["target"], best["quality"], best["origin"]) == (target, 99, "joined")
    assert best["source"] == f"[Retouche, line by line] {sent}"
    assert served.apertium(sent) == target


def test_no_match_is_an_empty_string_and_so_is_a_stale_one_in_a_pair_with_no_model(served):
    stale = "Close the main valve.", "Check the oil level every day.", f"{CLOSE}\nClose the window."
    for text in ("Bananas fly south", "", " ", *stale):
        assert served.apertium(text) == served.opus(text) == served.libre(text).json["translatedText"] == ""
    assert served.apertium("Close the Valve.") == CIERRE
    assert served.matches("Close the main valve.")[-1]["target"] == CIERRE


@pytest.mark.parametrize(
    ("kind", "warning", "given"),
    [
        ("repaired", None, "repair"),
        ("repaired", "term", "repair"),
        ("repaired", "unanswered", "afresh"),
        ("repaired", "unsure", "afresh"),
        ("repaired", "numbers", "afresh"),
        ("repaired", "coined", "repair"),
        ("repaired", "no_model", "repair"),
        ("copied", None, "afresh"),
    ],
)
def test_a_model_translates_afresh_where_its_repair_may_be_stale(served, monkeypatch, kind, warning, given):
    def suggestion(_repairs, request, _deadline):
        if request.match is None:
            return Suggestion(target="afresh", kind="scratch", stop="done", spans=[])
        warnings = [SuggestionWarning(code=warning, message="Look.")] if warning else []
        return Suggestion(target="repair", kind=kind, stop="done", spans=[], warnings=warnings)

    monkeypatch.setattr(Repairs, "suggestion", suggestion)
    text = "Open the valve."
    assert served.apertium(text) == served.opus(text) == served.libre(text).json["translatedText"] == given
    scored, doubt = served.matches(text)[0], "[Look.] " * bool(warning and given == "afresh")
    assert (scored["source"], scored["target"]) == (f"[Retouche repair] {doubt}{CLOSE}", "repair")


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        ("Save%20&%20Close", "Save & Close"),
        ("R&D", "R&D"),
        ("a=1&srcLangCode=b", "a=1&srcLangCode=b"),
        ("1%20+%202%20=%203", "1 + 2 = 3"),
        ("Ctrl+S", "Ctrl+S"),
        ("100%25%20of%20%02d,%20%de%20and%20%30s%20%C3%A9", "100% of %02d, %de and %30s é"),
        # As the later build sends them.
        ("Save+%26+Close", "Save & Close"),
        ("Save+all", "Save all"),
        ("C%2b%2b+%c3%a9", "C++ é"),
    ],
)
def test_memoqs_plugin_is_understood_though_it_does_not_encode_its_text(tools, sent, text):
    for source in ("Save", text):
        tools.add(source, f"¡{source}")
    tools.serve("pumps")
    query = f"tokenCode=0&input={sent}&srcLangCode=eng&trgLangCode=spa&modelTag=%22%22"
    assert tools.client.get(f"/MtRestService/TranslateJson?{query}").json["Translation"] == f"¡{text}"


def test_a_request_that_memoq_cut_short_says_why(served):
    assert "at a #" in served.client.get("/MtRestService/TranslateJson?tokenCode=0&input=C").json["Message"]


def test_memoqs_serbian_is_served_in_its_script_and_is_not_croatian(tools):
    for tag in ("hr", "sr-Latn-RS", "sr-RS"):
        tools.add(CLOSE, tag, "balkans", Pair("en", tag))
    tools.serve("balkans")
    served = [tools.opus(CLOSE, "eng", code) for code in ("hrv", "scr", "scc", "cgl", "cgy")]
    assert served == ["hr", *["sr-Latn-RS", "sr-RS"] * 2]


@pytest.mark.parametrize("base", ["/MtRestService", "/MTRestService"])
def test_opus_cat_has_each_call_of_its_plugins(served, base):
    def call(name, method="GET", **options):
        return served.client.open(f"{base}/{name}", method=method, query_string=OPUS, **options)

    for reply in (call("TranslateJson").json, call("TranslatePost", "POST").json):
        assert (reply["translation"], reply["Translation"], reply["AlignmentString"]) == (
            CIERRE,
            CIERRE,
            None,
        )
    assert call("Translate").json == CIERRE
    assert call("ListSupportedLanguagePairs").json == ["en-es", "es-en"]
    assert call("GetLanguagePairModelTags").json == []
    assert call("CheckModelStatus").json == "Retouche serves en-es."
    assert [call("PreOrderBatch", "POST", json=batch).status_code for batch in ([CLOSE], [])] == [200, 400]
    assert "retouche train" in call("Customize", "POST", json={}).json["Message"]


def test_libretranslate_takes_lists_and_forms_and_finds_the_source_language(tools):
    tools.add("Close the main valve.", "Cierre la principal.")
    tools.add(CLOSE, "Cierra la llave.", "older")
    tools.add("Fermez la vanne.", CIERRE, pair=Pair("fr", "es"))
    tools.serve("pumps", "older")
    assert tools.libre([CLOSE, "Fermez la vanne."], source="auto", alternatives=2, api_key="").json == {
        "translatedText": [CIERRE, CIERRE],
        "alternatives": [["Cierra la llave."], []],
        "detectedLanguage": [{"language": code, "confidence": 100} for code in ("en", "fr")],
    }
    form = {"q": "Fermez la vanne.", "source": "fr", "target": "es"}
    assert tools.client.post("/translate", data=form).json == {"translatedText": CIERRE}
    assert tools.client.post("/detect", data=form).json[0] == {"language": "fr", "confidence": 100}
    assert tools.client.get("/languages").json[:2] == [
        {"code": "en", "name": "English", "targets": ["es"]},
        {"code": "es", "name": "Spanish", "targets": ["en", "fr"]},
    ]
    assert tools.libre(["test"], target="de").json == {"translatedText": [""]}


@pytest.mark.parametrize(
    "fields",
    [
        {"target": "de"},
        {"target": "en"},
        {"source": None},
        {"q": 3},
        {"q": [None]},
        {"q": ["a"] * 501},
        {"format": "pdf"},
        {"alternatives": "x"},
        {"q": "\ud800"},
    ],
    ids=lambda fields: ascii(fields)[:30],
)
def test_libretranslate_refuses_with_400(served, fields):
    answer = served.libre(CLOSE, **fields)
    assert (answer.status_code, type(answer.json["error"])) == (400, str)


def test_each_clients_spelling_of_a_language_is_read():
    spellings = {
        "pt-BR": ["pt_br", "por-BR", "pt_BR.UTF-8", "pb"],
        "fr": ["fre", "fra", "FR"],
        "zh-Hant": ["zh_hant", "zt"],
        "sr-Latn": ["sr@latin", "sr_latn"],
        "nb-NO": ["nb_NO", "nor-NO", "nnb-NO"],
        "bs-Cyrl": ["boc"],
        "az-Cyrl": ["azf"],
        "uz-Cyrl": ["uzn", "uzc"],
        "sr-Cyrl": ["scc", "cnr-Cyrl"],
    }
    for tag, codes in spellings.items():
        assert {read_language(code) for code in codes} == {tag}


def test_scripts_are_listed_apart_and_reached_by_tools_with_bare_codes(tools):
    tools.add(CLOSE, "關閉閥門。", "taiwan", Pair("en-US", "zh-TW"))
    tools.add(CLOSE, "关闭阀门。", "china", Pair("en-US", "zh-CN"))
    tools.serve("china", "taiwan")
    listed = ["en", "en_us", "zh_cn", "zh_hans", "zh_hant", "zh_tw"]
    assert tools.client.get("/tmserver/languages/").json == {
        "sourceLanguages": listed,
        "targetLanguages": listed,
    }
    assert [match["target"] for match in tools.matches(CLOSE, "en/zh_hant")] == ["關閉閥門。"]
    assert tools.opus(CLOSE, "eng", "zho-CN") == "关闭阀门。"
    tools.serve("taiwan")
    assert tools.opus(CLOSE, "en", "zh") == tools.apertium(CLOSE, "en_US|zh") == "關閉閥門。"


def refusals(tools, prefix=""):
    """The status and the message that each client would see."""
    client = tools.client
    tm = client.get(f"{prefix}/tmserver/en/es/unit/a")
    apy = client.get(f"{prefix}/translate?q=a&langpair=en|es")
    opus = client.get(f"{prefix}/MtRestService/TranslateJson", query_string=OPUS)
    libre = client.post(f"{prefix}/translate", json={"q": "a", "source": "en", "target": "es"})
    assert apy.status_code == 200
    statuses = tm.status_code, apy.json["responseStatus"], opus.status_code, libre.status_code
    (message,) = {tm.json["error"], apy.json["responseDetails"], opus.json["Message"], libre.json["error"]}
    return statuses, message


def test_until_a_memory_is_chosen_the_answer_and_the_log_say_how(tools, caplog):
    statuses, message = refusals(tools)
    assert statuses == (404, 400, 400, 400)
    assert "retouche cat use --memory" in message
    assert caplog.messages == [message]
    assert tools.matches("test", "en/de") == []


def test_a_missing_key_a_rate_limit_and_a_full_queue_are_told_in_each_clients_shape(home):
    tools = Tools(home, rate_limit=1)
    with tools.store:
        prefix = f"/key/{Keys(tools.store.database).create('anna', {})}"
        statuses, message = refusals(tools)
        assert (statuses, "/key/KEY" in message) == ((401, 401, 401, 403), True)
        tools.client.get(f"{prefix}/languages")
        assert refusals(tools, prefix)[0] == (429, 429, 429, 429)
        tools.workers.queues[0].limit = 0
        statuses, message = refusals(tools, prefix)
        assert (statuses, "Try again" in message) == ((500, 503, 503, 500), True)


def test_raw_matches_are_given_while_the_model_loads_and_while_repairs_are_queued(tools, monkeypatch):
    loaded = threading.Event()
    monkeypatch.setattr(
        tools.models, "get", lambda *_: loaded.wait() and SuggestionWarning(code="no_model", message="")
    )
    monkeypatch.setattr(tmserver, "PATIENCE", 0.1)
    tools.serve("pumps")
    raw = [{"source": CLOSE, "target": CIERRE, "quality": 80, "rank": 80, "origin": "memory"}]
    assert tools.matches("Close the main valve.") == raw
    assert [len(queue) for queue in tools.workers.queues] == [0, 0, 0, 0]
    loaded.set()
    tools.workers.queues[2].limit = 0
    assert tools.matches("Close the main valve.") == raw
    assert (tools.apertium("Close the main valve."), tools.apertium(CLOSE)) == ("", CIERRE)


def test_what_tools_send_back_goes_to_the_chosen_memory(tools):
    tools.serve("pumps", write_to="inbox")
    client, base = tools.client, "/tmserver/en/spa"
    # Sent with curl's default content type, which is a form's.
    form = "application/x-www-form-urlencoded"
    assert client.post(f"{base}/unit/One", data='{"target": "Uno"}', content_type=form).text == ""
    client.put(
        f"{base}/unit/x", json={"source": "<g1>Two</g1> <g2>b</g2>", "target": "<g2>be</g2> <g1>Dos</g1>"}
    )
    units = [{"source": "Three", "target": "Tres", "context": "count"}, {"source": "Skipped", "target": ""}]
    assert client.post(f"{base}/store/po/a.po", json=units).text == "added 1 units from po/a.po"
    catalogue = 'msgid "Four"\nmsgstr "Cuatro"\n'
    assert (
        client.put(f"{base}/store/a.po", data=catalogue, content_type=form).text == "added 1 units from a.po"
    )
    suggestion = {"q": "Five", "s": "Cinco", "source": "en", "target": "es"}
    assert client.post("/suggest", data=suggestion).json == {"success": True}
    assert (
        client.post(f"{base}/store/a.po", json=[*units, {"source": "a\0", "target": "b"}]).status_code == 400
    )
    assert client.put(f"{base}/store/a.tmx", data="<tmx").json["error"].startswith("a.tmx")
    stored = [*tools.store.units("inbox")]
    assert [unit.target.text for unit in stored] == ["Uno", "be Dos", "Tres", "Cuatro", "Cinco"]
    assert (tools.store.pairs("inbox"), stored[2].contexts[0].key) == ([EN_ES], "count")
    tools.serve("inbox")
    assert tools.matches("[X0X]Two[X6X] [X11X]b[X15X]")[0]["target"] == "[X11X]be[X15X] [X0X]Dos[X6X]"

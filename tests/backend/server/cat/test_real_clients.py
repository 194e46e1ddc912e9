"""Weblate's classes, libretranslatepy and the relay, against `retouche start` with the shipped model."""

from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import quote

import pytest
from django.core.exceptions import ValidationError
from libretranslatepy import LibreTranslateAPI
from werkzeug.test import Client

from backend.cli.main import main
from backend.server.cat.relay import Upstream, create_relay
from tests.backend.server.cat.weblate import suggestions, weblate_clients
from tests.processes import (
    RETOUCHE,
    free_port,
    http,
    load_demo,
    open_store,
    running,
    wait_for_model,
    wait_until,
)
from tm_store.db.cat_profiles import CatProfile, save_profile
from tm_store.db.keys import Keys

CLOSE, FERMEZ = "Close the valve.", "Fermez la vanne."
TRADOS = f"/MtRestService/Translate?tokenCode=0&input={CLOSE}&srcLangCode=en&trgLangCode=fr"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = load_demo(tmp_path_factory.mktemp("served"))
    with open_store(home) as store, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        key = Keys(store.database).create(
            "colleague", {(held, "demo"): "write" for held in ("memory", "glossary")}
        )
        save_profile(
            store.database, Keys(store.database).named("colleague").id, CatProfile(("demo",), write_to="demo")
        )
        with running(*RETOUCHE, "start", "--port", "0", "--no-browser", home=home) as process:
            keyed = f"{process.url}/key/{key}"
            wait_for_model(keyed)
            yield SimpleNamespace(url=process.url, key=key, keyed=keyed)


@pytest.fixture(scope="module")
def weblate(tmp_path_factory):
    with weblate_clients(tmp_path_factory.mktemp("weblate")) as classes:
        yield classes


def saved(kind, url, key=""):
    service = kind({"url": url, "key": key})
    service.delete_cache()
    service.validate_settings()
    return service


def confirm(server, source, target):
    unit = {"memory": "demo", "from": "en", "to": "fr", "source": source, "target": target}
    http.post(f"{server.keyed}/api/v1/units", json=unit).raise_for_status()


def repaired(ask, sign):
    """On a busy machine the raw match may come first, so ask until the model has been in time."""
    answers = []
    wait_until(lambda: answers.append(ask()) or sign in str(answers[-1]))
    return answers[-1]


def test_colleagues_on_omegat_and_weblate_get_the_new_wording(server, weblate):
    confirm(
        server,
        "Could not open the file %s.\nTry again later.",
        "Ouverture du fichier %s impossible.\nRéessayez.",
    )
    confirm(server, "Make sure that the tank is empty.", "La cuve doit être vide.")
    omegat = f"/translate?q={quote('Make sure that the tank is empty.')}&markUnknown=no&langpair=en|fr"
    reply = http.get(f"{server.url}{omegat}&key={server.key}").json()
    assert reply["responseData"] == {"translatedText": "La cuve doit être vide."}

    service = saved(weblate.tmserver, f"{server.keyed}/tmserver/")
    exact = suggestions(service, "Could not open the file %s.\nTry again later.")[0]
    assert (exact["text"], exact["quality"]) == ("Ouverture du fichier %s impossible.\nRéessayez.", 100)
    fuzzy = "Could not open the folder %s.\nTry again later."
    repair, raw = repaired(lambda: suggestions(service, fuzzy), "[Retouche repair]")
    assert (repair["text"].count("%s"), repair["text"].count("\n"), "dossier" in repair["text"]) == (
        1,
        1,
        True,
    )
    assert raw["quality"] < repair["quality"] < 100
    assert (raw["source"], raw["text"]) == (exact["source"], exact["text"])


def test_weblate_can_send_any_text_through_the_editors_port(server, weblate):
    service = saved(weblate.tmserver, server.url.replace("//", f"//weblate:{server.key}@") + "/api/v1")
    for text in ("/usr/bin", "//a//b/", ".", "..", "up/../down", "one\ntwo", "100% a+b?#", "語" * 499):
        confirm(server, text, f"«{text}»")
        assert suggestions(service, text)[0]["text"] == f"«{text}»"


@pytest.mark.parametrize(("kind", "quality"), [("apertium", 88), ("libretranslate", 89)])
def test_weblates_other_services_are_saved_and_repair(server, weblate, kind, quality):
    with pytest.raises(ValidationError, match="/key/KEY"):
        saved(getattr(weblate, kind), server.url)
    service = saved(getattr(weblate, kind), server.keyed)
    (offer,) = repaired(
        lambda: suggestions(service, "Press the <b>Start</b> button for five seconds."), "cinq"
    )
    assert offer["quality"] == quality
    assert offer["text"] == "Appuyez sur le bouton <b>Marche</b> pendant cinq secondes."


def test_libretranslatepy(server):
    client = LibreTranslateAPI(server.url, server.key)
    assert client.translate(CLOSE, "en", "fr") == FERMEZ
    assert client.languages()[0] == {"code": "en", "name": "English", "targets": ["fr"]}
    assert client.detect(CLOSE)[0] == {"language": "en", "confidence": 100}
    with pytest.raises(HTTPError, match="400"):
        client.translate(CLOSE, "en", "de")
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(server.url, "wrong").translate(CLOSE, "en", "fr")


def test_a_glossary_and_machine_translation_are_served_once_chosen(server):
    client, choice = LibreTranslateAPI(server.url, server.key), {"memories": ["demo"], "write_to": "demo"}
    assert client.translate("I like apples", "en", "fr") == ""
    term = {"glossary": "demo", "from": "en", "to": "fr", "source": "door", "target": "trappe"}
    http.post(f"{server.keyed}/api/v1/terms", json=term).raise_for_status()
    more = {"glossaries": ["demo"], "machine": True}
    http.put(f"{server.keyed}/api/v1/served", json=choice | more).raise_for_status()
    assert repaired(lambda: client.translate("Close the door.", "en", "fr"), "trappe") == "Fermez la trappe."
    assert "pommes" in repaired(lambda: client.translate("I like apples", "en", "fr"), "pommes")
    http.put(f"{server.keyed}/api/v1/served", json=choice).raise_for_status()


def test_trados_reaches_a_teams_server_through_the_relay(server, tmp_path):
    (file := tmp_path / "key.txt").write_text(f"{server.key}\r\n", "utf-16")
    assert http.get(server.url + TRADOS).status_code == 401
    with running(*RETOUCHE, "relay", server.url, "--port", "0", "--key-file", file, home=tmp_path) as relay:
        assert http.get(relay.url + TRADOS, headers={"Content-Type": "application/json"}).json() == FERMEZ
        tagged = {"input": "Press the  TAGPAIRSTART Start TAGPAIREND  button for five seconds."}
        url = f"{relay.url}/MTRestService/TranslatePost?srcLangCode=eng&trgLangCode=fre"
        reply = repaired(lambda: http.post(url, params=tagged).json()["translation"], "cinq")
        assert reply == "Appuyez sur le bouton TAGPAIRSTART Marche TAGPAIREND pendant cinq secondes."


def test_the_relay_lends_its_key_to_no_web_page_and_to_no_other_route(server):
    relay = Client(create_relay(Upstream(server.url, server.key)))
    assert relay.get(TRADOS).json == FERMEZ
    for name, value in (
        ("Origin", "http://page.example"),
        ("Host", "page.example"),
        ("Sec-Fetch-Site", "cross-site"),
    ):
        assert relay.get(TRADOS, headers={name: value}).status_code == 403
    for path in ("/api/v1/memories", "/api/v1/served", "/key/a/api/v1/me", "/metrics", "/socket.io/", "/"):
        assert "only the calls of CAT tools" in relay.get(path).text
    text = "../../../../api/v1/memories"
    assert relay.put(f"/tmserver/en/fr/unit/{text}", json={"target": "chemin"}).status_code == 200
    assert relay.get(f"/tmserver/en/fr/unit/{text}").json[0]["target"] == "chemin"


def test_the_relay_says_in_the_clients_shape_that_the_server_is_down():
    relay = Client(create_relay(Upstream(f"http://127.0.0.1:{free_port()}", None)))
    assert "cannot reach" in relay.get(TRADOS).json["Message"]
    assert "cannot reach" in relay.get("/translate?q=a&langpair=en|fr").json["responseDetails"]


def test_the_relay_takes_no_key_from_its_command_line_and_does_not_start_with_a_wrong_one(
    server, monkeypatch, capsys
):
    monkeypatch.setenv("RETOUCHE_KEY", "wrong")
    for url in (server.keyed, server.url.replace("//", f"//a:{server.key}@"), server.url, "host:8765"):
        assert main(["relay", url, "--port", "0"]) == 2
    said = capsys.readouterr().err
    assert (said.count("RETOUCHE_KEY"), server.key in said) == (3, False)

"""The plugin, built as documented and loaded by the real OmegaT, against a server with the real model."""

import os
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from plugins.omegat import build
from tests.plugins.omegat import LIGHT_JAVA, started, write_project
from tests.processes import RETOUCHE, free_port, open_store, program, required, running, wait_for_model
from tm_store.db.keys import Keys
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Context

PAIR = Pair.of("en-US", "fr-FR")
VALVE, PUMP = "Close the valve.", "Start the pump."


def run_build(*options):
    command = [sys.executable, build.__file__, *options]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | LIGHT_JAVA)


@pytest.fixture(scope="module")
def omegat_jar():
    program("javac")
    with suppress(build.BuildError):
        return build.find_omegat(None)
    return required(None, "OmegaT")


@pytest.fixture(scope="module")
def configuration(omegat_jar, tmp_path_factory):
    folder = tmp_path_factory.mktemp("omegat")
    built = run_build("--output", folder / "plugins")
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(scope="module")
def server(omegat_jar, tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    with open_store(home) as store:
        store.confirm("reference", PAIR, Segment.of(VALVE), Segment.of("Fermez la vanne."))
        with running(*RETOUCHE, "serve", "--port", "0", home=home) as process:
            wait_for_model(process.url)
            process.store, process.keys = store, Keys(store.database)
            process.key = process.keys.create("anna", {("memory", "reference"): "read"})
            yield process


@pytest.fixture(scope="module")
def process(omegat_jar, configuration):
    with started(omegat_jar, configuration) as running_omegat:
        yield running_omegat


@pytest.fixture
def omegat(process, server):
    process.prefer(
        allow_retouche_translate="true",
        retouche_address=server.url,
        retouche_key=server.key,
        team_Author="Anna",
    )
    yield process
    process.do("close")
    assert process.do("notices") == []
    assert server.key not in process.log.read_text()


@pytest.fixture
def memory(server, tmp_path):
    """An empty memory that the key may write."""
    name = f"client {tmp_path.name} é"
    server.store.create_memory(name, PAIR)
    server.keys.grant("anna", {("memory", name): "write"})
    return name


@pytest.fixture
def project(omegat, tmp_path):
    def open_project(*paragraphs):
        omegat.do("open", write_project(tmp_path / "project", *paragraphs))
        return tmp_path / "project"

    return open_project


def stored(omegat, server, memory):
    omegat.do("unload")  # As on quitting, which sends all that is waiting.
    return [(unit.source.native, unit.target.native) for unit in server.store.units(memory)]


def test_the_jar_is_for_java_8_and_holds_only_the_plugin(configuration):
    with zipfile.ZipFile(configuration / "plugins" / build.JAR) as jar:
        manifest, *classes = jar.namelist()
        assert manifest == "META-INF/MANIFEST.MF"
        assert {(name.rpartition("/")[0], jar.read(name)[7]) for name in classes} == {("retouche/omegat", 52)}


def test_the_build_says_when_omegat_is_not_where_it_was_told(tmp_path):
    built = run_build("--omegat", tmp_path)
    assert built.returncode == 2
    assert built.stderr == f"There is no OmegaT.jar at {tmp_path}.\n"


def test_a_confirmed_segment_is_repaired_for_the_next_with_its_tags(omegat, project, server, memory):
    project(
        "Check the <b>oil level</b> every week.<br/> Done.",
        "Check the <i>oil level</i> every month.<br/> Done.",
    )
    omegat.choose(memory, send_to=memory)
    omegat.translate(1, "Vérifiez le <b0>niveau d’huile</b0> chaque semaine.<br1/> Terminé.")

    text, caption = omegat.pane(2)

    assert text == "Vérifiez le <i0>niveau d’huile</i0> chaque mois.<br1/> Terminé."
    assert caption.endswith("% match, repaired")
    [unit] = server.store.units(memory)
    assert [code.kind for code in unit.target.codes] == ["open", "close", "standalone"]
    assert unit.target.codes == unit.source.codes
    assert unit.author == "Anna"
    assert unit.contexts == (Context("", "Check the oil level every month. Done."),)


def test_any_text_comes_back_as_it_was_confirmed(omegat, project, memory):
    target = 'Un "\\u0041" \\ / \t 😀 <h1> a < b & 中\n\u2028fin.'
    project(VALVE)
    omegat.choose(memory, send_to=memory)
    omegat.translate(1, target)
    # The source has no <h1>, and no 41.
    assert omegat.pane(1) == [target, "Retouche: exact match; warning: codes, numbers, layout"]


def test_a_colleagues_new_wording_shows_at_once(omegat, project, server, memory):
    project(VALVE)
    omegat.choose(memory)
    for wording in ("Fermez la valve.", "Refermez la vanne."):
        server.store.confirm(memory, PAIR, Segment.of(VALVE), Segment.of(wording))
        assert omegat.pane(1)[0] == wording


def test_the_entrys_neighbours_choose_between_exact_matches(omegat, project, server, memory):
    project(VALVE, "Open", PUMP, "Open")
    omegat.choose(memory)
    for target, context in (("Ouvrir", Context(VALVE, PUMP)), ("Ouverte", Context(PUMP, ""))):
        server.store.confirm(memory, PAIR, Segment.of("Open"), Segment.of(target), context=context)
    assert [omegat.pane(number)[0] for number in (2, 4)] == ["Ouvrir", "Ouverte"]


def test_a_copy_of_a_project_neither_searches_nor_writes_its_memories(
    omegat, project, server, memory, tmp_path
):
    original = project(VALVE)
    omegat.choose("reference", send_to=memory)
    omegat.do("close")
    omegat.do("open", shutil.copytree(original, tmp_path / "another client"))
    assert omegat.pane(1)[1].startswith("Retouche: machine translation")
    omegat.translate(1, "Un secret.")
    omegat.do("close")

    omegat.do("open", original)
    assert omegat.pane(1) == ["Fermez la vanne.", "Retouche: exact match"]
    assert stored(omegat, server, memory) == []


def test_nothing_is_sent_until_that_is_turned_on_nor_while_the_plugin_is_off(omegat, project, server, memory):
    project(VALVE, PUMP)
    omegat.choose(memory)
    omegat.translate(1, "Fermez la vanne.")
    omegat.do("activate", 2)
    omegat.choose(memory, send_to=memory)
    omegat.prefer(allow_retouche_translate="false")
    omegat.translate(2, "Démarrez la pompe.")
    assert omegat.pane(1) == []
    omegat.prefer(allow_retouche_translate="true")
    assert stored(omegat, server, memory) == []


def test_only_the_users_own_changes_are_sent(omegat, project, server, memory):
    project(VALVE, "Copied", "Fuzzy", "Automatic", "Empty", "Theirs", PUMP)
    omegat.translate(1, "Fermez la vanne.")
    omegat.do("activate", 2)
    omegat.choose(memory, send_to=memory)
    omegat.do("activate", 1)
    omegat.translate(2, "Copied")
    omegat.prefer(wf_explanatoryText="[fuzzy] ")
    omegat.translate(3, "[fuzzy] Flou")
    omegat.translate(4, "Automatique", automatic=True)
    omegat.translate(5, "")
    omegat.do("activate", 6)
    omegat.prefer(team_Author="A colleague")
    omegat.do("commit", "La leur", "")
    omegat.prefer(team_Author="Anna")
    omegat.translate(7, "Démarrez la pompe.")
    omegat.do("close")
    assert stored(omegat, server, memory) == [(PUMP, "Démarrez la pompe.")]


def test_segments_wait_for_a_server_that_is_down_and_the_user_is_told_once(omegat, project, server, memory):
    project(VALVE, PUMP)
    omegat.choose(memory, send_to=memory)
    omegat.prefer(retouche_address=f"127.0.0.1:{free_port()}")
    omegat.translate(1, "Fermez la vanne.")
    omegat.translate(2, "Démarrez la pompe.")
    assert stored(omegat, server, memory) == []

    omegat.prefer(retouche_address=server.url)
    assert stored(omegat, server, memory) == [(VALVE, "Fermez la vanne."), (PUMP, "Démarrez la pompe.")]
    [dialog] = [notice for notice in omegat.do("notices") if notice.startswith("dialog")]
    assert "Segment 1 was not sent" in dialog


def test_a_refused_segment_is_reported_and_holds_up_no_other(omegat, project, server, memory):
    project(VALVE, PUMP)
    omegat.choose(send_to="reference")
    omegat.translate(1, "Fermez.")
    omegat.do("activate", 2)
    omegat.choose(send_to=memory)
    omegat.translate(2, "Démarrez.")
    assert stored(omegat, server, memory) == [(PUMP, "Démarrez.")]
    [notice] = omegat.do("notices")
    assert notice.startswith("dialog") and "may not write the memory 'reference'" in notice


class NotRetouche(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"<html>It works!</html>")


@pytest.fixture
def other_address():
    with HTTPServer(("127.0.0.1", 0), NotRetouche) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{other.server_port}"


def test_an_error_goes_to_the_status_bar_without_the_key(omegat, project, server, other_address):
    def error(*memories, address=server.url, key=server.key):
        omegat.choose(*memories)
        omegat.prefer(retouche_address=address, retouche_key=key)
        assert omegat.pane(1) == []
        [notice] = omegat.do("notices")
        assert notice.startswith("status") and server.key not in notice
        return notice

    folder = project(VALVE)
    server.keys.grant("anna", {("memory", "gone"): "read"})
    assert "Nothing answers at 127.0.0.1" in error(address=f"http://127.0.0.1:{free_port()}/key/{server.key}")
    assert "should look like" in error(address=f"{server.url}/key/{server.key} x")
    assert "is not Retouche" in error(address=other_address)
    assert "key" in error(key=f"{server.key}x")
    assert "no key has" in error(key=f"{server.key}\nx")
    assert "'gone'" in error("gone")
    assert "may not read" in error("another client")

    (folder / "omegat" / "retouche.json").write_text("{")
    assert omegat.pane(1) == []
    assert "Choose the project's memories again" in omegat.do("notices")[0]

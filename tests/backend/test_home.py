import os
import shutil
import stat
import sys

import pytest

from backend.cli.main import main
from backend.settings import Settings
from tests.tm_store.samples import EN_FR
from tm_store.memory.editing import delete_memory
from tm_store.memory.store import Store
from tm_store.search import section_index
from tm_store.text.segment import Segment

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes, and no ? in a name")


@pytest.fixture(autouse=True)
def _lax_umask(monkeypatch):
    monkeypatch.setattr(section_index, "_CHANGES_WORTH_SAVING", 1)
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_store():
    return Settings.from_environment().open_store()


def fill(store):
    store.confirm("acme", EN_FR, Segment.of("Drain the tank."), Segment.of("Videz le réservoir."))
    store.prepare()


def public(folder):
    return sorted(str(p.relative_to(folder)) for p in (folder, *folder.rglob("*")) if p.stat().st_mode & 0o77)


def publish(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def test_a_new_and_an_existing_data_folder_are_the_owners(tmp_path, monkeypatch):
    home = tmp_path / "data"
    monkeypatch.setenv("RETOUCHE_HOME", str(home))
    with open_store() as store:
        fill(store)
        assert main(["backup", str(home / "all.backup")]) == 0
        assert {"retouche.db-wal", "retouche.db-shm", "section-1.npz"} < {p.name for p in home.rglob("*")}
        assert public(home) == []
        (home / "models").mkdir()
        publish(home)
        open_store().close()
        assert public(home) == []


def test_a_folder_that_holds_other_things_keeps_its_mode_and_theirs(home, tmp_path):
    (home / "notes.backup").write_text("not ours")
    (tmp_path / "team").mkdir()
    (home / "models").symlink_to(tmp_path / "team")
    publish(home)
    with open_store() as store:
        fill(store)
        (home / "jobs").mkdir(exist_ok=True)
        assert public(home) == [".", "models", "notes.backup"]


def test_a_database_elsewhere_is_the_owners_and_its_folder_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("RETOUCHE_DATABASE_URL", f"sqlite:///{tmp_path}/own.db")
    publish(tmp_path)
    with open_store() as store:
        fill(store)
        assert public(tmp_path) == ["."]
        publish(tmp_path)
        open_store().close()
        assert public(tmp_path) == ["."]


def test_a_file_that_is_no_database_keeps_its_mode(tmp_path, monkeypatch):
    (tmp_path / "notes").write_text("not a database " * 99)
    monkeypatch.setenv("RETOUCHE_DATABASE_URL", f"sqlite:///{tmp_path}/notes")
    assert main(["backup", str(tmp_path / "all.backup")]) == 2
    assert "notes" in public(tmp_path)


def test_a_backup_is_private_even_over_a_public_one_and_an_export_is_an_ordinary_file(tmp_path):
    with open_store() as store:
        fill(store)
    (tmp_path / "all.backup").touch()
    assert main(["backup", str(tmp_path / "all.backup")]) == 0
    assert main(["export", "--memory", "acme", "-o", str(tmp_path / "acme.tmx")]) == 0
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert modes == {"all.backup": 0o600, "acme.tmx": 0o644}


@pytest.mark.parametrize(
    "name", ["My%20Data", "a%2Fb", "100%", "what?", "a?mode=ro", "a#b", "me:x@work", "é +"]
)
def test_the_database_is_in_the_data_folder_whatever_its_name(tmp_path, monkeypatch, name):
    monkeypatch.setenv("RETOUCHE_HOME", str(tmp_path / name))
    with open_store() as store:
        fill(store)
    backup = str(tmp_path / name / "all.backup")
    assert main(["backup", backup]) == main(["restore", backup, "--replace"]) == 0
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (tmp_path / name / "retouche.db").is_file()


@pytest.mark.parametrize(("name", "stray"), [("My%20Data", "My Data/retouche.db"), ("what?next", "what")])
def test_a_database_that_went_astray_is_recovered_once(tmp_path, monkeypatch, caplog, name, stray):
    home = tmp_path / name
    home.mkdir()
    monkeypatch.setenv("RETOUCHE_HOME", str(home))
    with Store(f"sqlite:///{home}/retouche.db") as earlier:  # Still open, so its writes are in the log.
        fill(earlier)
        with open_store() as store:
            assert delete_memory(store, "acme") == 1
        assert str(tmp_path / stray) in caplog.text
        with open_store() as store:
            assert store.memories() == []
        shutil.rmtree(home)
        with open_store() as store:
            assert store.memories() == []
        assert len(earlier.memories()) == 1


def test_deleting_a_memory_removes_the_repairs_that_evaluations_kept(home):
    (home / "translations").mkdir()
    (home / "translations" / "repairs-1.jsonl").write_text('["key", "Videz le réservoir.", 1]')
    with open_store() as store:
        fill(store)
        delete_memory(store, "acme")
    assert [*(home / "translations").iterdir()] == []

"""Importing torch takes seconds, so a command that needs no model must not."""

import json
import subprocess
import sys

from tests.backend.projects.samples import XLIFF

PAIR = "--from en --to fr"
#: In an order in which each succeeds.
WITHOUT_A_MODEL = [
    f"import tm.tsv --memory tm {PAIR}",
    "imports",
    "export --memory tm -o tm.tmx",
    "memories",
    "units --memory tm",
    "unit show 1",
    "unit edit 1 --target Ouvert",
    "unit delete 1",
    "unit restore 1",
    "history --memory tm",
    f"match --memory tm {PAIR}",
    "concordance Open --memory tm",
    f"glossary import tm.tsv --glossary terms {PAIR}",
    "glossary undo --glossary terms",
    f"glossary add valve vanne --glossary terms {PAIR}",
    "glossary list",
    "glossary export --glossary terms -o terms.tsv",
    "glossary remove valve --glossary terms",
    "glossary delete --glossary terms",
    f"translate --memory tm {PAIR}",  # Its input has an exact match.
    "watch Opened --memory tm --decoder copy",
    "pretranslate job.xlf --memory tm --decoder copy -o out.xlf",
    "analyze job.xlf --memory tm",
    "check job.xlf",
    "documents add job.xlf --memory tm",
    "documents list",
    "documents export 1 -o back.xlf",
    "documents remove 1",
    "evaluate --source lines.txt --reference lines.txt --output lines.txt",
    "models",
    f"models reset {PAIR}",
    "cat use --memory tm",
    "cat clear",
    "key create anna",
    "key grant anna --read tm",
    "key list",
    "key revoke anna",
    "key clear",
    "backup -o backup.zip",
    f"import more.tsv --memory tm {PAIR}",
    "undo --memory tm",
    "delete-memory --memory tm --yes",
    "restore backup.zip --replace",
]

SCRIPT = """
import io, json, sys
from backend.cli.main import main

for command in json.loads(sys.argv[1]):
    sys.stdin = io.TextIOWrapper(io.BytesIO(b"Open\\n"))
    assert main(command.split()) == command.startswith("check"), command  # It has findings.
    assert "torch" not in sys.modules, command

# `start`, `relay` and `serve` never end, so their modules are imported, and the server is asked once.
import backend.server.cat.relay, backend.server.listener
from tests.backend.api import open_api

with open_api() as api:
    asked = {"source": "Open", "from": "en", "to": "fr", "memories": ["tm"]}
    assert api("POST", "/suggest", asked)["kind"] == "exact"
assert "torch" not in sys.modules, "serve"
"""


REPAIR = """
import sys
from backend.cli.main import main

assert main("import tm.tsv --memory tm".split()) == 0
assert main("translate --memory tm --from en --to fr".split()) == 0
print("torch" in sys.modules)
"""


def test_a_model_that_has_been_prepared_repairs_and_translates_without_torch(tmp_path, monkeypatch):
    (tmp_path / "tm.tsv").write_text("en\tfr\nClose the valve.\tFermez la vanne.\n")
    monkeypatch.setenv("RETOUCHE_DEVICE", "cpu")
    asked = "Open the valve.\nThe minister resigned yesterday.\n"
    for _ in range(2):  # The first may have to prepare it.
        script = [sys.executable, "-c", REPAIR]
        ended = subprocess.run(script, cwd=tmp_path, input=asked, capture_output=True, encoding="utf-8")
    *_, repair, translation, has_torch = ended.stdout.splitlines()
    assert (repair, "ministre" in translation, has_torch) == ("Ouvrez la vanne.", True, "False")


def test_no_command_that_needs_no_model_imports_torch(tmp_path, monkeypatch, pytestconfig):
    (tmp_path / "tm.tsv").write_text("en\tfr\nOpen\tOuvrir\n")
    (tmp_path / "more.tsv").write_text("en\tfr\nClose\tFermer\n")
    (tmp_path / "lines.txt").write_text("Open the red valve.\n")
    (tmp_path / "job.xlf").write_text(XLIFF)
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    script = [sys.executable, "-c", SCRIPT, json.dumps(WITHOUT_A_MODEL)]
    ended = subprocess.run(script, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert ended.returncode == 0, ended.stderr

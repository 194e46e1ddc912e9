"""What the server says names no flag or command, since a page has none."""

import ast
import re
from pathlib import Path

from backend.cli.main import main
from backend.server.faults import reworded

ROOT = Path(__file__).parents[3]
COMMAND_LINE = re.compile(r"`|(?<![\w<!-])--[a-z]|\bretouche [a-z]")
#: What only a terminal, a CAT tool or a programmer is told.
NOT_ON_PAGES = (
    *("backend/cli/", "backend/server/cat/", "backend/evaluation/shift/", "backend/server/faults.py"),
    *(f"backend/server/{name}.py" for name in ("listener", "openapi")),
    *(f"backend/evaluation/{name}.py" for name in ("cache", "comet", "corpus")),
    *("backend/training/progress.py", "tm_store/backup.py", "tm_store/db/keys.py"),
    "tm_store/text/variables.py",  # a pattern
)
#: Each is for a request that no page makes.
NOT_ASKED_BY_PAGES = (
    "name an --output",
    "Give the file's name as `filename`",
    "An `edit` event of Retouche",
    "a system needs `heads`",
    "holds x. Give --from and --to.",
    "--weight cannot be used",
)


def sentences(node):
    """The strings under `node`, with x for each of their fields. Docstrings and patterns are left out."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.keyword(arg="description"):
            pass
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"))):
            pass
        case ast.Constant(value=str(words)):
            yield words
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from sentences(child)


def test_no_message_that_can_reach_a_page_names_a_flag_or_a_command():
    """To mend a failure, add the page's wording to backend/server/faults.py."""
    found = [
        (name, words)
        for package in ("backend", "tm_store", "nat_core")
        for path in (ROOT / package).rglob("*.py")
        if not (name := path.relative_to(ROOT).as_posix()).startswith(NOT_ON_PAGES)
        for words in sentences(ast.parse(path.read_bytes()))
        if " " in words and COMMAND_LINE.search(words) and not any(one in words for one in NOT_ASKED_BY_PAGES)
    ]
    assert len(found) > 10
    assert [(name, words) for name, words in found if COMMAND_LINE.search(reworded(words))] == []


def test_the_command_line_names_its_flag_and_the_server_does_not(api, capsys, tmp_path):
    (file := tmp_path / "a.txt").write_text("Stop.")
    assert main(["analyse", str(file), "--memory", "m"]) == 2
    assert "(--from and --to)" in capsys.readouterr().err
    refused = api.send("POST", "/documents", data=b"Stop.", filename="a.txt", memory="m").json["error"]
    assert refused["message"] == "a.txt does not name its languages. Give the source and the target language."


def test_a_suggestions_warning_points_to_the_page(api):
    asked = {"source": "Yes.", "from": "en", "to": "es"}
    api.send("POST", "/units", asked | {"target": "Sí.", "memory": "m"})
    (warning,) = api.send("POST", "/suggest", asked | {"source": "Stop it", "memories": ["m"]}).json[
        "warnings"
    ]
    assert warning["message"].endswith("from the memory alone. See the Models page to add one.")

"""The commands that several cases give."""

import json
from pathlib import Path

from backend.cli.main import main
from tm_store.formats.base import OpenOptions
from tm_store.formats.xliff import XLIFF

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


def checked(path, capsys, *flags):
    """What `retouche check` finds, as segment numbers and codes."""
    capsys.readouterr()
    status = main(["check", str(path), "--json", *flags])
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert status == bool(findings)
    return [(finding["segment"], finding["code"]) for finding in findings]


def pretranslated(folder, out):
    """The targets that `retouche pretranslate` gives a folder's todo.xlf, from its mem.csv."""
    assert main(["import", str(folder / "mem.csv"), "--memory", "m"]) == 0
    assert main(["pretranslate", str(folder / "todo.xlf"), "--memory", "m", "-o", str(out)]) == 0
    return [row.target.text for row in XLIFF.read_document(out, OpenOptions()).rows]


def reported(capsys, *arguments):
    """What a command prints with `--json`."""
    capsys.readouterr()
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def quoted(path, capsys):
    """The segments in each band that has any, from the mem.csv beside a file."""
    assert main(["import", str(path.with_name("mem.csv")), "--memory", "m"]) == 0
    bands = reported(capsys, "analyze", path, "--memory", "m")["bands"]
    return {band["band"]: band["segments"] for band in bands if band["segments"]}

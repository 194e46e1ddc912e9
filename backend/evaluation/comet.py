"""COMET, through its own command: it needs older NumPy and protobuf than Retouche can be installed with."""

import json
import os
import shutil
import subprocess

from backend.errors import UserError
from backend.evaluation.testset import Output, TestSet
from nat_core.evaluation.metrics import (
    Statistics,
    ratio,
)
from tm_store.files import scratch_folder

_MODEL = "Unbabel/wmt22-comet-da"


def find_comet() -> str:
    if program := shutil.which("comet-score"):
        return program
    raise UserError(
        "no_comet",
        "COMET is not installed: there is no comet-score on the PATH. Give it an environment of its own "
        "with `pipx install unbabel-comet`.",
    )


def measure_comet(test_set: TestSet, output: Output) -> Statistics:
    model = os.environ.get("RETOUCHE_COMET_MODEL") or _MODEL
    sides = {
        "sources": [case.source for case in test_set.cases],
        "references": [case.reference for case in test_set.cases],
        "translations": output.texts,
    }
    with scratch_folder() as folder:
        result = folder / "scores.json"
        command = [find_comet(), "--model", model, "--quiet", "--only_system", "--to_json", str(result)]
        for side, texts in sides.items():
            path = folder / f"{side}.txt"
            path.write_text("".join(f"{' '.join(text.split())}\n" for text in texts), encoding="utf-8")
            command += [f"--{side}", str(path)]
        ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        try:
            (rows,) = json.loads(result.read_bytes()).values()
            scores = [(float(row["COMET"]), 1) for row, _ in zip(rows, output.texts, strict=True)]
        except (OSError, ValueError, KeyError, TypeError) as error:
            said = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise UserError("comet_failed", f"comet-score gave no scores with {model}. {said}") from error
    return ratio(scores, signature=f"model:{model}")

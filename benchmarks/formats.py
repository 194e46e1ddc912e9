"""CPU time and peak memory of storing, pre-translating and exporting a file of each format. Needs Linux.

    python -m benchmarks.formats ../shared/corpus/en-fr

Each step is a command, so it includes Python's start. Every segment has an exact match.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.million import read_columns
from tests.tm_store.formats.office import test_pptx, word
from tests.tm_store.workbooks import workbook

SIZES = (1000, 10_000)
_ON_A_SLIDE = 10


def _slides(path: Path, texts: Sequence[str]) -> object:
    shapes = [test_pptx.shape(escape(text)) for text in texts]
    return test_pptx.save(
        path, *("".join(shapes[at : at + _ON_A_SLIDE]) for at in range(0, len(shapes), _ON_A_SLIDE))
    )


WRITERS: dict[str, Callable[[Path, Sequence[str]], object]] = {
    "docx": lambda path, texts: word.save_document(path, "".join(word.paragraph(escape(t)) for t in texts)),
    "pptx": _slides,
    "xlsx": lambda path, texts: path.write_bytes(workbook([[text] for text in texts])),
    "html": lambda path, texts: path.write_text("".join(f"<p>{escape(t)}</p>\n" for t in texts), "utf-8"),
    "json": lambda path, texts: path.write_text(json.dumps(dict(enumerate(texts))), "utf-8"),
    "srt": lambda path, texts: path.write_text(
        "".join(f"{at}\n00:00:01,000 --> 00:00:02,000\n{t}\n\n" for at, t in enumerate(texts, 1)), "utf-8"
    ),
}


def cost(home: Path, line: str) -> str:
    command = [sys.executable, "-m", "backend", *line.split()]
    settings = os.environ | {"RETOUCHE_HOME": str(home), "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(
        command, cwd=home, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"retouche {line} failed.")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss * 1024 / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as million.py takes it")
    corpus = parser.parse_args().corpus
    plain = (row[1:] for row in read_columns(corpus, "memory") if row[1].replace(" ", "").isalpha())
    units = [*dict(unit for unit in plain if len(unit[0]) > 15).items()]
    pair = "--from {} --to {}".format(*corpus.resolve().name.split("-"))
    print("| Format | Segments | Store | Pre-translate and write |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        home = Path(folder)
        for side, name in enumerate(("source.txt", "target.txt")):
            for size in SIZES:
                (home / f"{size}{name}").write_text("\n\n".join(u[side] for u in units[:size]), "utf-8")
        (home / "units.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in units), "utf-8")
        cost(home, f"import units.tsv --memory tm --quoting none {pair}")
        for kind, write in WRITERS.items():
            for size in SIZES:
                write(home / f"a.{kind}", [source for source, _ in units[:size]])
                stored = cost(home, f"documents add a.{kind} --memory tm {pair}")
                filled = cost(home, f"pretranslate a.{kind} --memory tm --decoder copy {pair} -o b.{kind}")
                print(f"| {kind.upper()} | {min(size, len(units)):,} | {stored} | {filled} |", flush=True)
        for size in SIZES:
            aligned = cost(home, f"align {size}source.txt {size}target.txt --memory {size} {pair}")
            print(f"Aligning {size:,} sentences: {aligned}", flush=True)


if __name__ == "__main__":
    main()

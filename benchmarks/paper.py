"""Trains every system of the TM-LevT paper on a corpus folder, and scores them for its Tables 1 to 5.

    python benchmarks/paper.py ../shared/corpus/en-fr runs --examples 12000

All start from one backbone, and see the same examples in the same batches. After a kill, the same command
goes on where it stopped. The corpus folder is named after its pair, and holds DOMAIN.memory.tsv and
DOMAIN.dev.tsv. The work folder gets a model folder for each system, tables.html and tables.json.
"""

import argparse
import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from backend.cli.main import main as run_retouche
from backend.evaluation.corpus import pair_of
from backend.models.catalogue import T5_SMALL, portable
from backend.settings import Settings
from nat_core.files import write_json
from nat_core.model.config import CONFIG, read_config, write_config
from nat_core.training.recipe import SYSTEMS
from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair

TEACHER = "teacher"
PAPERS = [name for name in SYSTEMS if name not in ("retouche", TEACHER)]
SAME_TRAINING = {"levt-from-match": "levt"}  # It differs only in how it decodes.


def retouche(*arguments: object) -> None:
    if status := run_retouche([*map(str, arguments)]):
        raise SystemExit(status)


def hold_settings(path: Path, settings: dict[str, object]) -> None:
    """Systems that were trained differently must not meet in one table."""
    if path.is_file() and (earlier := json.loads(path.read_bytes())) != settings:
        raise SystemExit(f"{path.parent} was begun with {earlier}. Repeat those, or name another folder.")
    write_json(path, settings)


def import_memories(files: list[Path], pair: Pair) -> list[str]:
    names = [path.name.removesuffix(".memory.tsv") for path in files]
    with Settings.from_environment().open_store() as store:
        imported = {memory.name for memory in store.memories() if memory.units}
        for name, path in zip(names, files, strict=True):
            if name not in imported:
                import_files(store, [path], name, pair)
    return names


def train(name: str, work: Path, common: list[str]) -> None:
    folder = work / name
    if (folder / CONFIG).is_file():
        return
    print(f"== {name}", file=sys.stderr)
    if name in SAME_TRAINING:
        trained = work / SAME_TRAINING[name]
        shutil.copytree(
            trained, folder, ignore=shutil.ignore_patterns(CONFIG, "scores.json"), dirs_exist_ok=True
        )
        write_config(folder, replace(read_config(trained), system=SYSTEMS[name].system, calibration={}))
    else:
        teacher = ["--teacher", work / TEACHER] if SYSTEMS[name].distilled else []
        retouche("train", "--preset", name, "--output", folder, "--data", work / "data", *teacher, *common)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--examples", type=int, default=12_000, help="that each system sees")
    parser.add_argument("--batch-tokens", type=int, default=1400)
    parser.add_argument("--backbone", default=T5_SMALL)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--sample", type=int, help="score only this many segments of each band of each domain"
    )
    args = parser.parse_args()
    corpus, work = args.corpus.resolve(), args.work.resolve()
    if not (files := sorted(corpus.glob("*.memory.tsv"))):
        parser.error(f"{corpus} has no DOMAIN.memory.tsv")
    if args.examples < 1:
        parser.error("--examples must be at least 1")
    pair = pair_of(corpus)
    settings = {"examples": args.examples, "backbone": portable(args.backbone), "seed": args.seed}
    settings["batch-tokens"] = args.batch_tokens
    hold_settings(work / "settings.json", settings | {"corpus": str(corpus)})

    # The user's own memories and models are left alone.
    os.environ["RETOUCHE_HOME"] = str(work / "home")
    os.environ.pop("RETOUCHE_DATABASE_URL", None)
    common = [f"--{name}={value}" for name, value in settings.items()]
    common += [f"--from={pair.source}", f"--to={pair.target}"]
    common += [f"--memory={name}" for name in import_memories(files, pair)]
    for name in (TEACHER, *PAPERS):
        train(name, work, common)
    scoring = [
        "--corpus",
        corpus,
        "--paper",
        "--metric",
        "bleu",
        "--system",
        *(work / name for name in PAPERS),
    ]
    scoring += ["--report", work / "tables.html", "--report", work / "tables.json"]
    retouche("evaluate", *scoring, *(["--sample", args.sample] if args.sample else []))


if __name__ == "__main__":
    main()

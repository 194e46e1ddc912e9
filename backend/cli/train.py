"""`retouche train`: its options, the refusals that need no torch, and its summary."""

from __future__ import annotations

import argparse
import json
import math
import os
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from backend.training.config import TrainingConfig
    from backend.training.job_folder import JobLog
    from tm_store.text.languages import Pair

_LONG_RECIPE = ("examples", "accumulate", "precision", "warm_up", "dropout")
_RECIPE = ("steps", "batch_tokens", "learning_rate", "scratch_share", "seed", *_LONG_RECIPE)
_SIZES = ("vocabulary_size", "width", "layers")
_SAMPLE = ("units_per_memory", "held_out_per_memory", "share", "weight")
_OTHERS = ("preset", "teacher", "full", "from_scratch", "data", "back_translated", "average", "tensorboard")


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "teach the model from your memories; it is used only if it does better on held-out units"
    parser = commands.add_parser("train", help=summary, description=summary)
    parser.add_argument(
        "--memory", required=True, action="append", help="a memory to learn from; may be repeated"
    )
    parser.add_argument("--from", dest="source", metavar="LANGUAGE", required=True)
    parser.add_argument("--to", dest="target", metavar="LANGUAGE", required=True)
    parser.add_argument(
        "--steps", type=_number(int, 1), help="default: about two passes, 2,500 steps at most"
    )
    parser.add_argument(
        "--output", type=Path, metavar="FOLDER", help="write the model here and do not install it"
    )
    parser.add_argument("--backbone", help="a T5 or Marian model, by hub name or folder")
    parser.add_argument("--fresh", action="store_true", help="start a new adapter instead of the one in use")
    parser.add_argument(
        "--restart", action="store_true", help="discard an unfinished run instead of resuming it"
    )
    parser.add_argument("--gate", action="store_true", help="fit the copy gate instead of an adapter")
    parser.add_argument(
        "--no-source-diff", action="store_true", help="hide the match's source, as in the paper"
    )
    parser.add_argument("--batch-tokens", type=_number(int, 1), help="in each process (default: 700)")
    parser.add_argument(
        "--learning-rate", type=_number(float, 0, 1), help="default: 0.002, or 0.0006 to continue"
    )
    parser.add_argument(
        "--scratch-share", type=_number(float, 0, 0.99), help="examples with no match (default: 0.12)"
    )
    parser.add_argument(
        "--validate-every", type=_number(int, 1), metavar="STEPS", help="default: 500, or a tenth of a job"
    )
    parser.add_argument(
        "--units-per-memory",
        type=_number(int, 1),
        metavar="N",
        help="learn from at most this many units of each memory, evenly spread; all still serve as matches",
    )
    parser.add_argument(
        "--held-out-per-memory",
        type=_number(int, 1),
        metavar="N",
        help="score at most this many held-out units of each memory (default: 300)",
    )
    parser.add_argument(
        "--weight",
        action="append",
        default=[],
        type=_weight,
        metavar="MEMORY=FACTOR",
        help="see this memory's units so many times as often, such as law=2; may be repeated",
    )
    parser.add_argument("--seed", type=_number(int, 0, 2**32), help="default: 1")
    parser.add_argument(
        "--job",
        type=Path,
        metavar="FOLDER",
        help="keep the log, the checkpoint and the model here, and judge but do not install it",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    _add_research_arguments(parser)
    parser.set_defaults(run=run)


def _add_research_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the TM-LevT paper (docs/researchers/presets.md)").add_argument
    add(
        "--preset",
        action="append",
        default=[],
        metavar="NAME",
        help="a system, such as tm-levt, levt or ar; or `paper`, for its sizes and schedule; or one of each",
    )
    add("--teacher", type=Path, metavar="FOLDER", help="the model that kd and kd-tm learn from")
    add("--examples", type=_number(int, 1), metavar="N", help="see exactly this many, instead of --steps")
    add = parser.add_argument_group("long runs").add_argument
    add("--full", action="store_true", help="train every weight of the backbone instead of an adapter")
    add("--from-scratch", action="store_true", help="train a new model with a new vocabulary, for any pair")
    add("--vocabulary-size", type=_number(int, 50, 1_000_000), metavar="N", help="default: 32000")
    add("--width", type=_number(int, 64, 8192), metavar="N", help="a multiple of 64 (default: 512)")
    add("--layers", type=_number(int, 1, 100), metavar="N", help="on each side (default: 6)")
    add("--data", type=Path, metavar="FOLDER", help="prepare the examples here, or read those that are here")
    add(
        "--back-translated",
        action="append",
        default=[],
        metavar="MEMORY",
        help="also learn from this memory, whose sources a machine wrote; may be repeated",
    )
    add("--accumulate", type=_number(int, 1), metavar="N", help="batches that each process takes for a step")
    add("--precision", choices=("auto", "float32", "bfloat16", "int8"), help="default: the fastest here")
    add("--warm-up", type=_number(int, 1), metavar="STEPS", help="default: 30, or 4000 from scratch")
    add("--dropout", type=_number(float, 0, 0.9), help="default: 0, or 0.1 from scratch")
    add(
        "--average", type=_number(int, 2), metavar="N", help="try the mean of the last N validations' weights"
    )
    add(
        "--share",
        action="append",
        default=[],
        type=_share,
        metavar="NAME=SHARE",
        help="one of the recipe's shares, such as twin=0.2 (docs/researchers/recipe.md); may be repeated",
    )
    add("--tensorboard", type=Path, metavar="FOLDER", help="log the curves here")


def _number(kind: Callable[[str], float], lowest: float, highest: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not lowest <= (value := kind(text)) <= highest:
            limits = f"at least {lowest}" if highest == math.inf else f"from {lowest} to {highest}"
            raise argparse.ArgumentTypeError(f"must be {limits}")
        return value

    return number


def _weight(text: str) -> tuple[str, float]:
    memory, _, factor = text.rpartition("=")
    if not memory:
        raise argparse.ArgumentTypeError("must be MEMORY=FACTOR")
    return memory, _number(float, 0.01, 100)(factor)


def _share(text: str) -> tuple[str, float]:
    from nat_core.training.recipe import SHARES

    name, _, value = text.partition("=")
    if name not in SHARES or not value:
        raise argparse.ArgumentTypeError(f"must be NAME=SHARE, where NAME is one of {', '.join(SHARES)}")
    return SHARES[name], _number(float, 0, 1)(value)


def run(args: argparse.Namespace) -> int:
    from backend.training.job_folder import open_job

    if args.job and (args.output or args.gate or "WORLD_SIZE" in os.environ):
        raise UserError("bad_request", "--job cannot be used with --output, --gate or torchrun.")
    # Before Python 3.13, argparse makes an empty list of `--memory=--`.
    args.memory = ["--" if name == [] else name for name in args.memory]
    _check(args)
    with open_job(args.job) if args.job else nullcontext() as job:
        return _train(args, job)


def _check(args: argparse.Namespace) -> None:
    """Refuses what would be ignored or would fail late, before torch has to load."""
    from nat_core.training.recipe import PAPER, SYSTEMS

    for name in args.preset:
        if name not in (*SYSTEMS, PAPER):
            raise UserError(
                "bad_request", f"There is no preset {name!r}; use {', '.join([*SYSTEMS, PAPER])}."
            )
    systems = {*args.preset} - {PAPER}
    scratch = args.from_scratch or PAPER in args.preset
    distils = any(SYSTEMS[name].distilled for name in systems)
    given = [name for name in (*_OTHERS, *_LONG_RECIPE, *_SIZES, *_SAMPLE) if getattr(args, name)]
    faults = {
        f"--gate cannot be used with --{''.join(given[:1]).replace('_', '-')}.": args.gate and given,
        "--preset takes one system, with or without `paper`.": len(systems) > 1,
        "--preset needs an --output folder.": args.preset and not args.output,
        "This preset needs a --teacher, such as a model of the preset `teacher`.": distils
        and not args.teacher,
        "--teacher is for the presets kd and kd-tm.": args.teacher and not distils,
        "Give --steps or --examples, not both.": args.steps and args.examples,
        "A model that is trained from scratch has no --backbone.": scratch and args.backbone,
        "--vocabulary-size, --width and --layers are for --from-scratch.": not scratch
        and {*given} & {*_SIZES},
        "--width must be a multiple of 64.": (args.width or 0) % 64,
        "--from-scratch needs --steps or --examples.": args.from_scratch
        and not (args.steps or args.examples or PAPER in args.preset),
        "--weight must name a --memory.": dict(args.weight).keys() - {*args.memory},
        "A memory cannot be both a --memory and --back-translated.": {*args.memory} & {*args.back_translated},
    }
    for message, found in faults.items():
        if found:
            raise UserError("bad_request", message)
    if args.teacher:
        _check_teacher(args)


def _check_teacher(args: argparse.Namespace) -> None:
    from nat_core.model.config import read_config
    from tm_store.text.languages import Pair

    config, pair = read_config(args.teacher), Pair.of(args.source, args.target).base
    if Pair(config.source, config.target) != pair:
        raise UserError("bad_model", f"The teacher translates {config.source}-{config.target}, not {pair}.")


def _config(args: argparse.Namespace, pair: Pair, job: JobLog | None) -> TrainingConfig:
    from backend.training.config import TrainingConfig
    from nat_core.model.backbone.blank import Sizes
    from nat_core.training.recipe import PAPER, SYSTEMS

    paper = PAPER in args.preset
    system = next((name for name in args.preset if name != PAPER), "tm-levt" if paper else "")
    sizes = Sizes(**{name: getattr(args, name) for name in _SIZES if getattr(args, name)})
    return TrainingConfig(
        args.memory,
        pair,
        {name: getattr(args, name) for name in _RECIPE if getattr(args, name) is not None}
        | dict(args.share)
        | {"weights": dict(args.weight)},
        backbone=args.backbone,
        fresh=args.fresh,
        source_diff=not args.no_source_diff,
        output=args.output,
        restart=args.restart,
        validate_every=args.validate_every,
        units_per_memory=args.units_per_memory,
        held_out_per_memory=args.held_out_per_memory,
        job=job,
        preset=SYSTEMS.get(system),
        paper_settings=paper,
        full=args.full,
        sizes=sizes if paper or args.from_scratch else None,
        teacher=args.teacher,
        back_translated=args.back_translated,
        data=args.data,
        average=args.average or 0,
        tensorboard=args.tensorboard,
    )


def _train(args: argparse.Namespace, job: JobLog | None) -> int:
    from tm_store.text.languages import Pair

    pair, settings = Pair.of(args.source, args.target), Settings.from_environment()
    if args.gate and not args.output:
        raise UserError("bad_request", "--gate needs an --output folder.")
    with settings.open_store() as store:
        for memory in () if args.data else (*args.memory, *args.back_translated):
            store.pairs(memory, pair)  # Refuses an unknown memory before torch has to load.

        from backend.models.catalogue import T5_SMALL
        from backend.models.loading import configured_device
        from backend.training.gate import train_gate
        from backend.training.run import TrainingRun
        from nat_core.training.processes import Processes

        with Processes(configured_device()) as processes:
            if args.gate:
                backbone, seed = args.backbone or T5_SMALL, args.seed or 1
                report = train_gate(store, args.memory, pair, backbone, args.output, seed, processes)
            else:
                report = TrainingRun(_config(args, pair, job), settings, store, processes).run()
    if processes.leads:
        print(json.dumps(report, ensure_ascii=False) if args.json else _summary(report, job is None))
    return 0


def _summary(report: dict[str, Any], may_install: bool) -> str:
    from backend.training.job_folder import main_scores

    lines = []
    if averaging := report.get("averaging"):
        outcome = "is better, and is kept" if averaging["kept"] == "mean" else "is no better than the last"
        lines.append(f"The mean of {len(averaging['steps'])} validations' weights {outcome}.")
    if scores := main_scores(report):
        rows = [("the raw match", scores["copy_bleu"], scores["copy_chrf"])]
        if rival := report.get("rival"):
            rows.append((rival["name"], rival["bleu"], rival["chrf"]))
        lines.append(f"On {scores['segments']} held-out units:")
        for name, bleu, chrf in dict.fromkeys([*rows, ("the new model", scores["bleu"], scores["chrf"])]):
            lines.append(f"  BLEU {bleu:5.1f}  chrF {chrf:5.1f}  {name}")
    if report["installed"]:
        lines.append(f"The new model is better, and is now in use: {report['folder']}")
        lines.append(f"It serves only requests that name {' and '.join(report['serves'])}.")
    elif "rival" in report and may_install:
        lines.append(f"The new model is not better, so nothing has changed. It is kept in {report['folder']}")
    else:
        lines.append(f"The model is in {report['folder']}")
    return "\n".join(lines)

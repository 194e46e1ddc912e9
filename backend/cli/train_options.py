"""The options of `retouche train` for the paper's systems and for long runs."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from backend.errors import UserError

RECIPE = ("examples", "accumulate", "precision", "warm_up", "dropout")
_SIZES = ("vocabulary_size", "width", "layers")
_OTHERS = ("preset", "teacher", "full", "from_scratch", "data", "back_translated", "average", "tensorboard")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the TM-LevT paper (docs/presets.md)").add_argument
    add(
        "--preset",
        action="append",
        default=[],
        metavar="NAME",
        help="a system, such as tm-levt, levt or ar; or `paper`, for its sizes and schedule; or one of each",
    )
    add("--teacher", type=Path, metavar="FOLDER", help="the model that kd and kd-tm learn from")
    add("--examples", type=number(int, 1), metavar="N", help="see exactly this many, instead of --steps")
    add = parser.add_argument_group("long runs").add_argument
    add("--full", action="store_true", help="train every weight of the backbone instead of an adapter")
    add("--from-scratch", action="store_true", help="train a new model with a new vocabulary, for any pair")
    add("--vocabulary-size", type=number(int, 50, 1_000_000), metavar="N", help="default: 32000")
    add("--width", type=number(int, 64, 8192), metavar="N", help="a multiple of 64 (default: 512)")
    add("--layers", type=number(int, 1, 100), metavar="N", help="on each side (default: 6)")
    add("--data", type=Path, metavar="FOLDER", help="prepare the examples here, or read those that are here")
    add(
        "--back-translated",
        action="append",
        default=[],
        metavar="MEMORY",
        help="also learn from this memory, whose sources a machine wrote; may be repeated",
    )
    add("--accumulate", type=number(int, 1), metavar="N", help="batches that each process takes for a step")
    add("--precision", choices=("auto", "float32", "bfloat16", "int8"), help="default: the fastest here")
    add("--warm-up", type=number(int, 1), metavar="STEPS", help="default: 30, or 4000 from scratch")
    add("--dropout", type=number(float, 0, 0.9), help="default: 0, or 0.1 from scratch")
    add("--average", type=number(int, 2), metavar="N", help="try the mean of the last N validations' weights")
    add("--tensorboard", type=Path, metavar="FOLDER", help="log the curves here")


def check(args: argparse.Namespace) -> None:
    """Refuses what would be ignored or would fail late, before torch has to load."""
    from nat_core.training.presets import PAPER, SYSTEMS

    for name in args.preset:
        if name not in (*SYSTEMS, PAPER):
            raise UserError(
                "bad_request", f"There is no preset {name!r}; use {', '.join([*SYSTEMS, PAPER])}."
            )
    systems = {*args.preset} - {PAPER}
    scratch = args.from_scratch or PAPER in args.preset
    distils = any(SYSTEMS[name].distilled for name in systems)
    given = [name for name in (*_OTHERS, *RECIPE, *_SIZES) if getattr(args, name)]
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
        "A memory cannot be both a --memory and --back-translated.": {*args.memory} & {*args.back_translated},
    }
    for message, found in faults.items():
        if found:
            raise UserError("bad_request", message)
    if args.teacher:
        _check_teacher(args)


def ordered(args: argparse.Namespace) -> dict[str, Any]:
    """As fields of an `Order`."""
    from nat_core.backbone.blank import Sizes
    from nat_core.training.presets import PAPER, SYSTEMS

    paper = PAPER in args.preset
    system = next((name for name in args.preset if name != PAPER), "tm-levt" if paper else "")
    sizes = Sizes(**{name: getattr(args, name) for name in _SIZES if getattr(args, name)})
    return {
        "preset": SYSTEMS.get(system),
        "paper_settings": paper,
        "sizes": sizes if paper or args.from_scratch else None,
        "average": args.average or 0,
        **{
            name: getattr(args, name)
            for name in ("full", "teacher", "back_translated", "data", "tensorboard")
        },
    }


def _check_teacher(args: argparse.Namespace) -> None:
    from nat_core.folder import read_config
    from tm_store import Pair

    config, pair = read_config(args.teacher), Pair.of(args.source, args.target).base
    if Pair(config.source, config.target) != pair:
        raise UserError("bad_model", f"The teacher translates {config.source}-{config.target}, not {pair}.")


def number(kind: Callable[[str], float], lowest: float, highest: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not lowest <= (value := kind(text)) <= highest:
            limits = f"at least {lowest}" if highest == math.inf else f"from {lowest} to {highest}"
            raise argparse.ArgumentTypeError(f"must be {limits}")
        return value

    return number

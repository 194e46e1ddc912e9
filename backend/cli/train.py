"""`retouche train`."""

from __future__ import annotations

import argparse
import json
import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from backend.cli import train_options
from backend.cli.train_options import number
from backend.errors import UserError
from backend.settings import Settings

if TYPE_CHECKING:
    from backend.learning.job_log import JobLog

_RECIPE = ("steps", "batch_tokens", "learning_rate", "scratch_share", "seed", *train_options.RECIPE)


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "teach the model from your memories; it is used only if it does better on held-out units"
    parser = commands.add_parser("train", help=summary, description=summary)
    parser.add_argument(
        "--memory", required=True, action="append", help="a memory to learn from; may be repeated"
    )
    parser.add_argument("--from", dest="source", metavar="LANGUAGE", required=True)
    parser.add_argument("--to", dest="target", metavar="LANGUAGE", required=True)
    parser.add_argument("--steps", type=number(int, 1), help="default: about two passes, 2,500 steps at most")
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
    parser.add_argument("--batch-tokens", type=number(int, 1), help="in each process (default: 700)")
    parser.add_argument(
        "--learning-rate", type=number(float, 0, 1), help="default: 0.002, or 0.0006 to continue"
    )
    parser.add_argument(
        "--scratch-share", type=number(float, 0, 0.99), help="examples with no match (default: 0.12)"
    )
    parser.add_argument(
        "--validate-every", type=number(int, 1), metavar="STEPS", help="default: 500, or a tenth of a job"
    )
    parser.add_argument("--seed", type=number(int, 0, 2**32), help="default: 1")
    parser.add_argument(
        "--job",
        type=Path,
        metavar="FOLDER",
        help="keep the log, the checkpoint and the model here, and judge but do not install it",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    train_options.add_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from backend.learning.job_log import open_job

    if args.job and (args.output or args.gate or "WORLD_SIZE" in os.environ):
        raise UserError("bad_request", "--job cannot be used with --output, --gate or torchrun.")
    # Before Python 3.13, argparse makes an empty list of `--memory=--`.
    args.memory = ["--" if name == [] else name for name in args.memory]
    train_options.check(args)
    with open_job(args.job) if args.job else nullcontext() as job:
        return _train(args, job)


def _train(args: argparse.Namespace, job: JobLog | None) -> int:
    from tm_store import Pair

    pair, settings = Pair.of(args.source, args.target), Settings.from_environment()
    if args.gate and not args.output:
        raise UserError("bad_request", "--gate needs an --output folder.")
    with settings.open_store() as store:
        for memory in () if args.data else (*args.memory, *args.back_translated):
            store.pairs(memory, pair)  # Refuses an unknown memory before torch has to load.

        from backend.catalogue import T5_SMALL
        from backend.learning.adapter import AdapterRun
        from backend.learning.corpus import Corpus
        from backend.learning.gate import train_gate
        from backend.learning.order import Order
        from backend.models import configured_device
        from nat_core.training.processes import Processes

        with Processes(configured_device()) as processes:
            corpus = Corpus(store, args.memory, pair, processes, job.count if job else None)
            if args.gate:
                report = train_gate(
                    corpus, pair, args.backbone or T5_SMALL, args.output, args.seed or 1, processes
                )
            else:
                order = Order(
                    args.memory,
                    pair,
                    {name: getattr(args, name) for name in _RECIPE if getattr(args, name) is not None},
                    backbone=args.backbone,
                    fresh=args.fresh,
                    source_diff=not args.no_source_diff,
                    output=args.output,
                    restart=args.restart,
                    validate_every=args.validate_every,
                    job=job,
                    **train_options.ordered(args),
                )
                report = AdapterRun(order, settings, corpus, processes).run()
    if processes.leads:
        print(json.dumps(report, ensure_ascii=False) if args.json else _summary(report, job is None))
    return 0


def _summary(report: dict[str, Any], may_install: bool) -> str:
    from backend.learning.job_folder import main_scores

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

"""Measures how many examples a second the trainer gets through, over a fixed, seeded run of steps.

    OMP_NUM_THREADS=1 python benchmarks/training.py ../shared/corpus/en-fr

It trains a new adapter with the default recipe, on an even sample of each DOMAIN.memory.tsv, and saves
nothing. The time includes making the batches, but neither the look-ups nor the first steps.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import torch

from backend.models.catalogue import T5_SMALL, task
from backend.models.loading import configured_device
from backend.settings import Settings
from backend.training.data import Corpus, Preparation
from backend.training.progress import Display
from nat_core.loading import load_model
from nat_core.model.config import ModelConfig
from nat_core.model.encoding import Formatter
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.sampler import Curriculum
from nat_core.training.trainer import Trainer
from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair

UNTIMED_STEPS = 2


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="named after its pair, such as en-fr")
    parser.add_argument("--steps", type=int, default=20, help="that are timed")
    parser.add_argument("--units", type=int, default=300, help="sampled from each memory")
    parser.add_argument("--batch-tokens", type=int, default=Recipe.batch_tokens)
    parser.add_argument("--backbone", default=T5_SMALL)
    parser.add_argument("--precision", default="auto", choices=("auto", "float32", "bfloat16", "int8"))
    args = parser.parse_args()
    if not (files := sorted(args.corpus.glob("*.memory.tsv"))):
        parser.error(f"{args.corpus} has no DOMAIN.memory.tsv")
    if min(args.steps, args.units, args.batch_tokens) < 1:
        parser.error("--steps, --units and --batch-tokens must be at least 1")
    pair, processes = Pair.of(*args.corpus.resolve().name.split("-")), Processes(configured_device())
    config = ModelConfig(pair.source, pair.target, args.backbone, task(pair, args.backbone))
    recipe = Recipe(
        steps=UNTIMED_STEPS + args.steps, batch_tokens=args.batch_tokens, precision=args.precision
    )
    torch.manual_seed(recipe.seed)
    model = load_model(config, None, processes.device)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        settings = Settings(Path(home), f"sqlite:///{Path(home) / 'corpus.db'}")
        with settings.open_store() as store:
            memories = [path.name.split(".")[0] for path in files]
            for memory, path in zip(memories, files, strict=True):
                import_files(store, [path], memory, pair)
            corpus = Corpus(store, memories, pair, most=args.units)
            preparation = Preparation(corpus, Path(home) / "data", processes, Display(False))
            dataset, _ = preparation.datasets(model.vocabulary)
        sampler = Curriculum(dataset, Formatter(model.vocabulary, config.task), recipe, pair.target)
    steps = Trainer(model, sampler, recipe, processes).steps()
    first = [next(steps) for _ in range(UNTIMED_STEPS)][-1]
    began, began_cpu = time.monotonic(), time.process_time()
    *_, last = steps
    seconds, cpu_seconds = time.monotonic() - began, time.process_time() - began_cpu
    seen = last.examples - first.examples
    report = {
        "device": str(processes.device),
        "threads": torch.get_num_threads(),
        "steps": args.steps,
        "examples": seen,
        "seconds": round(seconds, 1),
        "examples_per_second": round(seen / seconds, 2),
        "examples_per_cpu_second": round(seen / cpu_seconds, 2),
        "last_losses": {name: round(loss, 3) for name, loss in last.losses.items()},
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()

"""Times repairs against CTranslate2, in turns, through a real server and websocket. Prints Markdown tables.

    python -m benchmarks.speed ../shared/corpus/en-fr [--segments 700] [--device cuda]

Each dev segment is looked up in its domain's memory. The machine should be otherwise idle. Needs Linux.
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from sacrebleu import corpus_bleu

from backend.client import Job
from backend.models.loading import Models
from backend.projects.job import Job as BatchJob
from backend.projects.pretranslation import Pretranslation
from backend.repair.service import Suggester
from backend.schemas import PretranslationOptions
from backend.settings import Settings
from benchmarks.peer import Peer
from benchmarks.quality import Row, read_rows
from benchmarks.translator import Translator
from tests.processes import RETOUCHE, open_store, running
from tm_store.documents.document import as_opened
from tm_store.formats.base import Row as DocumentRow
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment

PEER, FIRST, PARALLEL, DEFAULT, TYPED = "Peer", "First edit", "`parallel`", "Default", "After a typed word"
PAUSE = 0.03  # for the threads of the engine that has just run to stop spinning
PEER_BATCH = 32
WARM_UP = Segment.of("The file is not in the list.")


@dataclass
class Timings:
    """Of one segment."""

    row: Row
    seconds: dict[str, float] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


def time_segments(rows: Sequence[Row], peer: Peer, translator: Translator) -> list[Timings]:
    timings = [Timings(row) for row in rows]

    def ask(timing: Timings, name: str, **options: str) -> float:
        time.sleep(PAUSE)
        request = timing.row.request
        events = translator.timed(request.source.text, memories=request.memories, **options)
        timing.seconds[name], done = events[-1]
        timing.texts[name] = done["target"]
        return next(seconds for seconds, event in events if event["type"] != "start")

    for at, timing in enumerate(timings):
        time.sleep(PAUSE)
        began = time.perf_counter()
        (timing.texts[PEER],) = peer.translate([timing.row.request.source.text])
        timing.seconds[PEER] = time.perf_counter() - began
        timing.seconds[FIRST] = ask(timing, DEFAULT)
        ask(timing, TYPED, prefix=re.split(r"(?<=\s)", timing.row.reference)[0])
        # Half a list away, so that its encoding is not one that the server still holds.
        ask(timings[at - len(timings) // 2], PARALLEL, decoder="parallel")
    return timings


def print_latencies(groups: dict[str, list[Timings]]) -> None:
    names = (PEER, FIRST, PARALLEL, DEFAULT, TYPED)
    print("| Median / p95, ms (ratio) |", " | ".join(f"{name} ({len(g)})" for name, g in groups.items()), "|")
    print("|---|" + "--:|" * len(groups))
    for name in names:
        cells = []
        for group in groups.values():
            own, peer = (1000 * np.percentile([t.seconds[n] for t in group], [50, 95]) for n in (name, PEER))
            ratios = "" if name == PEER else " ({:.2f} / {:.2f})".format(*own / peer)
            cells.append("{:.0f} / {:.0f}".format(*own) + ratios)
        print(f"| {name} |", " | ".join(cells), "|")
    for name in (PEER, PARALLEL, DEFAULT):
        scores = (
            corpus_bleu([t.texts[name] for t in g], [[t.row.reference for t in g]]) for g in groups.values()
        )
        print(f"| BLEU, {name} |", " | ".join(f"{score.score:.1f}" for score in scores), "|")


def pretranslate(store: Store, suggester: Suggester, rows: Sequence[Row]) -> None:
    """A document for each domain, as `retouche pretranslate` fills it."""
    documents = defaultdict(list)
    for row in rows:
        documents[row.request.memories].append(row.request)
    for memories, requests in documents.items():
        opened = as_opened([DocumentRow(str(at), request.source) for at, request in enumerate(requests)])
        job = BatchJob(opened, "text", requests[0].pair, memories)
        work = Pretranslation(store, suggester, job, PretranslationOptions(min=0, machine=True))
        if sum(map(len, work.batches(lambda done, total: None))) != len(requests):
            raise SystemExit("Pre-translation left a segment out.")


def print_throughput(home: Path, rows: Sequence[Row], peer: Peer, threads: int) -> None:
    def rate(work: Callable[[], object]) -> str:
        began = time.perf_counter()
        work()
        return f"{len(rows) / (time.perf_counter() - began):.1f}"

    sources = [row.request.source.text for row in rows]
    print(f"\n| {len(rows)} close segments in batches | Segments a second |\n|---|--:|")
    with open_store(home) as store:
        suggester = Suggester(store, Models(Settings(home, "")))
        pretranslate(store, suggester, [*{row.request.memories: row for row in rows}.values()])
        print(f"| Peer, one batch at a time | {rate(lambda: peer.translate(sources, PEER_BATCH))} |")
        print(f"| Pre-translation | {rate(lambda: pretranslate(store, suggester, rows))} |")
    peer.share_threads(threads)
    print(f"| Peer, a batch on each thread | {rate(lambda: peer.translate(sources, PEER_BATCH))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as quality.py takes it")
    parser.add_argument("--segments", type=int, default=700, help="close ones, 100 at least")
    parser.add_argument("--fair", type=int, default=700, help="fair ones: none, or 100 at least")
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
    args = parser.parse_args()
    os.environ["RETOUCHE_DEVICE"] = args.device
    pair, threads = Pair.of(*args.corpus.resolve().name.split("-")), torch.get_num_threads()
    with tempfile.TemporaryDirectory() as folder:
        home, rows = Path(folder), []
        with open_store(home) as store:
            for path in sorted(args.corpus.glob("*.dev.tsv")):
                domain = path.name.split(".")[0]
                import_files(store, [path.with_name(f"{domain}.memory.tsv")], domain, pair)
                store.lexicon([domain], pair, patient=True)
                rows += read_rows(path, domain, pair)
        random.Random(0).shuffle(rows)
        close, fair = ([row for row in rows if row.band == band] for band in ("close", "fair"))
        # A source that is not timed has the server load the model, and each memory's index and lexicon.
        warm_up = {
            row.request.memories: replace(row, request=replace(row.request, source=WARM_UP)) for row in rows
        }
        peer = Peer(pair, home / "peer", args.device, threads)
        serve = (*RETOUCHE, "serve", "--port", "0", "--stop-with-stdin")
        with running(*serve, home=home, RETOUCHE_DATABASE_URL="") as server:
            translator = Translator(server.url, None, Job(pair.source, pair.target, ["benchmark"]))
            time_segments([*warm_up.values()], peer, translator)
            groups = {"Close": time_segments(close[: args.segments], peer, translator)}
            groups |= {"Fair": time_segments(fair[: args.fair], peer, translator)} if args.fair else {}
            status = Path(f"/proc/{server.pid}/status").read_text(encoding="ascii")
        by_length = sorted(groups["Close"], key=lambda timing: -len(timing.row.request.source.text))
        print(f"{args.device}, {threads} threads\n")
        print_latencies(groups | {"Longest tenth of close": by_length[: len(by_length) // 10]})
        now, peak = (
            int(re.findall(rf"{name}:\s+(\d+)", status)[0]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM")
        )
        print(f"\nThe backend holds {now:.0f} MB, and held {peak:.0f} MB at most.")
        print_throughput(home, close[: args.segments], peer, threads)


if __name__ == "__main__":
    main()

"""Translators at a human pace against a server that it starts on loopback. Prints a Markdown table.

    python -m benchmarks.load ../shared/corpus/en-fr [--translators 50] [--seconds 300]

The corpus's memories are one reference memory, which all may read. Each translator has a key, a socket and a
memory of their own, and dev segments that nobody else has. Exits 1 on an error, a crossed stream or memory
that is not flat. Needs Linux.
"""

import argparse
import random
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from backend.client import Job
from benchmarks.million import read_columns
from benchmarks.translator import REFERENCE, Tally, Translator
from tests.processes import RETOUCHE, http, open_store, running
from tm_store.db.keys import Keys
from tm_store.memory.importing import import_files
from tm_store.text.languages import Pair

IDLE_LOOKUPS, IDLE_REPAIRS = 300, 30
#: How far resident memory may grow from the second quarter of the run to the last, and still be flat.
FLAT = 0.03


def prepare(home: Path, corpus: Path, pair: Pair, names: Sequence[str]) -> tuple[list[str], int]:
    """The key of each name, and the size of the reference memory."""
    with open_store(home) as store:
        import_files(store, sorted(corpus.glob("*.memory.tsv")), REFERENCE, pair)
        rights = [{("memory", name): "write", ("memory", REFERENCE): "read"} for name in names]
        return [*map(Keys(store.database).create, names, rights)], store.memories()[0].units


def gauges(url: str, key: str) -> dict[str, float]:
    text = http.get(f"{url}/metrics", headers={"Authorization": f"Bearer {key}"}).text
    return {each.name: each.value for kind in text_string_to_metric_families(text) for each in kind.samples}


def idle(translator: Translator, segments: Sequence[tuple[str, str]]) -> Tally:
    """One request at a time, after a repair that waits for the model and the index."""
    if not translator.repair(segments[0][0], Tally())[0].get("model"):
        raise SystemExit("The server loaded no model.")
    tally = Tally()
    for source, _ in segments[:IDLE_LOOKUPS]:
        time.sleep(0.02)
        translator.look_up(source, tally)
    for source, _ in segments[:IDLE_REPAIRS]:
        translator.repair(source, tally)
    return tally


def spread(seconds: Sequence[float]) -> str:
    if not seconds:
        return "–"
    return "{:.0f} / {:.0f} ({})".format(*1000 * np.percentile(seconds, [50, 95]), len(seconds))


def report(alone: Tally, loaded: Tally, samples: Sequence[dict[str, float]], seconds: float) -> bool:
    """Whether the run passed."""
    megabytes = [sample["process_resident_memory_bytes"] / 1e6 for sample in samples]
    quarters = [statistics.median(quarter) for quarter in np.array_split(megabytes[1:], 4)]
    growth = quarters[3] / quarters[1] - 1
    cpu = samples[-1]["process_cpu_seconds_total"] - samples[0]["process_cpu_seconds_total"]
    rows = [
        ("Sockets connected, at the fewest", 1, int(min(each["retouche_connections"] for each in samples))),
        ("Errors", len(alone.errors), len(loaded.errors)),
        ("Crossed or broken streams", len(alone.crossed), len(loaded.crossed)),
        *(
            (f"{name}, p50 / p95, ms (count)", spread(alone.seconds[name]), spread(loaded.seconds[name]))
            for name in ("Look-up", "First event of a stream", "Repair by the model", "Confirm")
        ),
        ("Resident memory by quarter, MB", f"{megabytes[0]:.0f}", " / ".join(f"{q:.0f}" for q in quarters)),
        ("Growth from the second quarter to the last", "–", f"{growth:+.1%}"),
        ("Server's CPU, cores", "–", f"{cpu / seconds:.2f}"),
    ]
    print("| | Idle | Under load |\n|---|--:|--:|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|")
    faults = Counter(alone.errors + alone.crossed + loaded.errors + loaded.crossed)
    for fault, count in faults.most_common():
        print(f"{count} × {fault}")
    return not faults and growth <= FLAT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as million.py takes it")
    parser.add_argument("--translators", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument(
        "--pace", type=float, nargs=2, default=[20, 30], help="least and most seconds between two segments"
    )
    args = parser.parse_args()
    pair = Pair.of(*args.corpus.resolve().name.split("-"))
    segments = [*{source: target for _, source, target in read_columns(args.corpus, "dev")}.items()]
    random.Random(0).shuffle(segments)
    names = [f"translator-{number}" for number in range(args.translators)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(names)) as threads:
        keys, units = prepare(Path(folder), args.corpus, pair, names)
        serve = (*RETOUCHE, "serve", "--port", "0", "--stop-with-stdin")
        with running(*serve, home=Path(folder), RETOUCHE_DATABASE_URL="") as server:
            translators = []
            for name, key in zip(names, keys, strict=True):
                job = Job(pair.source, pair.target, [name, REFERENCE])
                translators.append(Translator(server.url, key, job))
                if len(translators) == 1:
                    alone = idle(translators[0], segments)
            loaded, stop, samples = Tally(), threading.Event(), [gauges(server.url, keys[0])]
            working = [
                threads.submit(each.work, segments[at :: len(names)], args.pace, loaded, stop)
                for at, each in enumerate(translators)
            ]
            try:
                for _ in range(args.seconds):
                    time.sleep(1)
                    samples.append(gauges(server.url, keys[0]))
            finally:
                stop.set()
            for work in working:
                work.result()
    pace = "{:g}-{:g}".format(*args.pace)
    print(f"{len(names)} translators, a segment each every {pace} s for {args.seconds} s, {units:,} units\n")
    return 0 if report(alone, loaded, samples, args.seconds) else 1


if __name__ == "__main__":
    raise SystemExit(main())

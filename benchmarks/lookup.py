"""Times look-ups against a full rapidfuzz scan, checks that they agree, and prints a Markdown table.

    python benchmarks/lookup.py ../shared/corpus/en-fr

The queries are the corpus's dev sources. A look-up is `Store.nearest`, from text to scored units read from
SQLite. The scan is given its tokens ready, one character each, the commonest in Latin-1. Needs Linux.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from tempfile import gettempdir
from typing import TypeVar

import numpy as np
import requests
from million import read_columns, write_tmx
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract
from sqlalchemy import select

from backend.settings import Settings
from tm_store.db import schema
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.tokens import normalised_words
from tm_store.text.unit import Match

MEMORY, TOP, LEAST = "million", 3, 0.4
PHRASES = ("file", "100%", "l'état", "no such phrase", "阀门", "клапан")

Figures = dict[str, str]
T = TypeVar("T")


def open_store(home: Path) -> Store:
    return Settings(home, f"sqlite:///{home / 'retouche.db'}").open_store()


def megabytes(process: int | str = "self", field: str = "VmHWM") -> str:
    """Resident memory: the peak by default."""
    kilobytes = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]
    return f"{int(kilobytes) * 1024 / 1e6:.0f}"


def timed(clock: Callable[[], float], step: Callable[..., T], *arguments: object) -> tuple[T, float]:
    start = clock()
    return step(*arguments), clock() - start


def fill(home: Path, corpus: Path, units: int) -> None:
    path = home.with_name(f"{units}.tmx")
    with open_store(home) as store:
        if not store.memories():
            if not path.exists():
                write_tmx(corpus, units, path)
            import_files(store, [path], MEMORY, None)


def start(home: Path, name: str, clock: Callable[[], float]) -> Figures:
    with open_store(home) as store:
        _, seconds = timed(clock, store.prepare)
    return {f"{name}, s": f"{seconds:.2f}", f"{name}: peak memory of the process, MB": megabytes()}


class Scan:
    def __init__(self, store: Store) -> None:
        units = schema.units.c
        with store.database.reading() as connection:
            rows = connection.execute(select(units.id, units.source).order_by(units.revision.desc())).all()
        tokens = [[*map(sys.intern, normalised_words(source))] for _, source in rows]
        commonest = Counter(chain.from_iterable(tokens)).most_common()
        self._characters = {token: chr(rank) for rank, (token, _) in enumerate(commonest, 1)}
        self._rows, self._spellings = rows, [self.spell(each) for each in tokens]

    def spell(self, tokens: Sequence[str]) -> str:
        return "".join([self._characters.get(token, "\0") for token in tokens])

    def top(self, spelling: str) -> list[tuple[int, float]]:
        """Ids and similarities, newest first among ties. The cut-off allows for rapidfuzz's rounding."""
        scorer = Levenshtein.normalized_similarity
        found = extract(spelling, self._spellings, scorer=scorer, limit=TOP, score_cutoff=LEAST - 1e-6)
        return [(self._rows[at].id, round(similarity, 6)) for _, similarity, at in found]


def agree(scanned: Sequence[tuple[int, float]], matches: Sequence[Match]) -> bool:
    """Whether the matches are the scan's. Variants come first, and the scan cannot tell those."""
    variants = {match.unit.id for match in matches if match.variant}
    rest = [(match.unit.id, round(match.similarity, 6)) for match in matches if not match.variant]
    return rest == [hit for hit in scanned if hit[0] not in variants][: TOP - len(variants)]


def compare(home: Path, pair: Pair, queries: Sequence[str], clock: Callable[[], float]) -> Figures:
    with open_store(home) as store:
        scan = Scan(store)
        store.nearest(Segment.of("first"), [MEMORY], pair, TOP, LEAST)
        scanned = [timed(clock, scan.top, scan.spell(normalised_words(query))) for query in queries]
        found = [timed(clock, store.nearest, Segment.of(q), [MEMORY], pair, TOP, LEAST) for q in queries]
        searches = [timed(clock, store.concordance, phrase, [MEMORY])[1] for phrase in PHRASES]
    same = sum(agree(expected, matches) for (expected, _), (matches, _) in zip(scanned, found, strict=True))
    slow, fast = (np.percentile([1000 * seconds for _, seconds in run], [50, 95]) for run in (scanned, found))
    return {
        "Queries whose top 3, after any variants, are exactly the scan's": f"{same} of {len(queries)}",
        "Scan, median / p95, ms": "{:.1f} / {:.1f}".format(*slow),
        "Look-up, median / p95, ms": "{:.2f} / {:.2f}".format(*fast),
        "Times faster, median / p95": "{:.0f} / {:.0f}".format(*slow / fast),
        "Concordance on both sides, fastest / slowest, s": f"{min(searches):.3f} / {max(searches):.2f}",
    }


def serve(home: Path, pair: Pair, queries: Sequence[str]) -> Figures:
    """The real server: every query as a look-up, and some as repairs by the model."""
    command = [sys.executable, "-m", "backend", "serve", "--port", "0", "--stop-with-stdin"]
    environment = os.environ | {"RETOUCHE_HOME": str(home), "RETOUCHE_DATABASE_URL": ""}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        address = server.stdout.readline().decode().strip()

        def post(route: str, source: str) -> dict[str, object]:
            asked = {"source": source, "memories": [MEMORY], "from": pair.source, "to": pair.target}
            answer = requests.post(f"{address}/api/v1/{route}", json=asked)
            answer.raise_for_status()
            return answer.json()

        repairs = [post("suggest", query) for query in queries[:20]]
        if not any(repair["model"] for repair in repairs):
            raise SystemExit("The server loaded no model, so its memory cannot be measured beside one.")
        for query in queries:
            post("matches", query)
        now, peak = megabytes(server.pid, "VmRSS"), megabytes(server.pid)
        return {"Memory of `retouche serve` with the model, at the end / peak, MB": f"{now} / {peak}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as million.py takes it")
    parser.add_argument("--units", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument(
        "--cache", type=Path, default=Path(gettempdir(), "million-data"), help="keeps the data"
    )
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy")
    args = parser.parse_args()
    pair = Pair.of(*args.corpus.resolve().name.split("-"))
    queries = random.Random(0).sample([row[1] for row in read_columns(args.corpus, "dev")], args.queries)
    clock = time.process_time if args.cpu else time.perf_counter
    columns = []
    for units in args.units:
        home = args.cache / f"{units}-home"
        # Each step has a process of its own, which gives its peak memory.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart:
            apart.submit(fill, home, args.corpus, units).result()
            for saved_index in home.glob("*/*.npz"):
                saved_index.unlink()
            figures = apart.submit(start, home, "Building the index", clock).result()
            figures |= apart.submit(start, home, "Loading it after a restart", clock).result()
            figures |= apart.submit(compare, home, pair, queries, clock).result()
        saved = sum(path.stat().st_size for path in home.glob("*/*.npz"))
        columns.append(figures | {"Saved index, MB": f"{saved / 1e6:.0f}"} | serve(home, pair, queries))
    print("| Units |", " | ".join(f"{units:,}" for units in args.units), "|")
    print("|---|" + "--:|" * len(columns))
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()

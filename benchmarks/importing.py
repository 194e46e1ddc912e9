"""Times importing a TMX against a bare lxml `iterparse` pass over it, and prints a Markdown table.

    python benchmarks/importing.py ../shared/corpus/en-fr

Each step runs in a process of its own, which gives its peak memory. The import is into a new SQLite database,
with no pair given, and ends when the database has been closed. Needs Linux or macOS.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

from lxml import etree
from million import write_tmx

from tm_store.errors import DatabaseError
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    outcome: float


def parse(path: Path) -> int:
    """The cheapest streaming pass: it looks at no text and no attribute."""
    count = 0
    for _, tu in etree.iterparse(path, tag="tu"):
        count += 1
        tu.clear()
        while tu.getprevious() is not None:
            del tu.getparent()[0]
    return count


def load(url: str, path: Path) -> int:
    with Store(url) as store:
        report = import_files(store, [path], "million", None)
    return report.added + report.duplicates


def index(url: str) -> int:
    with Store(url) as store:
        store.prepare(["million"])
    return 0


def confirm_meanwhile(url: str, running: Callable[[], bool]) -> float:
    """The longest that a translator waits, confirming a segment twice a second."""
    with Store(url) as store:
        longest, start = 0.0, time.perf_counter()
        while running():
            with suppress(DatabaseError):  # It has waited as long as a write may. The wait goes on counting.
                store.confirm("other", Pair("en", "fr"), Segment.of("Open"), Segment.of("Ouvrir"))
                longest = max(longest, time.perf_counter() - start)
                time.sleep(0.5)
                start = time.perf_counter()
        return max(longest, time.perf_counter() - start)


def timed(step: Callable[[], int]) -> Cost:
    start, cpu_start = time.perf_counter(), time.process_time()
    outcome = step()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, time.process_time() - cpu_start, peak / 1e6, outcome)


def apart() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)


def measure(path: Path, units: int, folder: Path) -> dict[str, str]:
    url = f"sqlite:///{folder / 'retouche.db'}"
    Store(url).close()
    with apart() as process:
        bare = process.submit(timed, partial(parse, path)).result()
        running = process.submit(timed, partial(load, url, path))
        wait = confirm_meanwhile(url, lambda: not running.done())
        imported = running.result()
        bare = min(bare, process.submit(timed, partial(parse, path)).result())  # Speeds drift.
        indexed = process.submit(timed, partial(index, url)).result()
    if not bare.outcome == imported.outcome == units:
        raise SystemExit(f"{path} should hold {units:,} units. Delete it, and run this again.")

    def against_bare(*costs: Cost) -> str:
        seconds, cpu_seconds = sum(c.seconds for c in costs), sum(c.cpu_seconds for c in costs)
        return f"{seconds / bare.seconds:.1f} ({cpu_seconds / bare.cpu_seconds:.1f})"

    times = {"Bare `iterparse`": bare, "Import": imported, "Building the index": indexed}
    return {
        "TMX file, MB": f"{path.stat().st_size / 1e6:.0f}",
        **{
            f"{name}, s (CPU)": f"{cost.seconds:.1f} ({cost.cpu_seconds:.1f})" for name, cost in times.items()
        },
        "Import / bare (CPU)": against_bare(imported),
        "Import and index / bare (CPU)": against_bare(imported, indexed),
        "Peak memory of the import, MB": f"{imported.megabytes:.0f}",
        "Peak memory of building the index, MB": f"{indexed.megabytes:.0f}",
        "Longest wait of a confirmation, s": f"{wait:.1f}",
        "Database, MB": f"{(folder / 'retouche.db').stat().st_size / 1e6:.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as million.py takes it")
    parser.add_argument("--units", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument(
        "--cache", type=Path, default=Path(gettempdir(), "million-data"), help="keeps the files"
    )
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    columns = []
    for units in args.units:
        path = args.cache / f"{units}.tmx"
        if not path.exists():
            with apart() as process:
                process.submit(write_tmx, args.corpus, units, path).result()
        with TemporaryDirectory(dir=args.cache) as folder:
            columns.append(measure(path, units, Path(folder)))
    print("| Units |", " | ".join(f"{units:,}" for units in args.units), "|")
    print("|---|" + "--:|" * len(columns))
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()

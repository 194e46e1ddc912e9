"""Times a memory's lexicon beside its import, in CPU time, and prints a Markdown table. Needs Linux.

python -m benchmarks.lexicon ../shared/corpus/en-fr 100000 1000000
"""

import argparse
import os
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.million import write_tmx
from tm_store.alignment import builder
from tm_store.db.database import sqlite_url
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store


def measure(corpus: Path, units: int, home: Path) -> list[str]:
    write_tmx(corpus, units, home / "units.tmx")
    url, folder = sqlite_url(home / "retouche.db"), home / "lexicon"
    with Store(url, folder) as store:
        began = time.process_time()
        import_files(store, [home / "units.tmx"], "memory", None)
        importing = time.process_time() - began
        (section,) = store.sections(["memory"], None)
    usage: resource.struct_rusage = os.wait4(builder.start(url, folder, section.key).pid, 0)[2]
    building, size = usage.ru_utime + usage.ru_stime, sum(f.stat().st_size for f in folder.glob("lexicon-*"))
    figures = importing, building, building / importing, size / 1e6, usage.ru_maxrss * 1024 / 1e6
    return [f"{units:,}", *(f"{figure:.1f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="as million.py takes it")
    parser.add_argument("units", type=int, nargs="+")
    args = parser.parse_args()
    print(
        "| Units | Import, s | Lexicon, s | Ratio | Its size, MB | Peak of building it, MB |\n"
        + "|--:" * 6
        + "|"
    )
    for units in args.units:
        with TemporaryDirectory() as home:
            print("|", " | ".join(measure(args.corpus, units, Path(home))), "|", flush=True)


if __name__ == "__main__":
    main()

"""Writes a TMX of any size, grown from the memories of a corpus folder. The same seed gives the same file.

    python benchmarks/million.py ../shared/corpus/en-fr 1000000 -o million.tmx

The real units come first. Copies of them follow, in which 35% of the tokens of each side are replaced by
tokens drawn from that side's running text, so frequent words stay frequent. No unit is there twice.
"""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import chain, cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

REPLACED_SHARE = 0.35

_SPACED_TOKEN = re.compile(r"(\s*)(?:(\w+)|(\S))")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f]")
_AUTHORS = ("user-01", "user-02", "user-03", "user-04", "user-05")
_FIRST_DATE = datetime(2012, 1, 9)


class _Side:
    """The texts of one language, and variants of them."""

    def __init__(self, texts: Sequence[str], chance: random.Random) -> None:
        self._tokens = [_SPACED_TOKEN.findall(text) for text in texts]
        self._running = [*chain.from_iterable(self._tokens)]
        self._chance = chance

    def variant(self, at: int) -> str:
        draw, running = self._chance.random, self._running
        pieces, after_word = [], False
        for space, word, sign in self._tokens[at]:
            if draw() < REPLACED_SHARE:
                _, word, sign = running[int(draw() * len(running))]
            pieces.append((space or " " * bool(word and after_word)) + word + sign)
            after_word = bool(word)
        return "".join(pieces)


def read_columns(corpus: Path, kind: str) -> list[tuple[str, str, str]]:
    """The domain, source and target of each row of the folder's `memory` or `dev` files."""
    rows = []
    for path in sorted(corpus.glob(f"*.{kind}.tsv")):
        for line in filter(None, path.read_text(encoding="utf-8").split("\n")[1:]):
            source, target, *_ = _NOT_IN_XML.sub("", line).split("\t")
            rows.append((path.name.split(".")[0], source, target))
    if not rows:
        raise SystemExit(f"There is no *.{kind}.tsv in {corpus}.")
    return rows


def grow(corpus: Path, seed: int = 0) -> Iterator[tuple[str, str, str]]:
    """Domains, sources and targets, without end."""
    real, chance = read_columns(corpus, "memory"), random.Random(seed)
    chance.shuffle(real)
    domains, *texts = zip(*real, strict=True)
    sources, targets = (_Side(side, chance) for side in texts)
    variants = ((domains[at], sources.variant(at), targets.variant(at)) for at in cycle(range(len(real))))
    seen: set[int] = set()
    for unit in chain(real, variants):
        if (mark := hash(unit[1:])) not in seen:
            seen.add(mark)
            yield unit


def write_tmx(corpus: Path, count: int, path: Path, seed: int = 0) -> None:
    """With the attributes and properties that translation tools put on each unit."""
    source_language, target_language = corpus.resolve().name.split("-")
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("w", encoding="utf-8") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
            '<header creationtool="million.py" creationtoolversion="1" segtype="sentence" o-tmf="none" '
            f'adminlang="en" srclang="{source_language}" datatype="plaintext"/>\n<body>\n'
        )
        for number, (domain, source, target) in enumerate(islice(grow(corpus, seed), count), 1):
            created = _FIRST_DATE + timedelta(seconds=271 * number)
            changed = created + timedelta(days=number % 90)
            file.write(
                f'<tu tuid="{number}" creationdate="{created:%Y%m%dT%H%M%SZ}" '
                f'creationid="{_AUTHORS[number % 5]}" changedate="{changed:%Y%m%dT%H%M%SZ}" '
                f'changeid="{_AUTHORS[number % 3]}">\n'
                f'  <prop type="x-domain">{domain}</prop>\n'
                f'  <tuv xml:lang="{source_language}"><seg>{escape(source)}</seg></tuv>\n'
                f'  <tuv xml:lang="{target_language}"><seg>{escape(target)}</seg></tuv>\n</tu>\n'
            )
        file.write("</body>\n</tmx>\n")
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="a folder named after its pair, with DOMAIN.memory.tsv")
    parser.add_argument("units", type=int)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    write_tmx(args.corpus, args.units, args.output, args.seed)


if __name__ == "__main__":
    main()

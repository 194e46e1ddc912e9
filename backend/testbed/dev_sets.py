"""A corpus folder: for each domain, DOMAIN.memory.tsv and DOMAIN.dev.tsv."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from backend.errors import UserError
from backend.testbed.exposure import fingerprint
from backend.testbed.holdout import find_matches
from backend.testbed.plain import read_lines
from backend.testbed.repairing import Problem
from tm_store import Pair, Segment, Store, StoreError, Unit
from tm_store.database import sqlite_url
from tm_store.importing import import_files
from tm_store.scoring import score_units
from tm_store.scratch import scratch_folder

BANDS = ("close", "fair", "none")
_DEV, _MEMORY = ".dev.tsv", ".memory.tsv"
_COLUMNS = "source, reference, band, similarity, match source, match target"


def pair_of(folder: Path) -> Pair:
    try:
        return Pair.of(*folder.resolve().name.split("-"))
    except (TypeError, StoreError) as error:
        raise UserError(
            "bad_language", f"{folder} is not named after a pair, as en-fr is. Give --from and --to."
        ) from error


def read_dev_sets(folder: Path, pair: Pair, domains: Sequence[str], sample: int | None) -> list[Problem]:
    """Each problem has the match that its file names. `sample` limits each band of each domain."""
    found = sorted(path.name.removesuffix(_DEV) for path in folder.glob(f"*{_DEV}"))
    if not found:
        raise UserError("bad_file", f"{folder} is not a folder with files named DOMAIN{_DEV}.")
    if unknown := [domain for domain in domains if domain not in found]:
        raise UserError("bad_request", f"{folder} has no domain {unknown[0]!r}. It has {', '.join(found)}.")
    problems = []
    for domain in (domain for domain in found if domain in (domains or found)):
        rows = [*_read(folder / f"{domain}{_DEV}", domain, pair)]
        if not rows:
            raise UserError("bad_file", f"{folder / domain}{_DEV} has no rows of {_COLUMNS}, between tabs.")
        rows.sort(key=lambda row: fingerprint(row.source.text))  # So that the first are a fair sample.
        for name in BANDS:
            problems += [row for row in rows if row.metadata["band"] == name][:sample]
    return problems


def looked_up(folder: Path, pair: Pair, problems: Sequence[Problem]) -> list[Problem]:
    """With the matches that Retouche itself finds in each domain's memory."""
    with scratch_folder() as scratch, Store(sqlite_url(scratch / "corpus.db")) as store:
        for domain in dict.fromkeys(problem.metadata["domain"] for problem in problems):
            import_files(store, [folder / f"{domain}{_MEMORY}"], domain, pair)
        return [
            replace(one, matches=find_matches(store, one.source, one.metadata["domain"], pair))
            for one in problems
        ]


def _read(path: Path, domain: str, pair: Pair) -> Iterator[Problem]:
    """A title and a header may come first, and empty lines anywhere."""
    begun = False
    for number, line in enumerate(read_lines(path), 1):
        source, reference, named, _, match_source, match_target = [*line.split("\t"), *[""] * 5][:6]
        named = named.strip().lower()
        if not line.strip() or (not begun and named not in BANDS and not reference):
            continue
        if not begun and named == "band":
            begun = True
            continue
        where = f"{path}, line {number}"
        if named not in BANDS or not source.strip():
            raise UserError(
                "bad_file",
                f"{where}: a row has, between tabs: {_COLUMNS}; and a band is close, fair or none.",
            )
        if named != "none" and not match_target:
            raise UserError("bad_file", f"{where}: the band is {named}, but the row has no match.")
        begun = True
        unit = Unit(0, domain, pair, Segment.of(match_source), Segment.of(match_target))
        try:
            for segment in (Segment.of(source), unit.source, unit.target):
                segment.check()
        except StoreError as error:
            raise UserError("bad_file", f"{where}: {error}") from error
        matches = score_units(Segment.of(source), [unit]) if match_target else []
        yield Problem(Segment.of(source), reference, matches, {"domain": domain, "band": named})

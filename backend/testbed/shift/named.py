"""sacreBLEU's named test sets, which it downloads once into a folder of its own."""

import difflib
import re
from http.client import HTTPException
from pathlib import Path
from tarfile import TarError
from typing import Any

from sacrebleu.dataset import DATASETS
from sacrebleu.utils import SACREBLEU_DIR

from backend.errors import UserError
from backend.testbed.plain import read_lines
from backend.testbed.shift.editions import Edition, case, check_length
from backend.testbed.shift.wmt import Line, language_of, read_texts
from backend.testbed.testset import Output, TestSet
from tm_store.languages import Pair

_NO_SYSTEM = re.compile(r"src|ref(:.*)?|docid|genre|origlang|domain")


def read_named(name: str, pair: Pair | None) -> Edition:
    if name not in DATASETS:
        near = difflib.get_close_matches(name, DATASETS, n=3)
        advice = f"Its nearest are {', '.join(near)}." if near else "`sacrebleu --list` names those."
        raise UserError("bad_input", f"{name} is no file, folder or test set of sacreBLEU. {advice}")
    dataset: Any = DATASETS[name]
    if pair is None:
        raise UserError("bad_request", f"Give --from and --to, to choose among the pairs of {name}.")
    pair = pair.base
    if str(pair) not in dataset.langpairs:
        raise UserError("bad_request", f"{name} has no {pair}. It has {', '.join(dataset.langpairs)}.")
    files, references = _fetch(name, dataset, str(pair))
    fields = {field: read_lines(path) for field, path in files.items()}
    sources, targets = fields["src"], read_lines(references[0])
    check_length(references[0], len(targets), name, len(sources))
    year = _year(name)
    lines = _numbered_lines(name, dataset, str(pair), len(sources))
    unknown = [""] * len(sources)
    origlangs = [line.origlang for line in lines] or map(language_of, fields.get("origlang", unknown))
    domains = fields.get("domain") or fields.get("genre", unknown)
    cases = [
        case(source, target, year=year, origlang=origlang, domain=domain)
        for source, target, origlang, domain in zip(sources, targets, origlangs, domains, strict=True)
    ]
    submissions = [
        Output(field, texts)
        for field, texts in fields.items()
        if not _NO_SYSTEM.fullmatch(field) and len(texts) == len(sources)
    ]
    remark = f"{name} has {len(references)} references; the scores use {references[0].name} alone."
    test_set = TestSet(name, cases, pair.source, pair.target)
    return Edition(test_set, year, lines, submissions, [remark] if len(references) > 1 else [])


def _fetch(name: str, dataset: Any, pair: str) -> tuple[dict[str, Path], list[Path]]:
    try:
        files = dict(zip(dataset.fieldnames(pair), map(Path, dataset.get_files(pair)), strict=True))
        references = sorted(map(Path, dataset.get_reference_files(pair)))
    except (OSError, HTTPException, TarError, EOFError, SystemExit) as error:
        # sacreBLEU logs a wrong checksum or certificate, and exits.
        reason = "see above" if isinstance(error, SystemExit) else getattr(error, "reason", error)
        raise UserError(
            "set_unavailable",
            f"{name} is not in sacreBLEU's folder {SACREBLEU_DIR}, and could not be downloaded ({reason}). "
            "Connect once, set SACREBLEU to a folder that holds it, or name its SGML or XML files instead.",
        ) from error
    if not references:
        raise UserError("no_reference", f"sacreBLEU has no reference for {pair} in {name}.")
    return files, references


def _numbered_lines(name: str, dataset: Any, pair: str, segments: int) -> tuple[Line, ...]:
    """From the SGML itself, if it is there: sacreBLEU extracts no segment ids, and for 2008 no origlang."""
    paths = dataset.langpairs[pair]
    if isinstance(paths, list) and paths[0].endswith(".sgm"):
        path = Path(SACREBLEU_DIR, name, "raw", paths[0])
        if path.is_file() and len(lines := read_texts(path, "src")[0].lines) == segments:
            return lines
    return ()


def _year(name: str) -> int | None:
    """`iwslt17/tst2012` is of 2012, and `wmt08` of 2008."""
    if found := re.search(r"20(\d\d)", name) or re.match(r"(?:wmt|iwslt)(\d\d)", name):
        return 2000 + int(found[1])
    return None

"""The fixed systems that translate a test set: Retouche's own models, and Hugging Face models."""

import hashlib
import json
import os
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from backend.errors import REFUSALS, UserError
from backend.repair.suggestion import DECODERS
from backend.settings import Settings
from tm_store.text.languages import Pair

# Translations kept on disk a batch at a time, so that an interrupted run goes on where it stopped.


Translate = Callable[[Sequence[str]], list[str]]

_BATCH_CHARS = 4000
_BATCH_SEGMENTS = 64


def fingerprint(settings: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]


def stamp(folder: Path) -> list[tuple[str, int, int]]:
    """Changes when a file of the folder does, without reading gigabytes of weights."""
    files = ((path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file())
    return [(name, status.st_size, status.st_mtime_ns) for name, status in files]


def translate_cached(
    folder: Path,
    name: str,
    settings: Mapping[str, object],
    load: Callable[[], Translate],
    sources: Sequence[str],
) -> list[str]:
    """`settings` holds all that decides a translation. `load` is called only if one is missing."""
    system = fingerprint(settings)
    with _database(folder) as database:
        known = {"": ""} | dict(
            database.execute("SELECT source, target FROM translations WHERE system = ?", [system])
        )
        wanted = dict.fromkeys(sources)
        if missing := [source for source in wanted if source not in known]:
            translate, done = load(), len(wanted) - len(missing)
            with tqdm(desc=name, total=len(wanted), initial=done, unit=" segments", disable=None) as bar:
                for batch in _batches(missing):
                    fresh = dict(zip(batch, translate(batch), strict=True))
                    with database:
                        rows = [(system, *pair) for pair in fresh.items()]
                        database.executemany("INSERT OR REPLACE INTO translations VALUES (?, ?, ?)", rows)
                    known |= fresh
                    bar.update(len(batch))
    return [known[source] for source in sources]


def _batches(sources: Sequence[str]) -> Iterator[list[str]]:
    """Of like length, so that little of a batch is padding."""
    batch: list[str] = []
    for source in sorted(sources, key=len):
        if batch and (len(batch) == _BATCH_SEGMENTS or len(source) * (len(batch) + 1) > _BATCH_CHARS):
            yield batch
            batch = []
        batch.append(source)
    yield batch


@contextmanager
def _database(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / "translations.db"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError("cannot_write", f"Cannot keep translations in {folder}: {error.strerror}.") from error
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS translations "
                "(system TEXT, source TEXT, target TEXT NOT NULL, PRIMARY KEY (system, source))"
            )
            yield database
    except sqlite3.Error as error:
        raise UserError(
            "cannot_write", f"Cannot keep translations in {path}: {error}. Name another folder with --cache."
        ) from error


# A Hugging Face translation model: where it is, how it is told the pair, and which engine runs it.


INSTALL = 'In the clone, run: pip install ".[shift]"'


@dataclass(frozen=True)
class Pretrained:
    name: str  # on the hub, or a folder
    revision: str | None  # the commit on the hub
    version: str
    config: dict[str, Any]

    @classmethod
    def find(cls, name: str) -> "Pretrained":
        folder = Path(name).expanduser()
        config_file = folder / "config.json" if folder.is_dir() else _from_hub(name)
        try:
            config = dict(json.loads(config_file.read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError) as error:
            raise UserError("bad_system", f"{name} has no readable config.json: {error}.") from error
        if folder.is_dir():
            place = str(folder.resolve())
            return cls(place, None, fingerprint({place: stamp(folder)}), config)
        commit = config_file.parent.name
        return cls(name, commit, fingerprint({name: commit}), config)

    def prefix(self, pair: Pair) -> str:
        """T5's instruction. Its config lists one for each pair that it knows."""
        tasks = self.config.get("task_specific_params") or {}
        known = {task: setting for task, setting in tasks.items() if task.startswith("translation_")}
        wanted = f"translation_{pair.base.source}_to_{pair.base.target}"
        if known and wanted not in known:
            pairs = ", ".join(task.removeprefix("translation_").replace("_to_", "-") for task in known)
            raise UserError(
                "bad_system", f"{self.name} translates {pairs}, not {pair}. To try anyway, give --prefix."
            )
        return str(known.get(wanted, {}).get("prefix", ""))

    def converted(self, cache: Path, required: bool) -> Path | None:
        """The model in CTranslate2's int8, made once. None if it cannot be made, and is not `required`."""
        folder = cache / "converted" / self.version
        if find_spec("ctranslate2") is None:
            if required:
                raise UserError("missing_extra", f"CTranslate2 is not installed. {INSTALL}")
            return None
        if folder.is_dir():
            return folder
        with self.loading():
            from ctranslate2.converters import TransformersConverter
            from transformers import AutoConfig

            if not AutoConfig.from_pretrained(self.name, revision=self.revision).is_encoder_decoder:
                raise UserError("bad_system", f"{self.name} is no translation (encoder-decoder) model.")
            folder.parent.mkdir(parents=True, exist_ok=True)
            partial = folder.with_suffix(".partial")
            with FileLock(folder.with_suffix(".lock")):
                if folder.is_dir():
                    return folder
                try:
                    converter = TransformersConverter(self.name, revision=self.revision)
                    converter.convert(str(partial), quantization="int8", force=True)
                except (ValueError, KeyError, AttributeError, NotImplementedError) as error:
                    shutil.rmtree(partial, ignore_errors=True)
                    problem = f"CTranslate2 cannot convert {self.name}: {_first_words(error)}."
                    if required:
                        raise UserError("bad_system", problem) from error
                    print(f"retouche: {problem} It runs through transformers.", file=sys.stderr)
                    return None
                return partial.rename(folder)

    @contextmanager
    def loading(self) -> Iterator[None]:
        if find_spec("transformers") is None:
            raise UserError("missing_extra", f"{self.name} needs transformers. {INSTALL}")
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        if not sys.stderr.isatty():
            from transformers.utils.logging import disable_progress_bar

            disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            yield
        except REFUSALS:
            raise
        except Exception as error:  # Each of the hub, safetensors and the tokenizers has errors of its own.
            raise UserError("bad_system", f"Cannot load {self.name}: {_first_words(error)}.") from error


def _from_hub(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "config.json")
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, "config.json"))
    except Exception as error:  # The hub client lets through whatever its HTTP library raises.
        raise UserError(
            "model_unavailable",
            f"The system {name} is not a model folder here, and could not be downloaded from huggingface.co "
            "(offline, or no such model). For a file of translations, use --output.",
        ) from error


def _first_words(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(" (supported")[0][:300].rstrip(". ")


# The fixed systems that translate a test set: Retouche's own models, and Hugging Face models.


OURS = "retouche"


@dataclass(frozen=True)
class Decoding:
    """How Hugging Face models are run."""

    beam: int = 4
    engine: str | None = None
    prefix: str | None = None
    end_token: bool = True  # T5's tokenizer added none until transformers 3.1, of September 2020


@dataclass(frozen=True)
class System:
    name: str
    method: str  # in words, for the report
    translate: Translate


def open_system(name: str, pair: Pair, decoding: Decoding, cache: Path) -> System:
    """Ours are named as on a memory: by a decoder, or as `[NAME=]FOLDER[:DECODER]`."""
    if name == OURS:
        return _ours(f"{OURS}={DECODERS[0]}", pair, cache)
    if name.rpartition(":")[2] in DECODERS or ("=" in name and not Path(name).exists()):
        return _ours(name, pair, cache)
    model = Pretrained.find(name)
    if "model_type" not in model.config and "backbone" in model.config:
        return _ours(name, pair, cache)
    return _pretrained(name, model, pair.base, decoding, cache)


def _pretrained(name: str, model: Pretrained, pair: Pair, decoding: Decoding, cache: Path) -> System:
    prefix = model.prefix(pair) if decoding.prefix is None else f"{decoding.prefix.strip()} ".lstrip()
    converted = None
    if decoding.engine != "transformers":
        converted = model.converted(cache, required=decoding.engine is not None)
    engine = "CTranslate2 int8" if converted else "transformers"

    def load() -> Translate:
        from backend.evaluation.shift.engines import load_translator

        return load_translator(model, converted, pair, prefix, decoding.beam, decoding.end_token)

    method = f"{engine}, " + (f"beam {decoding.beam}" if decoding.beam > 1 else "greedy")
    method += "" if decoding.end_token else ", no end token on the source"
    settings = {"model": model.version, "pair": str(pair), "prefix": prefix, "method": method}
    return System(name, method, partial(translate_cached, cache, name, settings, load))


def _ours(spec: str, pair: Pair, cache: Path) -> System:
    from backend.evaluation.repairers import Bench, Problem, choose_repairers
    from backend.models.loading import Models
    from tm_store.text.segment import Segment

    repairers = choose_repairers([spec], pair, Models(Settings.from_environment()))
    if not repairers:
        raise UserError("bad_request", "A test set has no matches to copy. Choose another --system.")
    (repairer,) = repairers

    def translate(sources: Sequence[str]) -> list[str]:
        with tqdm(desc=repairer.name, total=len(sources), unit=" segments", disable=None, delay=0.5) as bar:
            bench = Bench(pair, repairers, cache=cache, progress=lambda done, _: bar.update(done - bar.n))
            _, output = bench.outputs([Problem(Segment.of(source), "", ()) for source in sources])
        return [*output.texts]

    return System(repairer.name, f"{repairer.listing.name}, {repairer.decoder}, with no memory", translate)

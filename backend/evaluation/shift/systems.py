"""The fixed systems that translate a test set: Retouche's own models, and Hugging Face models."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from backend.decoders import DECODERS
from backend.errors import UserError
from backend.evaluation.cache import TranslationCache
from backend.evaluation.shift.pretrained import Pretrained, Translate
from backend.progress import progress_bar
from backend.settings import Settings
from tm_store.text.languages import Pair

OURS = "retouche"
_BATCH_CHARS = 4000
_BATCH_SEGMENTS = 64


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
    """The system that a `--system` names. Ours are named by a decoder, or as `[NAME=]FOLDER[:DECODER]`."""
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


def translate_cached(
    folder: Path,
    name: str,
    settings: Mapping[str, object],
    load: Callable[[], Translate],
    sources: Sequence[str],
) -> list[str]:
    """Translates the sources that the cache lacks. `load` is called only if there is one."""
    cache, wanted = TranslationCache(folder, settings), dict.fromkeys(filter(None, sources))
    if missing := [source for source in wanted if source not in cache.known]:
        translate = load()
        with progress_bar(name, "segments", len(wanted), len(wanted) - len(missing)) as bar:
            for batch in _batches(missing):
                cache.add(dict(zip(batch, translate(batch), strict=True)))
                bar.advance(len(batch))
    return [cache.known[source] if source else "" for source in sources]


def _batches(sources: Sequence[str]) -> Iterator[list[str]]:
    """Batches of sources of like length, so that little of a batch is padding."""
    batch: list[str] = []
    for source in sorted(sources, key=len):
        if batch and (len(batch) == _BATCH_SEGMENTS or len(source) * (len(batch) + 1) > _BATCH_CHARS):
            yield batch
            batch = []
        batch.append(source)
    yield batch


def _ours(spec: str, pair: Pair, cache: Path) -> System:
    from backend.evaluation.repairers import Bench, Problem, choose_repairers
    from backend.models.loading import Models
    from tm_store.text.segment import Segment

    repairers = choose_repairers([spec], pair, Models(Settings.from_environment()))
    if not repairers or not (info := repairers[0].info):
        raise UserError(
            "bad_request", "A test set has no matches to copy or repair. Choose another --system."
        )
    (repairer,) = repairers

    def translate(sources: Sequence[str]) -> list[str]:
        with progress_bar(repairer.name, "segments") as bar:
            bench = Bench(pair, repairers, cache=cache, progress=bar.update)
            _, output = bench.outputs([Problem(Segment.of(source), "", ()) for source in sources])
        return [*output.texts]

    return System(repairer.name, f"{info.name}, {repairer.decoder}, with no memory", translate)

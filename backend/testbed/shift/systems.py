"""The fixed systems that translate a test set: Retouche's own models, and Hugging Face models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from backend.errors import UserError
from backend.settings import Settings
from backend.suggestion import DECODERS
from backend.testbed.shift.cache import Translate, translate_cached
from backend.testbed.shift.pretrained import Pretrained
from tm_store.languages import Pair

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
        from backend.testbed.shift.engines import load_translator

        return load_translator(model, converted, pair, prefix, decoding.beam, decoding.end_token)

    method = f"{engine}, " + (f"beam {decoding.beam}" if decoding.beam > 1 else "greedy")
    method += "" if decoding.end_token else ", no end token on the source"
    settings = {"model": model.version, "pair": str(pair), "prefix": prefix, "method": method}
    return System(name, method, partial(translate_cached, cache, name, settings, load))


def _ours(spec: str, pair: Pair, cache: Path) -> System:
    from backend.models import Models
    from backend.testbed.repairers import choose_repairers
    from backend.testbed.repairing import Bench, Problem
    from tm_store import Segment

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

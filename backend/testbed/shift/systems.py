"""The fixed systems that translate a test set: Retouche's own model, and Hugging Face models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from backend import __version__
from backend.errors import REFUSALS, UserError
from backend.settings import Settings
from backend.testbed.shift.cache import Translate, stamp, translate_cached
from backend.testbed.shift.pretrained import Pretrained
from tm_store.languages import Pair

OURS = "retouche"


@dataclass(frozen=True)
class Decoding:
    """How Hugging Face models are run."""

    beam: int = 4
    engine: str | None = None
    prefix: str | None = None


@dataclass(frozen=True)
class System:
    name: str
    method: str  # in words, for the report
    settings: Mapping[str, object]
    load: Callable[[], Translate]
    cache: Path

    def translate(self, sources: Sequence[str]) -> list[str]:
        return translate_cached(self.cache, self.name, self.settings, self.load, sources)


def open_system(name: str, pair: Pair, decoding: Decoding, cache: Path) -> System:
    return _ours(pair.base, cache) if name == OURS else _pretrained(name, pair.base, decoding, cache)


def _pretrained(name: str, pair: Pair, decoding: Decoding, cache: Path) -> System:
    model = Pretrained.find(name)
    prefix = model.prefix(pair) if decoding.prefix is None else f"{decoding.prefix.strip()} ".lstrip()
    converted = None
    if decoding.engine != "transformers":
        converted = model.converted(cache, required=decoding.engine is not None)
    engine = "CTranslate2 int8" if converted else "transformers"

    def load() -> Translate:
        from backend.testbed.shift.engines import load_translator

        return load_translator(model, converted, pair, prefix, decoding.beam)

    method = f"{engine}, " + (f"beam {decoding.beam}" if decoding.beam > 1 else "greedy")
    settings = {"model": model.version, "pair": str(pair), "prefix": prefix, "method": method}
    return System(name, method, settings, load, cache)


def _ours(pair: Pair, cache: Path) -> System:
    from backend.models import Loaded, Models
    from backend.suggester import Suggester, finish
    from backend.suggestion import Caution, Request
    from tm_store import Segment

    settings = Settings.from_environment()
    models = Models(settings)

    def loaded() -> Loaded:
        if isinstance(model := models.get(pair), Caution):
            raise UserError(model.code, model.message)
        return model

    def translate(sources: Sequence[str]) -> list[str]:
        with settings.open_store() as store:
            suggester, repairs = Suggester(store, models), []
            for source in sources:
                try:
                    repairs.append(suggester.prepare(Request(Segment.of(source), pair, ())))
                except REFUSALS as error:
                    raise UserError(error.code, f"{source[:40]!r}...: {error}") from error
            return [suggestion.target.native for suggestion in finish(repairs)]

    def load() -> Translate:
        loaded()  # Without its model Retouche answers with empty targets, which must not be kept.
        return translate

    listing = models.catalogue.find(pair)
    if listing is None:
        raise UserError("no_model", f"Retouche has no model for {pair}. See `retouche models use`.")
    version = {"retouche": __version__, "config": repr(listing.config), "files": stamp(listing.folder)}
    return System(OURS, f"{listing.name}, with no memory", version, load, cache)

"""The systems that are given a match: the raw match itself, or a model with one of its decoders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from backend.catalogue import Listing
from backend.errors import UserError
from backend.models import Loaded, Models, load
from backend.suggestion import DECODERS, Caution
from nat_core.folder import CONFIG
from tm_store.languages import Pair

COPY = "copy"


@dataclass(frozen=True)
class Repairer:
    name: str
    listing: Listing
    decoder: str
    load: Callable[[], Loaded]

    @property
    def usual(self) -> bool:
        """Whether it is the model in use with its first decoder, which is what a translator is given."""
        return self.name == self.listing.config.system.decoders[0]

    @property
    def title(self) -> str:
        return "Repair" if self.usual else f"Repair by {self.name}"

    @property
    def model_title(self) -> str:
        return "The model in use" if self.name in DECODERS else f"The model of {self.name}"

    @property
    def description(self) -> str:
        marked = " It was trained with back-translated units." * bool(self.listing.config.back_translated)
        return f"The system {self.name} is {self.listing.name} with the {self.decoder} decoder.{marked}"

    def unguarded(self) -> "Repairer":
        """The output is the model's own: no number is carried over for it, and no repair is taken back."""
        config = self.listing.config
        config = replace(config, calibration={}, system=replace(config.system, safeguards=False))
        listing = replace(self.listing, config=config)
        return replace(self, listing=listing, load=partial(load, listing))


def choose_repairers(
    specs: Sequence[str],
    pair: Pair,
    models: Models,
    decoder_of: Callable[[str], str] | None = None,
    memories: Sequence[str] = (),
) -> list[Repairer]:
    """A spec is a decoder of the model in use, or `[NAME=]FOLDER[:DECODER]`. `copy` is always scored.

    `decoder_of` gives the decoder for a name, where a spec has none. The model in use is the one that
    serves a request that names `memories`.
    """
    if not specs:
        listing = models.catalogue.find(pair, memories)
        specs = listing.config.system.decoders[:1] if listing else DECODERS[:1]
    chosen = [
        _repairer(spec, pair, models, decoder_of, memories) for spec in dict.fromkeys(specs) if spec != COPY
    ]
    for repairer in chosen:
        if repairer.decoder not in (own := repairer.listing.config.system.decoders):
            raise UserError(
                "bad_request",
                f"The model of {repairer.name} has only the {own[0]} decoder, not {repairer.decoder}.",
            )
    names = [COPY, *(repairer.name for repairer in chosen)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UserError("bad_request", f"Two systems are named {twice!r}. Tell them apart with NAME=FOLDER.")
    return chosen


def _repairer(
    spec: str, pair: Pair, models: Models, decoder_of: Callable[[str], str] | None, memories: Sequence[str]
) -> Repairer:
    name, decoder = "", ""
    if "=" in spec and not Path(spec).exists():
        name, _, spec = spec.partition("=")
    if spec in DECODERS and spec != COPY:
        if (listing := models.catalogue.find(pair, memories)) is None:
            _in_use(models, pair, memories)  # Refuses, and says how to add one.
        assert listing is not None
        return Repairer(name or spec, listing, spec, partial(_in_use, models, pair, memories))
    if (last := spec.rpartition(":"))[2] in DECODERS and last[2] != COPY:
        spec, _, decoder = last
    folder = Path(spec).expanduser()
    if not (folder / CONFIG).is_file():
        raise UserError(
            "bad_request",
            f"{spec!r} is neither a model folder with a {CONFIG} nor one of {', '.join(DECODERS)}.",
        )
    listing = models.catalogue.at(folder)
    if (own := Pair(listing.config.source, listing.config.target)).base != pair.base:
        raise UserError("bad_language", f"The model in {folder} is for {own}, not for {pair.base}.")
    name = name or folder.resolve().name + (f":{decoder}" if decoder else "")
    decoders = listing.config.system.decoders
    usual = decoder_of(name) if decoder_of and decoder_of(name) in decoders else decoders[0]
    return Repairer(name, listing, decoder or usual, partial(load, listing))


def _in_use(models: Models, pair: Pair, memories: Sequence[str]) -> Loaded:
    if isinstance(found := models.get(pair, memories), Caution):
        raise UserError(found.code, found.message)
    return found

"""The systems that repair a match, and the bench that runs them by the path that serves translators."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from backend.decoders import DECODERS, MEMORY
from backend.errors import UserError
from backend.evaluation.cache import TranslationCache, stamp
from backend.evaluation.lexicons import KnownUnits
from backend.evaluation.testset import Case, Output, TestSet
from backend.home import REPAIR_CACHE
from backend.models.catalogue import ModelInfo
from backend.models.loading import Model, Models, load
from backend.projects.job import Progress
from backend.repair.lanes import finish
from backend.repair.repair import Repair
from backend.repair.request import Request
from backend.repair.rework import Knowledge
from backend.repair.service import choose_model
from backend.schemas import SuggestionWarning
from nat_core.model.config import CONFIG
from tm_store.alignment.lexicon import Lexicon
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Match

COPY = "copy"
# Another release of these may write another text.
_CODE = (
    "nat_core/model",
    "nat_core/decoding",
    "nat_core/engines",
    "backend/repair",
    "tm_store/text",
    "tm_store/alignment",
)
_DECISIVE = "*.py", "*.safetensors"
_CHUNK = 48  # segments between two reports of progress, and two writes to the cache


@dataclass(frozen=True)
class Repairer:
    """A model with one of its decoders, or the memory with no model."""

    name: str
    info: ModelInfo | None
    decoder: str
    load: Callable[[], Model | None] = lambda: None
    usual: bool = False  # It is what a translator is given.

    @property
    def guarded(self) -> bool:
        return self.info is None or self.info.config.system.safeguards

    @property
    def title(self) -> str:
        return "Repair" if self.usual else f"Repair by {self.name}"

    @property
    def model_title(self) -> str:
        return "The model in use" if self.name in DECODERS else f"The model of {self.name}"

    @property
    def description(self) -> str:
        if self.info is None:
            return f"The system {self.name} is rules and the memory's own fragments, with no model."
        marked = " It was trained with back-translated units." * bool(self.info.config.back_translated)
        return f"The system {self.name} is {self.info.name} with the {self.decoder} decoder.{marked}"

    def unguarded(self) -> "Repairer":
        """The model on its own: no rule or fragment helps it, and no repair is taken back."""
        if self.info is None:
            raise UserError("bad_request", f"The paper's protocol is for models, and {self.name} has none.")
        config = self.info.config
        config = replace(config, calibration={}, system=replace(config.system, safeguards=False))
        info = replace(self.info, config=config)
        return replace(self, info=info, load=partial(load, info))


def choose_repairers(
    specs: Sequence[str],
    pair: Pair,
    models: Models,
    decoder_of: Callable[[str], str] | None = None,
    memories: Sequence[str] = (),
) -> list[Repairer]:
    """The repairers that `--system` names, less `copy`, which is always scored.

    A spec is `memory`, a decoder of the model in use, or `[NAME=]FOLDER[:DECODER]`. `decoder_of` gives the
    decoder for a name, where a spec has none. The model in use is the one that serves `memories`.
    """
    if not specs:
        info = models.catalogue.find(pair, memories)
        specs = info.config.system.decoders[:1] if info else [MEMORY]
    chosen = [
        _repairer(spec, pair, models, decoder_of, memories) for spec in dict.fromkeys(specs) if spec != COPY
    ]
    for repairer in chosen:
        if repairer.info and repairer.decoder not in (own := repairer.info.config.system.decoders):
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
        info, name = models.catalogue.find(pair, memories), name or spec
        if spec == MEMORY:
            return Repairer(name, None, spec, usual=info is None)
        if info is None:
            _in_use(models, pair, memories)  # Refuses, and says how to add one.
        assert info is not None
        usual = name == info.config.system.decoders[0]
        return Repairer(name, info, spec, partial(_in_use, models, pair, memories), usual)
    if (last := spec.rpartition(":"))[2] in DECODERS and last[2] not in (COPY, MEMORY):
        spec, _, decoder = last
    folder = Path(spec).expanduser()
    if not (folder / CONFIG).is_file():
        raise UserError(
            "bad_request",
            f"{spec!r} is neither a model folder with a {CONFIG} nor one of {', '.join(DECODERS)}.",
        )
    info = models.catalogue.at(folder)
    if (own := Pair(info.config.source, info.config.target)).base != pair.base:
        raise UserError("bad_language", f"The model in {folder} is for {own}, not for {pair.base}.")
    name = name or folder.resolve().name + (f":{decoder}" if decoder else "")
    decoders = info.config.system.decoders
    named = decoder_of(name) if decoder_of and decoder_of(name) in decoders else decoders[0]
    return Repairer(name, info, decoder or named, partial(load, info))


def _in_use(models: Models, pair: Pair, memories: Sequence[str]) -> Model:
    if isinstance(found := models.get(pair, memories), SuggestionWarning):
        raise UserError(found.code, found.message)
    return found


def _cache_settings(repairer: Repairer) -> dict[str, object]:
    """All that decides a repair, besides its problem."""
    info, root = repairer.info, Path(str(files("nat_core"))).parent
    paths = [path for package in _CODE for kind in _DECISIVE for path in (root / package).rglob(kind)]
    contents = []
    for path in (*sorted(info.folder.glob("*.safetensors") if info else ()), *sorted(paths)):
        with path.open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").hexdigest())
    return {
        "config": info and asdict(info.config),
        "decoder": repairer.decoder,
        "backbone": info and stamp(Path(info.config.backbone)),
        "environment": [*map(os.environ.get, ("RETOUCHE_DEVICE", "RETOUCHE_ENGINE"))],
        "contents": contents,
    }


class _Repaired(NamedTuple):
    text: str
    rounds: int


@dataclass(frozen=True)
class Problem:
    """A source to translate, with its matches and its reference."""

    source: Segment
    reference: str
    matches: Sequence[Match]  # the one to repair comes first
    metadata: Mapping[str, str] = field(default_factory=dict)
    known: KnownUnits = field(default_factory=KnownUnits)

    @property
    def match(self) -> str:
        return self.matches[0].unit.target.text if self.matches else ""

    @property
    def key(self) -> str:
        """A digest that is equal for problems that a repairer cannot tell apart."""
        matches = [
            (m.unit.source.to_wire(), m.unit.target.to_wire(), m.similarity, m.score) for m in self.matches
        ]
        whole = [self.source.to_wire(), matches, self.known.digest]
        return hashlib.sha256(json.dumps(whole).encode()).hexdigest()[:32]


def _decode_here(requests: Sequence[Request], model: Model | None) -> list[Repair]:
    repairs = []
    for request in requests:
        matches = request.found or ()
        knowledge = Knowledge.of(request.pair, request.lexicon or Lexicon(), matches)
        repairs.append(
            Repair(request, matches, choose_model(request, matches, knowledge, lambda: model), knowledge)
        )
    finish(repairs)
    return repairs


@dataclass(frozen=True)
class Bench:
    """Runs problems through repairers."""

    pair: Pair
    repairers: Sequence[Repairer]
    without_match: bool = False  # each repairer also translates from scratch
    cache: Path | None = None
    progress: Progress = lambda _done, _total: None
    decode: Callable[[Sequence[Request], Model | None], list[Repair]] = _decode_here  # or a server's

    def test_set(self, name: str, problems: Sequence[Problem]) -> TestSet:
        cases = [Case(one.source.text, one.reference, one.metadata, one.match) for one in problems]
        return TestSet(name, cases, self.pair.source, self.pair.target)

    def outputs(self, problems: Sequence[Problem]) -> list[Output]:
        """The raw matches, then each repairer's output. One model is in memory at a time."""
        bare = (
            [replace(problem, matches=(), known=KnownUnits()) for problem in problems]
            if self.without_match
            else []
        )
        keys = [self._key(problem) for problem in (*problems, *bare)]
        distinct = dict(zip(keys, (*problems, *bare), strict=True))
        outputs = [Output(COPY, [problem.match for problem in problems])]
        for number, repairer in enumerate(self.repairers):
            stored = TranslationCache(self.cache, _cache_settings(repairer), REPAIR_CACHE)
            for left in self._fill(stored, distinct, repairer):
                self.progress((number + 1) * len(distinct) - left, len(self.repairers) * len(distinct))
            repairs = [_Repaired(*json.loads(stored.known[key])) for key in keys]
            outputs.append(_output(repairer.name, repairs[: len(problems)]))
            if bare:
                outputs.append(_output(unaided(repairer.name), repairs[len(problems) :]))
        return outputs

    def _key(self, problem: Problem) -> str:
        return f"{self.pair} {problem.key}"

    def _fill(
        self, stored: TranslationCache, problems: Mapping[str, Problem], repairer: Repairer
    ) -> Iterator[int]:
        """Repairs what the cache lacks, and yields how many are still to do."""
        wanted = [key for key in problems if key not in stored.known]
        wanted.sort(key=lambda key: len(problems[key].source.text))  # Like lengths batch best.
        model = cache(repairer.load)
        yield len(wanted)
        while wanted:
            chunk, wanted = wanted[:_CHUNK], wanted[_CHUNK:]
            repairs = self._repair([problems[key] for key in chunk], repairer, model)
            stored.add(dict(zip(chunk, map(json.dumps, repairs), strict=True)))
            yield len(wanted)

    def _repair(
        self, problems: Sequence[Problem], repairer: Repairer, model: Callable[[], Model | None]
    ) -> list[_Repaired]:
        decoder = repairer.decoder
        requests = [
            Request(
                one.source,
                self.pair,
                decoder=decoder,
                priority="batch",
                found=tuple(one.matches),
                lexicon=one.known.lexicon if repairer.guarded else Lexicon(),
                model_only=not repairer.guarded,
            )
            for one in problems
        ]
        decoded = self.decode(requests, model())
        if repairer.info and any(repair.model and repair.decoder != decoder for repair in decoded):
            raise UserError("bad_request", f"{repairer.info.name} cannot use the {decoder} decoder.")
        return [_Repaired(repair.suggestion().target.text, repair.rounds) for repair in decoded]


def unaided(system: str) -> str:
    """The name of a system when it is given no match."""
    return f"{system}, no match"


def _output(system: str, repairs: Sequence[_Repaired]) -> Output:
    return Output(system, [repair.text for repair in repairs], [repair.rounds for repair in repairs])

"""A model folder: its config, its weights and its scores. Reading the config needs no torch."""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, TypeAdapter, ValidationError

from nat_core.errors import ModelError
from nat_core.files import write_json

FORMAT = 2  # A folder of format 1 has no `system`, and is read with the default one.
SHIPPED = Path(__file__).parents[1] / "shipped"
CONFIG, ADAPTER, GATE, SCORES = "config.json", "adapter.safetensors", "gate.safetensors", "scores.json"
OWN_BACKBONE = "./transformer"  # of a model that was trained from scratch, inside its folder
FULL_RANK = -1  # every weight is trained
LANGUAGE_TOKEN = re.compile(r">>\w+<<")  # tells a multilingual Marian model its target


@dataclass(frozen=True)
class Tuning:
    """Settings of the edit loop, chosen on held-out units."""

    delete_above: FiniteFloat = 0.5  # the delete head's probability at which a token goes
    memory_bias: FiniteFloat = 1.5  # on the logit of the token that the memory's own repair has next
    fill_passes: PositiveInt = 3  # in which `parallel` fills one round's slots
    max_rounds: PositiveInt = 10
    shared_pass: bool = False  # `sequential` takes its gaps from the pass that deletes
    whole_words: bool = False  # causal checks mend `parallel`'s half words, and any doubled phrase


@dataclass(frozen=True)
class Calibration:
    """Logistic weights by feature name, and the confidence under which the raw match is offered."""

    edit: dict[str, float]
    repair: dict[str, float]
    scratch: dict[str, float]
    threshold: float


@dataclass(frozen=True)
class System:
    """How a model decodes. The defaults are Retouche's own way, and the presets have the paper's."""

    name: str = "retouche"
    match_in_source: bool = True  # the encoder sees the match
    match_as_draft: bool = True  # or else the draft starts empty
    heads: bool = True  # it has learnt to delete and to open slots
    causal: bool = True  # it has learnt to write from left to right
    safeguards: bool = True  # numbers are carried over without the model, and doubtful repairs taken back

    @property
    def decoders(self) -> tuple[str, ...]:
        """The first stands in for any that it lacks."""
        return ("sequential",) * self.causal + ("parallel",) * self.heads

    def __post_init__(self) -> None:
        if not self.decoders:
            raise ValueError("a system needs `heads` or `causal`")


@dataclass(frozen=True)
class ModelConfig:
    source: str
    target: str
    backbone: str
    task: str  # the prefix that tells T5 what to do, or a Marian model's `LANGUAGE_TOKEN`
    rank: Annotated[int, Field(ge=FULL_RANK)] = 32  # 0 for the gate
    source_diff: bool = True
    tuning: Tuning = field(default_factory=Tuning)
    calibration: dict[str, Calibration] = field(default_factory=dict)  # by decoder
    system: System = field(default_factory=System)
    back_translated: bool = False  # some of the units that it was trained on were


_CONFIG = TypeAdapter(ModelConfig)


class _Header(BaseModel):
    format: int


def read_config(folder: Path) -> ModelConfig:
    path = folder / CONFIG
    try:
        values = json.loads(path.read_text(encoding="utf-8-sig"))
        if _Header.model_validate(values).format > FORMAT:
            raise ModelError(
                "bad_model", f"{folder} has model format {values['format']}; upgrade Retouche to open it."
            )
        config = _CONFIG.validate_python(values)
        if config.backbone == OWN_BACKBONE:
            return replace(config, backbone=str((folder / OWN_BACKBONE).resolve()))
        return config
    except OSError as error:
        raise ModelError("bad_model", f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            cause = "; ".join(f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:3])
        raise ModelError("bad_model", f"{path} is not a Retouche model's config. {cause}.") from error


def write_config(folder: Path, config: ModelConfig) -> None:
    values = {"format": FORMAT, **asdict(config)}
    if Path(config.backbone) == (folder / OWN_BACKBONE).resolve():
        values["backbone"] = OWN_BACKBONE
    write_json(folder / CONFIG, values)

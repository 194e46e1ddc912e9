"""The trainer's settings, and the systems of the TM-LevT paper as presets. This imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from nat_core.model.config import SHIPPED, System, Tuning, read_config


@dataclass(frozen=True)
class Recipe:
    steps: int = 1000
    batch_tokens: int = 700  # encoder and reference tokens in one process's batch
    learning_rate: float = 2e-3
    head_learning_rate: float = 1e-3  # in full training, of everything that is not the backbone
    warm_up: int = 30
    decay_share: float = 0.6  # the rate falls to zero over this last share of the steps
    seed: int = 1
    weights: dict[str, float] = field(default_factory=dict)  # by memory: a factor on its units' rate
    scratch_share: float = 0.12  # of examples that are given no match
    tagged_share: float = 0.05  # of examples that get a made-up pair of tags, which corpora mostly lack
    term_share: float = 0.08  # of examples that may get a word of the reference in their source, as a term
    twin_share: float = 0.15  # of fair matches that may give way to the unit with one word changed
    minimal_pair_share: float = 0.0  # of examples that give way to a unit whose match differs in meaning
    capitals_share: float = 0.0  # of examples that may get a word and its translation in capitals
    imperative_share: float = 0.6  # of French instructions that are changed from the infinitive
    self_prediction_after: int = 150  # steps before the model's own deletions join the oracle's
    # The share of rows that each non-causal pass sees. The causal pass and the first deletion see all.
    gap_share: float = 0.5
    fill_share: float = 0.65
    final_deletion_share: float = 0.2  # of the filled rows
    finished_share: float = 0.12  # of gap rows that see the reference, and learn to add nothing

    # What the paper's systems differ in, from each other and from Retouche.
    causal_loss: bool = True
    edit_losses: bool = True
    even_losses: bool = False  # all weigh the same
    match_in_source: bool = True
    match_as_draft: bool = True
    delete_noised: bool = False  # a noised reference goes through the initial deletion too
    self_prediction: bool = True
    early_gap_weight: float = 0.6  # of the gaps that are foreseen in the pass that deletes
    empty_share: float = 0.25  # of noised references that lose every token
    begun_share: float = 0.5  # of fill rows in which the head of each gap is filled in already
    depth_decay: float = 0.8  # of a slot's weight in the loss, for each slot before it in its gap

    # For long runs.
    prepared: bool = False  # the sampler is `Epochs`, not `Curriculum`; runs and scores store this name
    examples: int = 0  # if set, the run sees exactly this many
    accumulate: int = 1  # batches that each process takes for one step
    precision: Literal["auto", "float32", "bfloat16", "int8"] = "auto"
    schedule: Literal["linear", "inverse_sqrt"] = "linear"
    dropout: float = 0.0
    label_smoothing: float = 0.0

    def rate_factor(self, step: int) -> float:
        if self.schedule == "inverse_sqrt":
            warmed = (step + 1) / self.warm_up
            return min(warmed, float(warmed**-0.5))
        remaining = (self.steps - step) / (self.decay_share * self.steps)
        return min(1.0, (step + 1) / min(self.warm_up, max(1, self.steps // 5)), remaining)


# The shares that `retouche train --share` sets, by their names there. The two left out have bounds.
SHARES = {
    setting.name.removesuffix("_share"): setting.name
    for setting in fields(Recipe)
    if setting.name.endswith("_share") and setting.name not in ("decay_share", "scratch_share")
}

Distilled = Literal["references", "references and matches"]


@dataclass(frozen=True)
class Preset:
    """How a system decodes, and where its training departs from the `Recipe`'s defaults."""

    system: System
    own_tuning: Tuning | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    source_diff: bool = False
    distilled: Distilled | None = None  # what a teacher's translations replace

    @property
    def tuning(self) -> Tuning:
        """Its own, or else that of the shipped models. Nothing in theirs depends on the language."""
        return self.own_tuning or read_config(SHIPPED / "en-fr").tuning

    @property
    def recipe(self) -> dict[str, Any]:
        """Its fields of a `Recipe`: it is trained for the way that it decodes, but for its `changes`."""
        system = self.system
        return {
            "causal_loss": system.causal,
            "edit_losses": system.heads,
            "match_in_source": system.match_in_source,
            "match_as_draft": system.match_as_draft,
            **self.changes,
        }

    def variant(self, name: str, changes: Mapping[str, Any] | None = None, **decoding: Any) -> "Preset":
        system = replace(self.system, name=name, **decoding)
        return replace(self, system=system, changes={**self.changes, **(changes or {})})


RETOUCHE = Preset(System(), source_diff=True)

# The systems of Xu, Crego and Yvon.
_TM_LEVT = Preset(
    System("tm-levt", causal=False, safeguards=False),
    Tuning(fill_passes=1, max_rounds=10),
    {
        "prepared": True,
        "scratch_share": 0.5,
        "delete_noised": True,
        "self_prediction_after": 0,
        "even_losses": True,
        **dict.fromkeys(("gap_share", "fill_share", "final_deletion_share", "depth_decay"), 1.0),
        # Retouche's own additions.
        **dict.fromkeys(("tagged_share", "term_share", "twin_share", "imperative_share"), 0.0),
        **dict.fromkeys(("finished_share", "early_gap_weight", "empty_share", "begun_share"), 0.0),
    },
)
_LEVT = _TM_LEVT.variant("levt", {"delete_noised": False}, match_as_draft=False)
_AR = _TM_LEVT.variant("ar", match_as_draft=False, heads=False, causal=True)

SYSTEMS = {
    preset.system.name: preset
    for preset in (
        RETOUCHE,
        _AR,
        _LEVT,
        _LEVT.variant("levt-from-match", {"match_as_draft": False}, match_as_draft=True),
        _TM_LEVT,
        _TM_LEVT.variant("no-target-match", match_as_draft=False),
        _TM_LEVT.variant("no-source-match", match_in_source=False),
        _TM_LEVT.variant("no-final-deletion", {"final_deletion_share": 0.0}),
        _TM_LEVT.variant("no-self-prediction", {"self_prediction": False}),
        _AR.variant("teacher", {"scratch_share": 1.0}, match_in_source=False),
        replace(_TM_LEVT.variant("kd"), distilled="references"),
        replace(_TM_LEVT.variant("kd-tm"), distilled="references and matches"),
    )
}

FULL = {"learning_rate": 2e-4}
FROM_SCRATCH = {
    "prepared": True,
    "learning_rate": 5e-4,
    "head_learning_rate": 5e-4,
    "warm_up": 4000,
    "dropout": 0.1,
    "label_smoothing": 0.1,
}

PAPER = "paper"  # not a system: it trains one from scratch, with the settings of the paper's Appendix B


def paper_settings(system: System) -> dict[str, Any]:
    rate, warm_up = (5e-4, 10_000) if system.heads else (7e-4, 4000)
    rates = {"learning_rate": rate, "head_learning_rate": rate, "warm_up": warm_up}
    return rates | {"schedule": "inverse_sqrt", "steps": 300_000, "batch_tokens": 8192}

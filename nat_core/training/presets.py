"""The systems and the settings of the TM-LevT paper (Xu, Crego and Yvon), as data. This imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from nat_core.folder import SHIPPED, System, Tuning, read_config

Distilled = Literal["references", "references and matches"]


@dataclass(frozen=True)
class Preset:
    """How a system decodes, and where its training departs from the `Recipe`'s defaults."""

    system: System
    tuning: Tuning
    changes: Mapping[str, Any] = field(default_factory=dict)
    source_diff: bool = False
    distilled: Distilled | None = None  # what a teacher's translations replace

    @property
    def recipe(self) -> dict[str, Any]:
        """A system is trained for the way that it decodes, unless its changes say otherwise."""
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


# A new adapter decodes as the shipped ones do. Nothing in their tuning depends on the language.
RETOUCHE = Preset(System(), read_config(SHIPPED / "en-fr").tuning, source_diff=True)

_TM_LEVT = Preset(
    System("tm-levt", causal=False, safeguards=False),
    Tuning(keep_bias=0.0, fill_passes=1, max_rounds=10),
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

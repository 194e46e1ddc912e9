"""The trainer's settings."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    steps: int = 1000
    batch_tokens: int = 700  # encoder and reference tokens in one process's batch
    learning_rate: float = 2e-3
    head_learning_rate: float = 1e-3  # in full training, of everything that is not the backbone
    warm_up: int = 30
    decay_share: float = 0.6  # the rate falls to zero over this last share of the steps
    seed: int = 1
    scratch_share: float = 0.12  # of examples that are given no match
    tagged_share: float = 0.05  # of examples that get a made-up pair of tags, which corpora mostly lack
    term_share: float = 0.08  # of examples that may get a word of the reference in their source, as a term
    twin_share: float = 0.15  # of fair matches that may give way to the unit with one word changed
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
    prepared: bool = False  # examples are read from disk, and come round in plain epochs
    examples: int = 0  # if set, the run sees exactly this many prepared ones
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

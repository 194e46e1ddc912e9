"""The trainer's settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    steps: int = 1000
    batch_tokens: int = 700  # encoder and reference tokens in one process's batch
    learning_rate: float = 2e-3
    head_learning_rate: float = 1e-3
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

    def rate_factor(self, step: int) -> float:
        remaining = (self.steps - step) / (self.decay_share * self.steps)
        return min(1.0, (step + 1) / min(self.warm_up, max(1, self.steps // 5)), remaining)

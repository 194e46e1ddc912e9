"""One training step of TM-LevT: initial deletion, placeholders, fill, final deletion, and the causal loss."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from nat_core.model.backbone.transformer import Encoded
from nat_core.model.encoding import Encoding
from nat_core.model.levt import GAP_CLASSES, TmLevT
from nat_core.model.oracle import alignment, gap_sizes
from nat_core.training.recipe import Recipe

WEIGHTS = {"causal": 1.0, "delete": 1.0, "gap": 0.5, "fill": 0.4, "final_delete": 0.3}
Places = dict[int, list[int | None]]  # by row: where in the reference each token of a draft is, if it is


class Lesson(NamedTuple):
    """An example as token ids. `draft` is None when there is no match to start from."""

    encoding: Encoding
    draft: list[int] | None
    reference: list[int]


class Shortlist:
    """The pieces that a batch's softmax covers. Most of a multilingual table never occurs in one target."""

    def __init__(self, model: TmLevT, pieces: set[int] | None, smoothing: float = 0.0) -> None:
        """With no `pieces`, it covers them all."""
        vocabulary = model.vocabulary
        self._model, self._smoothing = model, smoothing
        self._ids, self._pretrained = torch.arange(len(vocabulary), device=model.device), None
        if pieces is not None:
            self._pretrained = self._ids[sorted(p for p in pieces if p < vocabulary.pretrained)]
            self._ids = torch.cat([self._pretrained, self._ids[vocabulary.pretrained :]])

    def losses(self, states: Tensor, targets: list[int]) -> tuple[Tensor, Tensor]:
        """The loss of each state, and the id that it would write."""
        logits = self._model.embeddings.logits(states, self._pretrained)
        columns = torch.searchsorted(self._ids, torch.tensor(targets, device=states.device))
        losses = functional.cross_entropy(logits, columns, reduction="none", label_smoothing=self._smoothing)
        return losses, self._ids[logits.detach().argmax(1)]


class Objective:
    """The named losses of one batch."""

    def __init__(
        self,
        model: TmLevT,
        recipe: Recipe,
        lessons: Sequence[Lesson],
        pieces: set[int] | None,
        random: Random,
    ) -> None:
        self._model, self._recipe, self._lessons, self._random = model, recipe, lessons, random
        seen = {token for lesson in lessons for token in lesson.encoding.ids + lesson.reference}
        self._shortlist = Shortlist(model, None if pieces is None else pieces | seen, recipe.label_smoothing)
        self._encoded: Encoded = model.encode([lesson.encoding for lesson in lessons])

    def losses(self, self_prediction: bool) -> dict[str, Tensor]:
        losses = {"causal": self._causal()} if self._recipe.causal_loss else {}
        return losses | (self._edits(self_prediction) if self._recipe.edit_losses else {})

    def _edits(self, self_prediction: bool) -> dict[str, Tensor]:
        losses = {}
        drafts = {row: lesson.draft for row, lesson in enumerate(self._lessons) if lesson.draft}
        kept = {row: self._noised(row) for row in range(len(self._lessons)) if row not in drafts}
        if self._recipe.delete_noised:
            drafts |= {row: [self._lessons[row].reference[p] for p in kept[row]] for row in kept if kept[row]}
        early: Tensor | float = 0.0
        if drafts:
            states, places = self._decode_bidirectional(drafts)
            losses["delete"], survivors = self._deletion(states, places, self_prediction)
            if self._recipe.early_gap_weight:
                early = self._recipe.early_gap_weight * self._early_gaps(states, places)
            kept |= survivors
        sampled = self._sample(kept, self._recipe.gap_share)
        losses["gap"] = early + self._gaps({row: kept[row] for row in sampled})
        unfinished = [row for row in kept if len(kept[row]) < len(self._lessons[row].reference)]
        if unfinished:
            rows = self._sample(unfinished, self._recipe.fill_share)
            losses["fill"], filled = self._fill({row: kept[row] for row in rows})
            if self._recipe.final_deletion_share:
                rows = self._sample(filled, self._recipe.final_deletion_share)
                losses["final_delete"], _ = self._deletion(
                    *self._decode_bidirectional({row: filled[row] for row in rows}), False
                )
        return losses

    def _causal(self) -> Tensor:
        vocabulary = self._model.vocabulary
        references = [lesson.reference for lesson in self._lessons]
        states, _ = self._model.decode_causal([[vocabulary.start, *ids] for ids in references], self._encoded)
        targets = [token for ids in references for token in (*ids, vocabulary.end)]
        return self._shortlist.losses(states, targets)[0].mean()

    def _decode_bidirectional(self, drafts: dict[int, list[int]]) -> tuple[Tensor, Places]:
        states, _ = self._model.decode_bidirectional([*drafts.values()], self._encoded.select([*drafts]))
        return states, {row: alignment(draft, self._lessons[row].reference) for row, draft in drafts.items()}

    def _early_gaps(self, states: Tensor, places: Places) -> Tensor:
        """The gap before each token that is to stay, foreseen in the pass that deletes."""
        sizes: list[int] = []
        for row, found in places.items():
            gaps = iter(gap_sizes([at for at in found if at is not None], len(self._lessons[row].reference)))
            sizes += [-1, *(-1 if at is None else next(gaps) for at in found), next(gaps)]
        return self._gap_loss(states, sizes)

    def _deletion(
        self, states: Tensor, places: Places, self_prediction: bool
    ) -> tuple[Tensor, dict[int, list[int]]]:
        """The loss, and the places in the reference of the tokens that survive."""
        is_token = [inside for row in places.values() for inside in (False, *[True] * len(row), False)]
        logits = self._model.delete_head(states)[torch.tensor(is_token), 0]
        labels = logits.new_tensor([place is None for row in places.values() for place in row])
        predicted = iter(((logits > 0) & self_prediction).tolist())
        survivors = {
            row: [place for place in row_places if not next(predicted) and place is not None]
            for row, row_places in places.items()
        }
        return functional.binary_cross_entropy_with_logits(logits, labels), survivors

    def _gaps(self, kept: dict[int, list[int]]) -> Tensor:
        drafts, sizes = [], []
        for row, places in kept.items():
            reference = self._lessons[row].reference
            if self._random.random() < self._recipe.finished_share:
                places = [*range(len(reference))]
            drafts.append([reference[place] for place in places])
            sizes += [-1, *gap_sizes(places, len(reference))]  # no gap lies before the start token
        states, _ = self._model.decode_bidirectional(drafts, self._encoded.select([*kept]))
        return self._gap_loss(states, sizes)

    def _gap_loss(self, states: Tensor, sizes: list[int]) -> Tensor:
        labels = torch.tensor(sizes, device=states.device).clamp(max=GAP_CLASSES - 1)
        return functional.cross_entropy(self._model.gap_head(states), labels, ignore_index=-1)

    def _fill(self, kept: dict[int, list[int]]) -> tuple[Tensor, dict[int, list[int]]]:
        """The loss, and each draft as the model would fill it."""
        placeholder = self._model.vocabulary.placeholder
        drafts = {row: self._with_slots(self._lessons[row].reference, places) for row, places in kept.items()}
        states, rows = self._model.decode_bidirectional([*drafts.values()], self._encoded.select([*drafts]))
        at, targets, weights = [], [], []
        for start, (row, draft) in zip(rows.starts, drafts.items(), strict=True):
            depth = 0
            for place, token in enumerate(draft):
                depth = depth + 1 if token == placeholder else 0
                if depth:
                    at.append(start + place)  # the state to the slot's left, as in pretraining
                    targets.append(self._lessons[row].reference[place])
                    # Deep in a long gap a piece can only be guessed, and its gradient is mostly noise.
                    weights.append(max(0.2, self._recipe.depth_decay ** (depth - 1)))
        losses, guesses = self._shortlist.losses(states[at], targets)
        weight, guess = losses.new_tensor(weights), iter(guesses.tolist())
        filled = {
            row: [next(guess) if t == placeholder else t for t in draft] for row, draft in drafts.items()
        }
        return (losses * weight).sum() / weight.sum(), filled

    def _with_slots(self, reference: list[int], kept: list[int]) -> list[int]:
        """Some rows have the head of each gap filled in already, as a later fill pass finds it."""
        draft = list(reference)
        begun = self._random.random() < self._recipe.begun_share
        for end, size in zip([*kept, len(reference)], gap_sizes(kept, len(reference)), strict=True):
            slots = self._random.randint(1, size) if begun and size else size
            draft[end - slots : end] = [self._model.vocabulary.placeholder] * slots
        return draft

    def _noised(self, row: int) -> list[int]:
        length = len(self._lessons[row].reference)
        # Decoding from scratch starts with nothing, which uniform noise alone would seldom show.
        empty = self._random.random() < self._recipe.empty_share
        count = 0 if empty else int(length * self._random.random())
        return sorted(self._random.sample(range(length), count))

    def _sample(self, rows: Sequence[int] | dict[int, list[int]], share: float) -> list[int]:
        return sorted(self._random.sample(sorted(rows), max(1, round(share * len(rows)))))

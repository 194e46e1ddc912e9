"""Fits the shipped rankers on units that are held out of some memories.

    python -m benchmarks.ranker alone CACHE ../shared/domains/*/*.memory.tsv
    python -m benchmarks.ranker joined CACHE ../shared/domains/en-{fr,de}/*.memory.tsv

A memory's folder is named after its pair. `joined` needs `alone`, and the pair's model. A fifth of the units
are kept out of the fit, and their scores are printed. CACHE is a folder for the slow steps' results: empty
it when the code or a model has changed.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from backend.models.loading import Models
from backend.repair.memory.features import memory_features
from backend.repair.memory.proposals import Proposal, Proposals
from backend.repair.memory.ranker import ALONE, CAUTION, JOINED, SHIPPED, Ranker, choose, compressed
from backend.repair.memory.spacing import edited
from backend.repair.parts import Part
from backend.repair.repair import match_sides
from backend.repair.rework import Rework
from backend.settings import Settings
from benchmarks.held_out import Case, cases, decoded, kept
from nat_core.evaluation.scores import Result, band, score_bands
from tm_store.alignment.words import Words, keys_of, segment_of, words_of

WORD_COST = 0.22  # of each word that a proposal adds, against the n-grams that it gains
WIDTH = 128
SEGMENTS_A_STEP = 24


@dataclass(frozen=True)
class Example:
    """Proposals for one target, with their features and what each would really gain."""

    group: str
    result: Result  # with no proposal made
    kept_out: bool
    target: Words
    proposals: Sequence[Proposal]
    features: np.ndarray
    labels: np.ndarray  # n-grams gained, words added, chrF gained


def alone_examples(case: Case) -> Iterator[Example]:
    rework = Rework(case.unit.source, match_sides(case.matches), case.knowledge)
    found = Proposals(rework.revision, rework.localised) if rework.is_aligned else None
    proposals = found.all if found else []
    features = memory_features(rework.revision, found) if found and proposals else np.zeros((0, 0))
    yield _example(case, rework.revision.target, proposals, features)


def joined_examples(case: Case, part: Part) -> Iterator[Example]:
    rework, words, proposals, features = part.rework, part.words, [], np.zeros((0, 0))
    if rework.is_aligned and words:
        recall = rework.recall()
        found = recall.corrections(words)
        if proposals := found.all:
            features = found.features(part.surprises(), recall.choice.gain)
    yield _example(case, words, proposals, features)


def _example(case: Case, target: Words, proposals: Sequence[Proposal], features: np.ndarray) -> Example:
    unit, best = case.unit, case.matches[0] if case.matches else None
    match = best.unit.target.text if best else ""
    result = Result(
        band(best.similarity if best else 0.0), segment_of(target).text.strip(), unit.target.text, match
    )
    labels = _labels(target, words_of(unit.target), proposals)
    for proposal in proposals:
        proposal.ways.clear()
    group = "small memories" if case.small else str(unit.pair)
    return Example(group, result, case.kept_out, target, proposals, features.astype(np.float16), labels)


def _labels(target: Words, reference: Words, proposals: Sequence[Proposal]) -> np.ndarray:
    """What each proposal gains by itself. Two of chrF's orders stand for all six."""

    def keys(words: Words) -> tuple[int, ...]:
        return tuple(keys_of(word).exact for word in words)

    def letters(words: Words) -> str:
        return "".join(word.strip() for word in words)

    by_word, by_letter = (
        _Overlap(keys(target), keys(reference), (1, 2, 3, 4)),
        _Overlap(letters(target), letters(reference), (2, 5)),
    )
    offsets, room = (
        np.cumsum([0, *(len(word.strip()) for word in target)]).tolist(),
        4 * len(letters(reference)),
    )
    rows = []
    for p in proposals:
        start, end, new = offsets[p.start], offsets[p.end], letters(p.words)
        before = by_letter.shared / (room + offsets[-1])
        after = (by_letter.shared + by_letter.gain(start, end, new)) / (
            room + offsets[-1] + len(new) - end + start
        )
        rows.append(
            (
                by_word.gain(p.start, p.end, keys(p.words)) / 4,
                len(p.words) - p.end + p.start,
                250 * (after - before),
            )
        )
    return np.array(rows, np.float32)


class _Overlap:
    """The n-grams that a text shares with its reference."""

    def __init__(self, text, reference, orders: Sequence[int]) -> None:
        self._text, self._orders = text, orders
        self._own, self._wanted = self._ngrams(text), self._ngrams(reference)
        self.shared = (self._own & self._wanted).total()

    def _ngrams(self, text) -> Counter:
        return Counter([text[at : at + n] for n in self._orders for at in range(len(text) - n + 1)])

    def gain(self, start: int, end: int, new) -> int:
        text, own, wanted, reach = self._text, self._own, self._wanted, max(self._orders) - 1
        before, after = text[max(0, start - reach) : start], text[end : end + reach]
        made, broken = self._ngrams(before + new + after), self._ngrams(before + text[start:end] + after)
        touched = (made.keys() | broken.keys()) & wanted.keys()
        return sum(min(own[g] + made[g] - broken[g], wanted[g]) - min(own[g], wanted[g]) for g in touched)


def fit(
    examples: Sequence[Example], epochs: int = 12, width: int = WIDTH, word_cost: float = WORD_COST
) -> Ranker:
    """Learns each proposal's gain, its harm and whether it helps, and to prefer the best of its rivals."""
    torch.manual_seed(0)
    examples = [example for example in examples if example.proposals]
    rows = compressed(np.concatenate([example.features for example in examples]).astype(np.float32))
    mean, spread = rows.mean(0), rows.std(0) + 0.05
    inputs = torch.tensor((rows - mean) / spread)
    ngrams, added, chrf = torch.tensor(np.concatenate([example.labels for example in examples])).T
    gains, harms = ngrams - word_cost * added, (-chrf - 2).clamp(0, 8) / 4
    helps = (ngrams - 0.5 * added > 0).float()
    proposals = [(n, p) for n, example in enumerate(examples) for p in example.proposals]
    # A long edit's gain varies more, and must not drown the others.
    weights = torch.tensor([4 / (3 + len(p.words) + p.end - p.start) for _, p in proposals])
    rivals = torch.tensor([hash((n, p.changes or p.start)) for n, p in proposals])
    places = torch.arange(len(inputs)).split([len(example.proposals) for example in examples])
    first, second, last = (
        torch.nn.Linear(len(mean), width),
        torch.nn.Linear(width, width // 2),
        torch.nn.Linear(width // 2, 3),
    )
    network = torch.nn.Sequential(
        first, torch.nn.ReLU(), torch.nn.Dropout(0.15), second, torch.nn.ReLU(), last
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    batches = [b for _ in range(epochs) for b in torch.randperm(len(examples)).split(SEGMENTS_A_STEP)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, len(batches), pct_start=0.1)
    for batch in batches:
        at = torch.cat([places[n] for n in batch.tolist()])
        gain, harm, odds = network(inputs[at]).T
        loss = ((gain - gains[at]) ** 2 * weights[at]).mean() + 0.5 * ((harm - harms[at]) ** 2).mean()
        loss += torch.nn.functional.binary_cross_entropy_with_logits(odds, helps[at])
        loss -= _expected_gain(gain, gains[at], rivals[at])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    layers = [
        (layer.weight.detach().numpy().T, layer.bias.detach().numpy()) for layer in (first, second, last)
    ]
    scaled = layers[0][0] / spread[:, None]
    return Ranker([(scaled, layers[0][1] - mean @ scaled), *layers[1:]])


def _expected_gain(foreseen: torch.Tensor, gains: torch.Tensor, rivals: torch.Tensor) -> torch.Tensor:
    """Of a soft choice among each set of rivals, in which making none of them gains nothing."""
    sets, owner = rivals.unique(return_inverse=True)
    zeros, sharp = torch.zeros(len(sets)), 2.5 * foreseen
    highest = zeros.scatter_reduce(0, owner, sharp.detach(), "amax")
    odds = (sharp - highest[owner]).exp()
    return (
        zeros.index_add(0, owner, odds * gains) / (zeros.index_add(0, owner, odds) + (-highest).exp())
    ).mean()


def results(examples: Sequence[Example], ranker: Ranker) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for example in examples:
        worths = ranker.scores(example.features.astype(np.float32))[0] if example.proposals else []
        words = edited(example.target, choose(example.proposals, worths))
        groups[example.group].append(replace(example.result, hypothesis=segment_of(words).text.strip()))
    return groups


def save(ranker: Ranker, name: str) -> None:
    SHIPPED.mkdir(exist_ok=True)
    arrays = {
        f"{number}.{kind}": np.ascontiguousarray(array)
        for number, layer in enumerate(ranker.layers)
        for kind, array in zip(("weights", "biases"), layer, strict=True)
    }
    save_file(arrays, SHIPPED / f"{name}.safetensors")


def examples_of(name: str, path: Path, cache: Path, models: Models) -> list[Example]:
    def make() -> list[Example]:
        if name == ALONE:
            return [e for case in cases(path, cache) if case.matches for e in alone_examples(case)]
        return [e for case, _, part, _ in decoded(path, cache, models) for e in joined_examples(case, part)]

    return kept(path, cache / name, make)


def report(examples: Sequence[Example], ranker: Ranker) -> None:
    """Prints BLEU before and after the ranker's edits, and the share that is worse than the match."""
    for group, after in sorted(results(examples, ranker).items()):
        language = group[-2:]
        before = score_bands([example.result for example in examples if example.group == group], language)
        scores = (
            f"{band} {before[band]['bleu']} to {found['bleu']}, "
            f"{found['worse_percent']}% of {found['segments']}"
            for band, found in score_bands(after, language).items()
            if band != "all"
        )
        print(f"{group}: {'; '.join(scores)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=(ALONE, JOINED))
    parser.add_argument("cache", type=Path)
    parser.add_argument("memories", type=Path, nargs="+")
    args = parser.parse_args()
    models = Models(Settings(args.cache, ""))
    examples = [e for path in args.memories for e in examples_of(args.name, path, args.cache, models)]
    ranker = fit([example for example in examples if not example.kept_out])
    save(ranker, args.name)
    report([example for example in examples if example.kept_out], replace(ranker, caution=CAUTION[args.name]))


if __name__ == "__main__":
    main()

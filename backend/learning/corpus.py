"""The examples of several memories, built and decoded by all the processes of a run together."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import zip_longest

from tqdm import tqdm

from backend.learning.examples import Split, build_examples, split_memory
from backend.suggestion import MATCHES, VOTERS
from nat_core.decoding.runtime import Runtime
from nat_core.evaluation.trials import Trial, run_trials
from nat_core.example import Example
from nat_core.training.processes import Processes
from nat_core.vocabulary import Vocabulary
from tm_store.languages import Pair
from tm_store.store import Store
from tm_store.unit import Unit

_TRIAL_CHUNK = 256


class Corpus:
    def __init__(
        self,
        store: Store,
        memories: Sequence[str],
        pair: Pair,
        processes: Processes,
        count: Callable[[int, int], None] | None = None,
    ) -> None:
        """`count` is told how many of a memory's units have their matches, of how many."""
        self.store, self.processes, self._count = store, processes, count
        self.memories, self.pair = sorted(set(memories)), pair

    @cached_property
    def splits(self) -> list[Split]:
        """They hold every unit, so a run on prepared examples never asks for them."""
        return [split_memory(self.store, memory, self.pair) for memory in self.memories]

    def training(self, vocabulary: Vocabulary, most: int | None = None) -> dict[str, list[Example]]:
        """By memory; with `most`, from at most that many units of each, evenly spread."""
        return {
            split.memory: self._build(
                split, split.training[:: -(-len(split.training) // most) if most else 1], vocabulary
            )
            for split in self.splits
            if split.training
        }

    def held_out(self, vocabulary: Vocabulary, splits: Sequence[Split] = ()) -> list[Example]:
        """The memories take turns, so that any first part is a fair sample."""
        built = [self._build(split, split.held_out, vocabulary, VOTERS) for split in splits or self.splits]
        return [example for turn in zip_longest(*built) for example in turn if example]

    def trials(self, runtime: Runtime, examples: Sequence[Example], decoder: str) -> list[Trial]:
        processes = self.processes
        share, trials = examples[processes.rank :: processes.count], []
        with tqdm(desc=f"Validating ({decoder})", total=len(share), leave=False, disable=self.quiet) as bar:
            for start in range(0, len(share), _TRIAL_CHUNK):
                trials += run_trials(runtime, share[start : start + _TRIAL_CHUNK], decoder)
                bar.update(len(trials) - bar.n)
        return processes.gather(trials)

    @property
    def quiet(self) -> bool | None:
        """None lets tqdm draw only on a terminal."""
        return None if self.processes.leads else True

    def _build(
        self, split: Split, units: Sequence[Unit], vocabulary: Vocabulary, matches: int = MATCHES
    ) -> list[Example]:
        processes = self.processes
        share = units[processes.rank :: processes.count]
        counted = tqdm(share, desc=f"Matching {split.memory}", unit=" units", leave=False, disable=self.quiet)
        built = []
        for unit in counted:
            built.append([*build_examples(self.store, split, [unit], vocabulary.covers, matches)])
            if self._count:
                self._count(len(built), len(share))
        return [example for examples in processes.gather(built) for example in examples]

"""Sequence-level distillation: a teacher's translations take the place of people's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy
from numpy.typing import NDArray

from nat_core.decoding.job import Job
from nat_core.decoding.loop import decode_all
from nat_core.decoding.runtime import Runtime
from nat_core.model.example import Example, Text
from nat_core.model.vocabulary import Token
from nat_core.training.sampler import WAYS, Draws


def drawn(steps: Iterable[Draws], examples: int) -> NDArray[numpy.bool]:
    """Which draws a run sees, as [examples, WAYS]. The teacher is spared the rest of the dataset."""
    seen = numpy.zeros(examples * WAYS, bool)
    for draws in steps:
        seen[draws] = True
    return seen.reshape(examples, WAYS)


def distil(
    teacher: Runtime, examples: Sequence[Example], seen: NDArray[numpy.bool], matches_too: bool
) -> list[Example]:
    rows = [*zip(examples, seen, strict=True)]
    sources = [example.source for example, ways in rows if ways.any()]
    if matches_too:
        sources += [
            m.source for e, ways in rows for m, used in zip(e.matches, ways[1:], strict=False) if used
        ]
    said = _translations(teacher, sources)
    distilled = []
    for example in examples:
        matches = example.matches
        if matches_too:
            matches = tuple(replace(m, target=said.get(m.source) or m.target) for m in matches)
        distilled.append(Example(example.source, matches, said.get(example.source) or example.reference))
    return distilled


def _translations(teacher: Runtime, sources: Iterable[Text]) -> dict[Text, Text]:
    """With no match, so that nothing of a person's translation reaches the student this way."""
    jobs = [Job(Example(text), teacher.vocabulary) for text in dict.fromkeys(sources)]
    for _ in decode_all(teacher, jobs, "sequential"):
        pass
    return {job.example.source: _text(job.draft.tokens) for job in jobs}


def _text(tokens: Sequence[Token]) -> Text:
    parts: Text = ()
    plain = ""
    for at, token in enumerate(tokens):
        plain += token.space if at else ""
        if token.symbol:
            parts, plain = (*parts, plain, token.symbol), ""
        else:
            plain += token.body
    return tuple(part for part in (*parts, plain) if part)

"""Pairs the sentences of two documents: first by their form, and then by words that each pass learns anew."""

from collections.abc import Callable, Sequence

from tm_store.alignment.lexicon import Lexicon
from tm_store.documents.aligning.evidence import Form, Landmarks, Text, Wording
from tm_store.documents.aligning.lattice import Band, Bead, Evidence, likeliest_beads
from tm_store.formats.base import Row

MAX_DRIFT = 500  # sentences by which one document may run ahead of the other

_USUAL_SHAPES = {(1, 1): 0.88, (2, 1): 0.03, (1, 2): 0.03}
_SHAPES = _USUAL_SHAPES | {(3, 1): 0.002, (1, 3): 0.002, (2, 2): 0.002}
_REACHES = (12, 8, 6, 6)  # of each pass that reads words, round the path of the pass before
_TEACHING = 0.2  # the least chance of a bead whose words are learnt from


def pair_sentences(
    source: Sequence[Row],
    target: Sequence[Row],
    memory: Lexicon,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Bead]:
    """The beads, in order, each with its chance of being right. Sentences that are in none are unpaired."""
    texts, sizes = (Text(source), Text(target)), (len(source), len(target))
    evidence = _both(Form(*texts, []), Landmarks(*texts))
    beads = likeliest_beads(Band.around([], *sizes, MAX_DRIFT), _USUAL_SHAPES, evidence)
    for done, reach in enumerate(_REACHES, 1):
        progress(done, len(_REACHES) + 1)
        teaching = [bead for bead in beads if bead.chance >= _TEACHING]
        evidence = _both(Form(*texts, teaching), Wording(*texts, teaching, memory))
        beads = likeliest_beads(Band.around(beads, *sizes, reach), _SHAPES, evidence)
    return beads


def _both(one: Evidence, other: Evidence) -> Evidence:
    return lambda *cells: one(*cells) + other(*cells)

"""Which closing tag belongs to which opening one, for inline codes, HTML and every format's own tags."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from tm_store.text.segment import Code

#: A kind and a name. Whatever is of neither the kind "open" nor "close" only takes up a position.
NamedTag = tuple[str, Hashable]


def pair_tags(tags: Iterable[NamedTag]) -> dict[int, int]:
    """The position of each close by that of its open, which is the latest unclosed one of its name.

    Pairs come in the order in which they close. Those of different names may cross.
    """
    closes: dict[int, int] = {}
    unclosed: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at, (kind, name) in enumerate(tags):
        if kind == "open":
            unclosed[name].append(at)
        elif kind == "close" and unclosed[name]:
            closes[unclosed[name].pop()] = at
    return closes


def pair_nested(kinds: Iterable[str]) -> dict[int, int]:
    """Pairs tags as brackets are paired, whatever their names."""
    return pair_tags((kind, None) for kind in kinds)


def closes_in_order(tags: Sequence[NamedTag]) -> bool:
    """Whether each close has the name of the innermost tag that is still open. Some may stay open."""
    opens = {close: tags[at][1] for at, close in pair_nested(kind for kind, _ in tags).items()}
    return opens == {at: name for at, (kind, name) in enumerate(tags) if kind == "close"}


def nests(codes: Sequence[Code]) -> bool:
    """Whether each pair opens before it closes, and crosses no other. Half a pair does not count."""
    paired = {c.id for c in codes if c.kind == "open"} & {c.id for c in codes if c.kind == "close"}
    return closes_in_order([(code.kind, code.id) for code in codes if code.id in paired])

"""Choosing among the language pairs of a file, each of whose <file>s can have its own."""

from collections.abc import Collection

from tm_store.formats.reading import closest_languages
from tm_store.formats.xliff.units import Languages
from tm_store.languages import Pair, base_language


def serving(found: Collection[Languages], pair: Pair) -> set[Languages]:
    """Those that stand for the pair: in its own regions if there are such. An unnamed language fits any."""
    near = {
        each
        for each in found
        if (not each.source or closest_languages([each.source], pair.source, pair.target))
        and (not each.target or closest_languages([each.target], pair.target, pair.source))
    }
    if any(each.target == pair.target for each in near):
        return {each for each in near if each.target in (pair.target, None)}
    return near


def only_pair(found: Collection[Languages]) -> Languages | None:
    """None if the languages that are named make more than one pair."""
    sources = _varieties({each.source for each in found if each.source})
    targets = _varieties({each.target for each in found if each.target})
    if len(sources) > 1 or len(targets) > 1:
        return None
    return Languages(next(iter(sources), None), next(iter(targets), None))


def _varieties(tags: set[str]) -> set[str]:
    """Without `en` if `en-US` is there too."""
    return tags - {base_language(tag) for tag in tags if base_language(tag) != tag}


def list_pairs(found: Collection[Languages]) -> str:
    return ", ".join(sorted(map(str, found))[:20])

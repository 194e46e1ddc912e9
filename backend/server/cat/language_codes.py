"""Language codes as CAT tools spell them."""

from collections.abc import Iterable

from tm_store.text.languages import Pair, base_language, normalise_language, primary_subtag

# LibreTranslate's own codes, and the one that Weblate sends Apertium for Bosnian.
_PRIVATE = {"zt": "zh-Hant", "pb": "pt-BR", "hbs-bs": "bs"}
# memoQ's, where they are not ISO's. To ISO, `scr` was Croatian, which memoQ calls `hrv`.
_MEMOQ = {
    "scr": "sr-Latn",
    "scc": "sr-Cyrl",
    "nnb": "nb",
    "boc": "bs-Cyrl",
    "azf": "az-Cyrl",
    "uzn": "uz-Cyrl",
    "uzc": "uz-Cyrl",
    "cgl": "sr-Latn-ME",
    "cgy": "sr-Cyrl-ME",
}
_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}


def read_language(code: str) -> str:
    """`pt_br`, `por-BR` and `pt_BR.UTF-8` are all `pt-BR`; `sr@latin` is `sr-Latn`."""
    locale, _, modifier = code.strip().lower().replace("_", "-").partition("@")
    locale = locale.partition(".")[0]
    first, dash, others = _PRIVATE.get(locale, locale).partition("-")
    language, *rest = normalise_language(_MEMOQ.get(first, first) + dash + others).split("-")
    script = [_MODIFIERS[modifier]] if modifier in _MODIFIERS else []
    subtags = [*script, *rest]
    # A code such as `cnr` implies a script, which gives way to one that is named.
    named = any(len(subtag) == 4 for subtag in subtags)
    return "-".join([bare_language(language) if named else base_language(language), *subtags])


def read_pair(source: str, target: str) -> Pair:
    return Pair.of(read_language(source), read_language(target))


def bare_language(tag: str) -> str:
    return primary_subtag(base_language(tag))


def same_languages(held: Pair, bare: Pair) -> bool:
    sides = (held.source, bare.source), (held.target, bare.target)
    return all(base_language(tag) == base_language(code) or bare_language(tag) == code for tag, code in sides)


def listed_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    """Each pair under every code by which a tool that reads a list of languages may look for it."""
    listed = (
        Pair(source, target)
        for pair in pairs
        for source in _spellings(pair.source)
        for target in _spellings(pair.target)
    )
    return [pair for pair in dict.fromkeys(listed) if pair.source != pair.target]


def _spellings(tag: str) -> tuple[str, str]:
    base = base_language(tag)
    # Weblate falls back from `zh_Hant` to `zh`, and would then be given Simplified Chinese.
    return "zh-Hans" if base == "zh" else base, tag

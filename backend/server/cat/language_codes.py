"""Language codes as CAT tools spell them."""

from collections.abc import Iterable

from tm_store.text.languages import Pair, base_language, normalise_language, primary_subtag

# LibreTranslate's own codes, and the one that Weblate sends Apertium for Bosnian.
_PRIVATE = {"zt": "zh-Hant", "pb": "pt-BR", "hbs-bs": "bs"}
_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}


def read_language(code: str) -> str:
    """`pt_br`, `por-BR` and `pt_BR.UTF-8` are all `pt-BR`; `sr@latin` is `sr-Latn`."""
    locale, _, modifier = code.strip().lower().replace("_", "-").partition("@")
    locale = locale.partition(".")[0]
    language, *rest = normalise_language(_PRIVATE.get(locale, locale)).split("-")
    script = [_MODIFIERS[modifier]] if modifier in _MODIFIERS else []
    return "-".join([base_language(language), *script, *rest])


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

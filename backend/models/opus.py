"""Which OPUS-MT model translates a pair, and the `>>xx<<` token that tells a multilingual one its target."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from backend.errors import UserError
from tm_store.errors import BadLanguageError
from tm_store.text.languages import Pair, base_language, normalise_language, primary_subtag

_PUBLISHER = "Helsinki-NLP"

# By source, the targets that have a model named `opus-mt-SOURCE-TARGET`.
_PLAINLY_NAMED = {
    "en": "af ar bg ca cs cy da de el es et eu fi fr ga gl he hi hu id is it mk mt nl ro ru sk sq sv sw uk "
    "ur vi zh",
    "de": "ar bg cs da el en es et fi fr he hr hu it lt nl pl uk vi",
    "es": "ar bg ca cs da de el en eu fi fr gl he it nl pl ro ru uk vi",
    "fr": "ar bg ca de el en es he hr hu pl ro ru sk sl sv uk vi",
    "it": "de en es fr",
    **dict.fromkeys(["ar", "bg", "ca", "da", "et", "ja", "ko", "pl", "uk", "vi"], "de en es fr"),
    **dict.fromkeys(["nl", "ru", "sk", "sv", "tr"], "en es fr"),
    **dict.fromkeys(["cs", "hu"], "de en fr"),
    **dict.fromkeys(["fi", "zh"], "de en"),
    **dict.fromkeys(["af", "bn", "cy", "eu", "ga", "gl", "hi", "id", "is", "lv", "mk", "mt"], "en"),
    **dict.fromkeys(["sq", "th", "ur"], "en"),
}
# The other models, each with the sources and the targets that it is chosen for.
# English to Korean has none: the hub's `opus-mt-tc-big-en-ko` came with the wrong vocabulary.
_OTHERWISE_NAMED = {
    "opus-mt-tc-big-en-pt": ("en", "pt"),
    "opus-tatoeba-en-ja": ("en", "ja"),  # `opus-mt-en-jap` learnt only from the Bible.
    "opus-mt-en-zlw": ("en", "pl"),
    "opus-mt-tc-big-en-tr": ("en", "tr"),
    "opus-mt-tc-big-en-lt": ("en", "lt"),
    "opus-mt-tc-big-en-lv": ("en", "lv"),
    "opus-mt-tc-big-en-gmq": ("en", "nb nn"),
    "opus-mt-tc-base-en-sh": ("en", "bs hr sr"),
    "opus-mt-en-sla": ("en", "sl"),
    "opus-mt-ROMANCE-en": ("pt ro", "en"),
    "opus-mt-tc-big-el-en": ("el", "en"),
    "opus-mt-tc-big-he-en": ("he", "en"),
    "opus-mt-tc-big-lt-en": ("lt", "en"),
    "opus-mt-tc-big-gmq-en": ("nb nn", "en"),
    "opus-mt-tc-big-zls-en": ("bs hr sl sr", "en"),
    "opus-mt-tc-big-de-zle": ("de", "ru"),
    "opus-mt-tc-big-zle-de": ("ru", "de"),
    "opus-mt-tc-big-itc-itc": ("es fr it pt", "es fr it pt"),
}
_MODELS = {
    (source, target): name
    for name, (sources, targets) in _OTHERWISE_NAMED.items()
    for source in sources.split()
    for target in targets.split()
    if source != target
} | {
    (source, target): f"opus-mt-{source}-{target}"
    for source, targets in _PLAINLY_NAMED.items()
    for target in targets.split()
}
# The token to prefer where a model has several for one language, as `mol` beside `ron`.
_TOKENS = {
    "ar": "ara",
    "bs": "bos_Latn",
    "lv": "lav",
    "nb": "nob",
    "pt": "por",
    "pt-BR": "pob",
    "ro": "ron",
    "sr": "srp_Cyrl",
    "sr-Latn": "srp_Latn",
    "zh": "cmn_Hans",
    "zh-Hant": "cmn_Hant",
}


def listed_model(pair: Pair) -> str | None:
    """The hub's name of the pair's model, if the table has one."""
    name = _MODELS.get(_languages(pair))
    return name and f"{_PUBLISHER}/{name}"


def likely_model(pair: Pair) -> str:
    """The listed model, or else the name that the pair's would have."""
    return listed_model(pair) or "{}/opus-mt-{}-{}".format(_PUBLISHER, *_languages(pair))


def target_token(pair: Pair, backbone: str, tokens: Collection[str]) -> str:
    """The one of a backbone's `>>xx<<` tokens that asks for the pair's target, or "" if it needs none."""
    tags = {token: _tag(token) for token in tokens}
    # Models with one target may have tokens all the same: `opus-mt-zh-en` has `>>zho<<` and `>>eng<<`.
    source, target = _languages(pair)
    targets = [token for token, tag in tags.items() if not tag or _language(tag) != source]
    if len(targets) < 2 or Path(backbone).name.endswith("-en"):
        return ""
    for tag in (pair.target, pair.base.target):
        if (preferred := f">>{_TOKENS.get(tag)}<<") in tokens:
            return preferred
    fitting = {
        token: Pair(pair.source, tag).distance(pair)
        for token, tag in tags.items()
        if tag and base_language(tag) == pair.base.target
    }
    if not fitting and not Path(backbone).name.endswith(f"-{target}"):
        codes = ", ".join(sorted(token.strip("<>") for token in targets)[:20])
        raise UserError("bad_backbone", f"{backbone} does not translate into {pair.target}. It has {codes}.")
    return min(fitting, key=lambda token: (fitting[token], len(token), token), default="")


def _languages(pair: Pair) -> tuple[str, str]:
    return _language(pair.source), _language(pair.target)


def _language(tag: str) -> str:
    return primary_subtag(base_language(tag))


def _tag(token: str) -> str | None:
    with suppress(BadLanguageError):
        return normalise_language(token.strip("<>"))
    return None

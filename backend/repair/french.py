"""As much French as it takes to put a glossary's dictionary form into a sentence."""

import re

_INFINITIVE = re.compile(r"(?:(?<!i)er|fier|(?<!o)ir|ttre|[nou]dre|(?<![ao])ire)$")
_ARTICLE = re.compile(r"\s*(?:l['’]|(?:l[ae]|les|une?|des|ce|cette|ces|votre|vos) )", re.IGNORECASE)
# What follows a preposition is a complement, which stays as it is: "soupapes de sécurité".
_COMPLEMENT = re.compile(r" (?:(?:de|du|des|à|au|aux|en|par|pour|sans|sur|sous|avec|non) |d['’])")


def may_be_verb(term: str) -> bool:
    return bool(_INFINITIVE.search(term.split(" ")[0].lower()))


def opens_with_article(sentence: str) -> bool:
    return bool(_ARTICLE.match(sentence))


def command(verb: str, model: str) -> str | None:
    """The verb in the mood that `model` opens with, "Fermez" or "Fermer", if that can be told."""
    first = model.split(" ")[0]
    if first[:1].isupper():
        verb = verb[0].upper() + verb[1:]
    head, space, rest = verb.partition(" ")
    if first.endswith("ez") and head.endswith("er"):
        return f"{head[:-1]}z{space}{rest}"
    return verb if may_be_verb(first) else None


def plural(term: str) -> str | None:
    """None for what is not a plain noun phrase."""
    complement = _COMPLEMENT.search(term)
    cut = complement.start() if complement else len(term)
    words = term[:cut].split(" ")
    if not all(word.isalpha() for word in words):
        return None
    return " ".join(map(_word_plural, words)) + term[cut:]


def _word_plural(word: str) -> str:
    if word.endswith(("s", "x", "z")) or not word[1:].islower():
        return word
    if word.endswith("al"):
        return f"{word[:-2]}aux"
    return word + ("x" if word.endswith(("au", "eu")) and word not in ("pneu", "bleu") else "s")

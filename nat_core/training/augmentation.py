"""Training examples made from real ones: terms, twins, capitals and the French imperative."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from random import Random

from rapidfuzz.distance import Indel

from nat_core.model.example import Example, Match, Text, spell

_WORD = re.compile(r"[^\W\d_]{3,}")
_LONGEST = 16  # words; longer units cost much and say little about which word is which
_LEAST_COUNT = 3
_LEAST_DICE = 0.4
_LEAST_FORM_DICE = 0.05
_LEAST_FIRST_FORM_DICE = 0.25
_ALIKE = 0.6  # the likeness of two spellings that are taken for forms of one word: "kann" and "können"


class Lexicon:
    """Each source word's likeliest translation, by the Dice coefficient, where the choice is mutual.

    `forms` is freer: it has a word's likeliest translation and those spelt like it, with their coefficients.
    """

    def __init__(self, examples: Iterable[Example]) -> None:
        sources, targets, pairs = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
        for example in examples:
            source, target = sorted(_words(example.source)), sorted(_words(example.reference))
            if len(source) <= _LONGEST:
                sources.update(source)
                targets.update(target)
                pairs.update((word, other) for word in source for other in target)
        scored = [
            (2 * count / (sources[word] + targets[other]), word, other)
            for (word, other), count in pairs.items()
            if count >= _LEAST_COUNT
        ]
        self.translations: dict[str, str] = {}
        taken: set[str] = set()
        rivals: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for dice, word, other in sorted(scored, reverse=True):
            if dice >= _LEAST_FORM_DICE:
                rivals[word][other] = dice
            if dice >= _LEAST_DICE and word not in self.translations and other not in taken:
                self.translations[word] = other
                taken.add(other)
        self._entries = [entry for entry in self.translations.items() if entry[0] != entry[1]]
        self.forms: dict[str, dict[str, float]] = {}
        for word, found in rivals.items():
            first = self.translations.get(word, next(iter(found)))
            if found[first] >= _LEAST_FIRST_FORM_DICE and first != word:
                alike = (other for other in found if _alike(first, other))
                self.forms[word] = {other: found[other] for other in alike}

    def with_term(self, example: Example, random: Random) -> Example:
        """A word that the match lacks stands in the source as its translation, as a required term does."""
        known = {word for match in example.matches for word in _words(match.target)}
        fresh = [entry for entry in self._found(example) if entry[1] not in known]
        if not fresh:
            return example
        word, translation = random.choice(fresh)
        parts = (part for part in example.reference if isinstance(part, str))
        written = next(w for part in parts for w in _WORD.findall(part) if w.lower() == translation)
        return replace(example, source=_swap(example.source, word, written))

    def with_twin(self, example: Example, random: Random) -> Example:
        """The match becomes the unit itself with one word changed, which a model is apt to overlook."""
        found, length = self._found(example), len(_words(example.source))
        if not found or length < 3:
            return example
        (word, translation), (other, its_translation) = random.choice(found), random.choice(self._entries)
        source, target = (
            _swap(example.source, word, other),
            _swap(example.reference, translation, its_translation),
        )
        return replace(example, matches=(Match(source, target, 1 - 1 / length),))

    def with_capitals(self, example: Example, random: Random) -> Example:
        """Puts a word and its translation in capitals, like a contract's defined term, in the match too."""
        if not (found := self._found(example)):
            return example
        word, translation = entry = random.choice(found)
        matches = tuple(
            Match(_upper(match.source, word), _upper(match.target, translation), match.similarity)
            if entry in self._found(Example(match.source, (), match.target))
            else match
            for match in example.matches
        )
        return Example(_upper(example.source, word), matches, _upper(example.reference, translation))

    def _found(self, example: Example) -> list[tuple[str, str]]:
        source, target = _words(example.source), _words(example.reference)
        entries = ((word, self.translations.get(word, "")) for word, times in source.items() if times == 1)
        return [(word, other) for word, other in entries if target[other] == 1 and word != other]


def _alike(word: str, other: str) -> bool:
    return word[0] == other[0] and Indel.normalized_similarity(word, other) >= _ALIKE


def _words(text: Text) -> Counter[str]:
    return Counter(word.lower() for part in text if isinstance(part, str) for word in _WORD.findall(part))


def _swap(text: Text, old: str, new: str) -> Text:
    """The new word takes the old one's capital."""

    return _rewrite(text, old, lambda written: new.capitalize() if written[0].isupper() else new)


def _upper(text: Text, word: str) -> Text:
    return _rewrite(text, word, str.upper)


def _rewrite(text: Text, word: str, change: Callable[[str], str]) -> Text:
    def changed(found: re.Match[str]) -> str:
        return change(found[0]) if found[0].lower() == word else found[0]

    return tuple(_WORD.sub(changed, part) if isinstance(part, str) else part for part in text)


_IRREGULAR = {
    "ouvrir": "ouvrez",
    "choisir": "choisissez",
    "définir": "définissez",
    "saisir": "saisissez",
    "remplir": "remplissez",
    "convertir": "convertissez",
    "mettre": "mettez",
    "faire": "faites",
    "lire": "lisez",
    "écrire": "écrivez",
    "attendre": "attendez",
    "rendre": "rendez",
}
_OPENING = re.compile(r"(?P<not>[Nn]e pas )?(?P<verb>\w+) ")
_SECOND_VERB = re.compile(r"(?:\bet|\bou|\bpuis|,) (?:\w{1,3}[ '’])?\w+(?:er|ir|re)\b")


class FrenchMood:
    """Puts examples in the imperative, match and all, to teach a French model to keep the match's mood.

    Software says "Fermer le fichier" where a manual says "Fermez la vanne". A model that has read only
    software answers every instruction with an infinitive.
    """

    def __init__(self, references: Iterable[Text]) -> None:
        # "Fichier" ends like a verb too, so a word counts only if the corpus has its imperative.
        stems = {stem for text in references for stem in re.findall(r"\b(\w+)ez\b", spell(text).lower())}
        self._imperatives = {f"{stem}er": f"{stem}ez" for stem in stems} | _IRREGULAR

    def imperative(self, example: Example) -> Example:
        """The example in the imperative, if its reference and its match both open with an infinitive."""
        if not example.matches:
            return example
        match = example.matches[0]
        reference, target = self._converted(example.reference), self._converted(match.target)
        if reference and target:
            return Example(example.source, (replace(match, target=target),), reference)
        return example

    def _converted(self, text: Text) -> Text | None:
        first = text[0] if text and isinstance(text[0], str) else ""
        opening = _OPENING.match(first)
        verb = self._imperatives.get(opening["verb"].lower()) if opening else None
        if not (opening and verb) or _SECOND_VERB.search(spell(text)):
            return None
        if opening["not"]:
            verb = f"n'{verb} pas" if verb[0] in "aeéiou" else f"ne {verb} pas"
        return (f"{verb.capitalize() if first[0].isupper() else verb} {first[opening.end() :]}", *text[1:])

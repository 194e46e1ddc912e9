"""Teaches a French model to keep the match's mood.

Software says "Fermer le fichier" where a manual says "Fermez la vanne". A model that has read only software
answers every instruction with an infinitive, so some examples are put in the imperative, match and all.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from nat_core.example import Example, Text, spell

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
    def __init__(self, references: Iterable[Text]) -> None:
        # "Fichier" ends like a verb too, so a word counts only if the corpus has its imperative.
        stems = {stem for text in references for stem in re.findall(r"\b(\w+)ez\b", spell(text).lower())}
        self._imperatives = {f"{stem}er": f"{stem}ez" for stem in stems} | _IRREGULAR

    def imperative(self, example: Example) -> Example:
        """Unchanged, unless the reference and the match both open with an infinitive."""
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

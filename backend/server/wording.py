"""Rewords a message for the pages and other clients of the server, which have no command line.

The store and the models advise in the command line's terms, which it prints as they are. Whatever the server
says passes through `reworded`, and a test finds any flag or command that `_ADVICE` lacks.
"""

import re
from typing import Annotated

from pydantic import AfterValidator

_ADVICE = {
    r" with --(?:from and --to|encoding)\b": "",
    r"Choose one \(--to\)": "Give the target language",
    r"Choose one \(--from\)": "Give the source language",
    r"Choose them \(--from and --to\)": "Give the source and the target language",
    r"Give both `from` and `to`": "Give both the source and the target language",
    r"use --quoting none": "tick “Quotes are text”",
    r"Import it with `retouche glossary import`": "Import it on the Glossaries page",
    r"`retouche models use [^`]{1,200}` adds [^,`]{1,200}, if that exists": "See the Models page to add one",
    r"For Marian, run `retouche models use`": "The Models page says how to add a Marian model",
    r"`retouche key create` makes one": "Whoever runs the server can make one",
    r", or leave TER out with --metric bleu": "",
    r"; lower --learning-rate": "",
    r"Repeat its command to resume it, or add --restart to discard it": "Discard it, and start another",
    r"Name another --data folder, or delete this one": "Discard this training, and start another",
}


def reworded(message: str) -> str:
    for pattern, words in _ADVICE.items():
        message = re.sub(pattern, words, message)
    return message


#: The type of a reply's field that holds a message.
Reworded = Annotated[str, AfterValidator(reworded)]

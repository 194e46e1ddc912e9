"""Text that is copied and not translated, although no program depends on it as it does on a code."""

import re
from collections.abc import Iterator

_LITERAL = re.compile(
    r"""
      ``[^`\n]{1,300}+``                                           # reStructuredText code span
    | :(?!term:|dfn:|abbr:|guilabel:|menuselection:)[a-z]{1,12}+(?::[a-z]{1,12}+)?:
      `(?:[^`<\n]|(?<!\s)<){1,200}+`                               # a Sphinx role with no label to translate
    | (?<=\s)<[^<>`\s]{1,300}+>(?=`)                               # the target of one that has a label
    | (?<![:`\w])`[^`'\s](?:[^`'<\n]{0,200}+)(?<!\s)`(?![`\w])     # Markdown code span
    | \b(?:https?|ftp)://[^\s<>"`]{0,2000}[^\s<>"`'.,;:!?)\]»”’]   # URL
    | (?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,64}+(?:\.[\w-]{1,64}+)++  # e-mail address
    | (?<![\w-])--[a-z][a-z0-9]*+(?:-[a-z0-9]++)*+                 # long option
    | (?<!\w)[A-Za-z][A-Za-z0-9]*+(?:_[A-Za-z0-9]++){2,}+          # identifier; one _ may mark an accelerator
    """,
    re.VERBOSE,
)


def find_literals(text: str) -> Iterator[re.Match[str]]:
    return _LITERAL.finditer(text)


def hide_literals(text: str, mark: str) -> str:
    """The text with `mark` for each character of a literal, so that offsets do not move."""
    return _LITERAL.sub(lambda literal: mark * len(literal[0]), text)

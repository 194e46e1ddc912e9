"""Whether the target of an ICU message has its source's frame, and each branch its arguments.

Plural categories belong to the language, so a target may have more of them than its source, or fewer.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain

from babel import Locale, UnknownLocaleError

from tm_store.text.icu import PLURAL_CATEGORIES, Branch, Choice, Message
from tm_store.text.languages import primary_subtag
from tm_store.text.placeholders import Placeholder

_EXACT = re.compile(r"=-?[0-9]+(?:\.[0-9]+)?")
_ARGUMENT = re.compile(r"\{\s*([^\s{},]+)\s*(?:,\s*(\w+)[^{}]*)?\}")
_SWALLOWING = re.compile(r"(?<!')'[{}#]")
_APOSTROPHE = "An apostrophe before {, } or # makes plain text of what follows. Write ’ or '' instead."


class Side:
    """A source or a target that is a message, or that translates one with no choice of its own."""

    def __init__(self, text: str, message: Message | None, placeholders: list[Placeholder]) -> None:
        self.text, self.message = text, message or Message(Branch("", 0, 0, len(text)))
        self.choices = [*self.message.root.all_choices()]
        quoted = {at for span in self.message.quoted for at in range(*span)}
        uses = [(p.start, _argument(p.text), p.text) for p in placeholders if p.syntax != "icu"]
        uses += [(at, f"{{{name}}}", "#") for at, name in self.message.counts.items()]
        self._uses = sorted(use for use in uses if use[0] not in quoted)

    def arguments(self, start: int, end: int) -> dict[str, str]:
        """Those that are shown between two offsets, each with its spelling."""
        first, last = (bisect_left(self._uses, (at,)) for at in (start, end))
        return {argument: spelling for _, argument, spelling in self._uses[first:last]}

    def around(self, choice: Choice) -> set[str]:
        """The arguments that are shown before or after a choice, whichever of its branches is taken."""
        shown, branch = set[str](), self.message.root
        while True:
            shown.update(*(self.arguments(*run) for run in branch.runs))
            inner = next(c for c in branch.choices if c.start <= choice.start < c.end)
            if inner is choice:
                return shown
            branch = next(b for b in inner.branches if b.start <= choice.start < b.end)


def message_faults(source: Side, target: Side, language: str) -> Iterator[str]:
    """Says what is wrong with the first thing that is, since one slip in a frame causes many faults."""
    if (at := target.message.broken_at) is not None:
        faults = iter([_malformed(target.text, at)])
    else:
        faults = chain(_choice_faults(source, target, language), _argument_faults(source, target))
    if fault := next(faults, None):
        swallows = _SWALLOWING.search(target.text) and not _SWALLOWING.search(source.text)
        yield f"{fault} {_APOSTROPHE}" if swallows else fault


def _malformed(text: str, at: int) -> str:
    if not text[at:].strip():
        return "The target is not a valid ICU message: it lacks a closing brace."
    return f"The target is not a valid ICU message from “{text[at : at + 30].strip()}” on."


def _choice_faults(source: Side, target: Side, language: str) -> Iterator[str]:
    originals: defaultdict[str, dict[tuple[str, ...], Choice]] = defaultdict(dict)
    for path, choice in source.choices:
        originals[choice.name].setdefault(path, choice)
    kept = {choice.name for _, choice in target.choices}
    for _, choice in source.choices:
        if choice.name not in kept and not _is_needless(choice, language):
            yield f"The target lacks “{_head(choice)}”, whose words are not translated."
    shown = source.arguments(0, len(source.text))
    for path, choice in target.choices:
        alike = originals.get(choice.name, {})
        original = alike.get(path) or alike.get((*path[:-1], "other")) or next(iter(alike.values()), None)
        if original is None and not (choice.is_plural and f"{{{choice.name}}}" in shown):
            yield f"The target adds “{_head(choice)}”, which the source gives no argument for."
        elif original and (original.type, original.offset) != (choice.type, choice.offset):
            yield f"The target has “{_head(choice)}” for the source's “{_head(original)}”."
        yield from _selector_faults(original, choice, language)
        if original:
            yield from _branch_faults(source, target, original, choice, language)


def _selector_faults(original: Choice | None, choice: Choice, language: str) -> Iterator[str]:
    wanted = [branch.selector for branch in original.branches] if original else ["other"]
    found = Counter(branch.selector for branch in choice.branches)
    for selector, count in found.items():
        is_plural = choice.is_plural and (selector in PLURAL_CATEGORIES or _EXACT.fullmatch(selector))
        if not (is_plural or selector in wanted or selector == "other"):
            yield f"The target has a branch “{selector[:40]}”. The word before a branch is not translated."
        elif count > 1 and wanted.count(selector) < count:
            yield f"The target has the branch “{selector[:40]}” twice."
    for selector in wanted:
        if choice.is_plural and selector != "other":
            twin = {"one": "=1", "=1": "one"}.get(selector)
            categories = _categories(language, choice.type)
            if twin in found or (
                selector in ("=1", *PLURAL_CATEGORIES) and {selector, twin}.isdisjoint(categories)
            ):
                continue
        if selector not in found:
            yield f"The target lacks the branch “{selector[:40]}” of “{_head(choice)}”."


def _branch_faults(
    source: Side, target: Side, original: Choice, choice: Choice, language: str
) -> Iterator[str]:
    around = target.around(choice)
    for branch in choice.branches:
        if model := original.branch(branch.selector) or original.branch("other"):
            # What lies in a choice further in is checked with that choice.
            wanted = {k: v for run in model.runs for k, v in source.arguments(*run).items()}
            found = around | target.arguments(branch.start, branch.end).keys()
            if _may_spell_its_count(choice, branch.selector, language):
                found.add(f"{{{choice.name}}}")
            if lacking := [spelling for argument, spelling in wanted.items() if argument not in found]:
                yield f"The target's branch “{branch.selector[:40]}” lacks {lacking[0]}."


def _argument_faults(source: Side, target: Side) -> Iterator[str]:
    wanted, found = (side.arguments(0, len(side.text)) for side in (source, target))
    counts = {f"{{{choice.name}}}" for _, choice in source.choices if choice.is_plural}
    for argument, spelling in wanted.items():
        if argument not in found:
            yield f"The target lacks {spelling}."
    for argument, spelling in found.items():
        if argument not in wanted and argument not in counts and spelling not in source.text:
            yield f"The target adds {spelling}."


def _argument(placeholder: str) -> str:
    """`{ n }` and `{n, number}` show what `#` does. A date's style is the language's to choose."""
    if not (found := _ARGUMENT.fullmatch(placeholder)):
        return placeholder.replace(" ", "")
    return f"{{{found[1]}}}" if found[2] in (None, "number") else f"{{{found[1]},{found[2]}}}"


def _head(choice: Choice) -> str:
    return f"{{{choice.name[:40]}, {choice.type}" + (f", offset:{choice.offset}" if choice.offset else "")


def _is_needless(choice: Choice, language: str) -> bool:
    """Whether the language has one form for all that a plural tells apart, as Japanese has."""
    selectors = {branch.selector for branch in choice.branches}
    plain = choice.is_plural and not choice.offset and selectors <= {"=1", *PLURAL_CATEGORIES}
    return plain and len(_categories(language, choice.type)) == 1


def _may_spell_its_count(choice: Choice, selector: str, language: str) -> bool:
    """Whether the branch is for a number or two, unlike Russian's `one`, which is for 21 as well."""
    if selector.startswith("="):
        return True
    few = _categories(language, choice.type).get(selector, 0) <= 2
    return choice.is_plural and selector in ("zero", "one", "two") and few


@lru_cache(maxsize=64)
def _categories(language: str, type: str) -> Mapping[str, int]:
    """The language's categories, each with how many of the numbers to 200 it is for."""
    try:
        locale = Locale.parse(primary_subtag(language))
    except (UnknownLocaleError, ValueError):
        return {"other": 200}
    rule = locale.ordinal_form if type == "selectordinal" else locale.plural_form
    return Counter(map(rule, range(200)))

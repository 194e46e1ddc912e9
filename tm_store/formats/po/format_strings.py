"""Whether a translation uses the arguments of a format string as `msgfmt --check` demands."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from tm_store.placeholders import find_placeholders

#: The type of each argument, by its name or position. None is a string that is not a valid format.
Arguments = dict[str | int, str] | None

_C = re.compile(
    r"%(?:(?P<position>[1-9][0-9]{0,3})\$)?[-+ #0'I]*+(?P<width>\*(?:[1-9][0-9]{0,3}\$)?|[0-9]*+)"
    r"(?:\.(?P<precision>\*(?:[1-9][0-9]{0,3}\$)?|[0-9]*+))?"
    r"(?:(?P<type><PRI[diouxX]\w+>|(?:hh|ll|[hlLqjzZt])?[diouxXeEfFgGaAcCsSpnm@%]))?"
)
_PYTHON = re.compile(
    r"%(?:\((?P<name>[^()]*+)\))?[-+ #0]*+(?P<width>\*|[0-9]*+)(?:\.(?P<precision>\*|[0-9]*+))?"
    r"[hlL]?(?P<type>[diouxXeEfgGcrs%])?"
)
# The printf of other languages, each of which has letters of its own.
_PRINTF = re.compile(
    r"%(?:(?P<position>[1-9][0-9]{0,3})\$|[<{](?P<name>\w++)>?)?(?:[-+ #0,]|'.)*+(?P<width>\*|[0-9]*+)"
    r"(?:\.(?P<precision>\*|[0-9]*+))?(?P<type>[qlhw]{0,3}[A-Za-z]|[%}<>'])?"
)
# In these, an argument that is left over is an error.
_USE_EVERY_POSITION = ("python", "lua", "ruby", "lisp", "scheme")
_C_TYPES = str.maketrans("ioxXeEFgGaAqZ", "duuufffffffLz")
_PYTHON_TYPES = str.maketrans("iouxXeEgGr", "dddddffffs")


def fits_format(flags: Iterable[str], source: str, target: str, complete: bool) -> bool:
    """Unless it must be `complete`, a target may leave arguments out: "one file" for "%d files"."""
    for flag in flags:
        if not flag.endswith("-format") or flag.startswith(("no-", "impossible-")):
            continue
        syntax = flag.removesuffix("-format").removeprefix("possible-")
        arguments = _SYNTAXES.get(syntax, _placeholders)
        given, used = arguments(source), arguments(target)
        if given is None:
            given, used = _placeholders(source), _placeholders(target)
        if used is None or given is None or not used.items() <= given.items():
            return False
        if used != given and (complete or syntax == "qt" or (syntax in _USE_EVERY_POSITION and 1 in given)):
            return False
    return True


def _printf(directives: re.Pattern[str], types: dict[int, int], text: str) -> Arguments:
    uses: list[tuple[str | int | None, str]] = []
    for directive in directives.finditer(text):
        parts = directive.groupdict()
        if parts["type"] is None:
            return None
        for size in (parts["width"], parts["precision"] or ""):
            if size.startswith("*"):
                uses.append((int(size[1:-1]) if size[1:] else None, "d"))
        if parts["type"] not in ("%", "<", ">", "'") and (directives is not _C or parts["type"] != "m"):
            position = parts.get("position")
            uses.append((int(position) if position else parts.get("name"), parts["type"].translate(types)))
    if len({type(name) for name, _ in uses}) > 1:
        return None
    arguments: dict[str | int, str] = {}
    for place, (name, kind) in enumerate(uses, 1):
        if arguments.setdefault(place if name is None else name, kind) != kind:
            return None
    skips_one = any(isinstance(name, int) and name > len(arguments) for name in arguments)
    return None if skips_one else arguments


def _named(pattern: str, text: str) -> Arguments:
    """In the pattern, a group is an argument's name, and `bad` is what cannot stand alone."""
    found = list(re.finditer(pattern, text))
    if any(each.lastgroup == "bad" for each in found):
        return None
    return {each[each.lastindex]: "" for each in found if each.lastindex}


def _java(text: str) -> Arguments:
    """An apostrophe quotes what follows it, so "l'objet {0}" has no argument."""
    return _named(r"'[^']*+'?|\{([0-9]++)(?:,(?:[^{}]|\{[^{}]*+\})*+)?\}|(?P<bad>[{}])", text)


def _placeholders(text: str) -> Arguments:
    """For any other syntax: the same placeholders, as often, in any order."""
    counts = Counter(found.text for found in find_placeholders(text) if found.syntax != "html")
    return {placeholder: str(count) for placeholder, count in counts.items()}


def _lisp(text: str) -> Arguments:
    return dict(enumerate(filter(None, re.findall(r"~(?:~|[0-9,:@]*+([a-z]))", text.lower())), 1))


_c = partial(_printf, _C, _C_TYPES)
_qt = partial(_named, r"%L?([0-9]{1,2})")
_SYNTAXES: dict[str, Callable[[str], Arguments]] = {
    "c": _c,
    "objc": _c,
    "python": partial(_printf, _PYTHON, _PYTHON_TYPES),
    "python-brace": partial(_named, r"\{\{|\{(\w(?:[^{}]|\{\w*+\})*+)\}|(?P<bad>\{)"),
    "perl-brace": partial(_named, r"\{([A-Za-z_]\w*+)\}"),
    "csharp": partial(_named, r"\{\{|\}\}|\{([0-9]++)(?:[,:][^{}]*+)?\}|(?P<bad>[{}])"),
    "java": _java,
    "sh": partial(_named, r"(?a)\$([A-Za-z_]\w*+)|\$\{([A-Za-z_]\w*+)\}|(?P<bad>\$)"),
    "qt": _qt,
    "kde": _qt,
    "kde-kuit": _qt,
    "qt-plural": partial(_named, r"%L?(n)"),
    "lisp": _lisp,
    "scheme": _lisp,
    **dict.fromkeys(
        ("awk", "elisp", "gcc-internal", "java-printf", "javascript", "lua", "perl", "php", "ruby", "tcl"),
        partial(_printf, _PRINTF, str.maketrans("i", "d")),
    ),
}

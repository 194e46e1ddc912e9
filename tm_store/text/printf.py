"""The grammar of a printf directive, in each dialect, and the arguments that a directive takes."""

import re
from typing import NamedTuple


class Argument(NamedTuple):
    """`key` is a position or a name, or None for whichever argument is next. `type` is such as "ld"."""

    key: int | str | None
    type: str


def _dialect(key: str, flags: str, size: str, conversion: str) -> re.Pattern[str]:
    """Every dialect has this shape. `key` may have the groups `position` and `name`."""
    return re.compile(
        rf"%(?:{key})?(?P<flags>{flags})(?P<width>{size})?(?:\.(?P<precision>{size}))?(?P<type>{conversion})"
    )


#: For text that may be no format string at all. The space is no flag here, because of "100% sure".
IN_TEXT = _dialect(
    key=r"(?P<position>[0-9]{1,3})\$|\((?P<name>[\w.-]{1,64}+)\)",
    flags="[-+#0'_^]{0,5}+",
    size=r"[0-9]{1,4}+|\*(?:[0-9]{1,3}\$)?",
    # The inttypes.h macros as gettext spells them; C's lengths; binutils; and any letter, as in strftime.
    conversion=r"<PRI\w{1,12}+>|(?:hh|ll|I64|[hlLqjzZt])[diouxXn]|[lL][fFeEgG]|l[cs]|p[ABIRT]|[A-Za-z@]",
)
_C_CONVERSION = re.compile(r"<PRI\w+>|\w*[diouxXeEfFgGcsp@]|p[ABIRT]")

# For text that is declared to be a format string. Each % starts a directive, which has no type if it is bad.
C = _dialect(
    key=r"(?P<position>[1-9][0-9]{0,3})\$",
    flags="[-+ #0'I]*+",
    size=r"\*(?:[1-9][0-9]{0,3}\$)?|[0-9]*+",
    conversion=r"<PRI[diouxX]\w+>|(?:hh|ll|[hlLqjzZt])?[diouxXeEfFgGaAcCsSpnm@%]|",
)
PYTHON = _dialect(
    key=r"\((?P<name>[^()]*+)\)",
    flags="[-+ #0]*+",
    size=r"\*|[0-9]*+",
    conversion="(?:[hlL]?[diouxXeEfgGcrs%])?",
)
#: The printf of other programming languages, each of which has letters of its own.
OTHER = _dialect(
    key=r"(?P<position>[1-9][0-9]{0,3})\$|[<{](?P<name>\w++)>?",
    flags="(?:[-+ #0,]|'.)*+",
    size=r"\*|[0-9]*+",
    conversion="[qlhw]{0,3}[A-Za-z]|[%}<>']|",
)


def arguments(directive: re.Match[str]) -> list[Argument]:
    """What a directive of any dialect takes: an integer for each `*`, and then its value, if it has one."""
    parts = directive.groupdict()
    stars = (size[1:-1] for size in (parts["width"], parts["precision"]) if size and size[0] == "*")
    taken = [Argument(int(position) if position else None, "d") for position in stars]
    conversion = parts["type"].lstrip("hlL") if directive.re is PYTHON else parts["type"]
    if conversion in ("%", "<", ">", "'") or (directive.re is C and conversion == "m"):
        return taken
    return [
        *taken,
        Argument(int(parts["position"]) if parts.get("position") else parts.get("name"), conversion),
    ]


def c_arguments(placeholder: str) -> list[Argument]:
    """What a placeholder takes if it is C's, and so goes by position. `%(name)s` and `%Y` take nothing."""
    directive = IN_TEXT.fullmatch(placeholder)
    if not directive or directive["name"] or {"_", "^"} & set(directive["flags"]):
        return []
    return arguments(directive) if _C_CONVERSION.fullmatch(directive["type"]) else []

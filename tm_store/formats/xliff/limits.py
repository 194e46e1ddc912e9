"""The size limits of a unit, as each version of XLIFF, memoQ and Trados state them."""

from dataclasses import dataclass, field

from tm_store.formats.xliff.states import MEMOQ
from tm_store.formats.xmlspans import Element
from tm_store.text.limits import Limit, Measure, read_size, stated

#: The elements that `Limits.take` wants.
LIMIT_ELEMENTS = ("cxt-def", "cxts", "profiles")

_SIZE_MODULE = "urn:oasis:names:tc:xliff:sizerestriction:2.0"
# The standard's default is pixels, but tools that name no unit mean characters. Either way, a text with
# more characters than that is too long.
_SIZE_UNITS: dict[str, Measure] = {
    **dict.fromkeys(("", "char", "chars", "glyph", "col"), "characters"),
    **dict.fromkeys(("byte", "bytes"), "utf-8"),
}
_PROFILES: dict[str, dict[str, Measure]] = {
    "general": {"": "characters", "xliff:codepoints": "characters"},
    "storage": {"": "utf-8", "xliff:utf8": "utf-8", "xliff:utf16": "utf-16-le", "xliff:utf32": "utf-32-le"},
}


@dataclass
class Limits:
    """What one <file> says of sizes outside its units. Pixels and the like cannot be measured here."""

    #: Those of Trados's contexts, by id, and those of the groups that name the contexts.
    contexts: dict[str, list[Limit]] = field(default_factory=dict)
    groups: dict[Element, list[Limit]] = field(default_factory=dict)
    profiles: dict[str, str] = field(default_factory=dict)

    def take(self, element: Element, parent: Element) -> None:
        if element.name == "profiles":
            self.profiles = {kind: element.get(f"{kind}Profile") for kind in _PROFILES}
        elif element.name == "cxts":
            named = [limit for each in element.find_all() for limit in self.contexts.get(each.get("id"), ())]
            if named:
                self.groups[parent] = named
        elif element.get("type") == "x-tm-length-info":
            values = {each.get("key"): each.text for each in element.descendants() if each.name == "value"}
            if measure := _SIZE_UNITS.get(values.get("length_type", "").lower()):
                bounds = values.get("length_max_value", ""), values.get("length_min_value", "")
                self.contexts[element.get("id")] = stated(measure, *bounds)

    def of(self, unit: Element, rows: int, between: str) -> tuple[Limit, ...]:
        """The limits on each of a unit's rows. `between` is the unit's text that is in none of them."""
        limits = self._version_2(unit) if unit.name == "unit" else self._version_1(unit)
        shared = str(unit.start) if rows > 1 or between else ""
        return tuple(
            limit
            if limit.scope or limit.measure in ("width", "lines")
            else limit._replace(scope=shared, taken=limit.size(between))
            for limit in dict.fromkeys(limits)
        )

    def _version_1(self, unit: Element) -> list[Limit]:
        """A group's attributes are the defaults of its units."""
        get, memoq = unit.inherited, unit.prefix_of(MEMOQ)
        limits = stated("utf-8", get("maxbytes"), get("minbytes"))
        size_unit = get("size-unit").lower()
        if measure := _SIZE_UNITS.get(size_unit):
            boxed = measure == "characters" and (read_size(get("maxheight")) or 1) > 1
            limits += stated(
                "width" if boxed else measure, get("maxwidth"), get("minwidth") if size_unit else ""
            )
        if size_unit == "row" or measure == "characters":
            limits += stated("lines", get("maxheight"))
        if memoq:
            limits += stated("characters", unit.get(f"{memoq}maxlengthchars"))
        return limits + self.groups.get(unit.parent or unit, [])

    def _version_2(self, unit: Element) -> list[Limit]:
        """A restriction on a group or a file is on all of its text together."""
        limits: list[Limit] = []
        owner, prefix = unit, unit.prefix_of(_SIZE_MODULE)
        while prefix and owner.parent:
            for kind, attribute in (("general", "sizeRestriction"), ("storage", "storageRestriction")):
                if measure := _PROFILES[kind].get(self.profiles.get(kind, "")):
                    least, _, most = owner.get(prefix + attribute).rpartition(",")
                    limits += stated(measure, most, least, "" if owner is unit else str(owner.start))
            owner = owner.parent
        return limits

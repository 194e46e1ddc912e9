"""The formatting that a run has from its document's styles, without stating it itself."""

from collections.abc import Mapping
from typing import NamedTuple

from tm_store.formats.xmlspans import Element, XmlFile

#: By a property's name: its settings as one string, which is empty for one that is just switched on.
Properties = Mapping[str, str]

#: Word keeps a second of each of these, for Arabic, Hebrew and other complex scripts.
COMPLEX_TWINS = {"b": "bCs", "i": "iCs", "sz": "szCs"}
OFF = frozenset(("val=0", "val=false", "val=off", "val=none", "val=baseline"))

_UNSEEN_SETTINGS = frozenset(("hint", "cs", "cstheme"))
_UNKNOWN = "?"
_MAX_ANCESTORS = 20
# What looks the same as no property at all. Converters from PDF also stretch letters a little.
_PLAIN = {
    "color": {"val=auto", "val=000000", "themeColor=text1 val=000000"},
    "shd": {"color=auto fill=auto val=clear", "color=auto fill=FFFFFF val=clear"},
    "w": {f"val={percent}" for percent in range(90, 111)},
}


def setting(element: Element | None, name: str = "val") -> str:
    attributes = element.attributes.items() if element else ()
    return next((value for key, value in attributes if key.rpartition(":")[2] == name), "")


def settings_of(element: Element) -> str:
    named = (
        (key.rpartition(":")[2], v) for key, v in element.attributes.items() if not key.startswith("xmlns")
    )
    settings = {key: value for key, value in named if key not in _UNSEEN_SETTINGS}
    if len(settings) == 1 and settings.get("val") in ("1", "true", "on"):
        return ""
    return " ".join(sorted(f"{key}={value}" for key, value in settings.items()))


def changes_nothing(name: str, value: str, inherited: Properties) -> bool:
    """Whether a run's own property says only what its styles do, as "not bold" does in plain text."""
    before = inherited.get(name)
    return value == before or (_is_plain(name, value) and (before is None or _is_plain(name, before)))


def _is_plain(name: str, value: str) -> bool:
    return value in OFF or value in _PLAIN.get(name, ())


class _Style(NamedTuple):
    parent: str
    properties: Properties


class Styles:
    def __init__(self, xml: XmlFile | None) -> None:
        self._defaults: Properties = {}
        self._styles: dict[str, _Style] = {}
        self._usual = ""  # the style of a paragraph that names none
        # Which of these a cell has depends on its place in its table.
        self._of_tables: dict[str, str] = {}
        self._resolved: dict[tuple[str, str, bool], Properties] = {}
        for element in xml.elements(("rPrDefault", "style")) if xml else ():
            kind, name = setting(element, "type"), setting(element, "styleId")
            if element.name == "rPrDefault":
                self._defaults = _properties(element)
            elif kind == "table":
                for holder in (element, *element.find_all("tblStylePr")):
                    self._of_tables |= dict.fromkeys(_properties(holder), _UNKNOWN)
            elif name:
                self._styles[name] = _Style(setting(element.find("basedOn")), _properties(element))
                if kind == "paragraph" and setting(element, "default") in ("1", "true", "on"):
                    self._usual = name

    def inherited(self, paragraph_style: str, run_style: str, in_table: bool) -> Properties:
        key = paragraph_style, run_style, in_table
        if key not in self._resolved:
            found = {**self._defaults, **(self._of_tables if in_table else {})}
            for layer in (*self._lineage(paragraph_style or self._usual), *self._lineage(run_style)):
                for name in COMPLEX_TWINS.keys() & layer.keys():  # An older twin no longer agrees with it.
                    found.pop(COMPLEX_TWINS[name], None)
                found |= layer
            self._resolved[key] = found
        return self._resolved[key]

    def _lineage(self, name: str) -> list[Properties]:
        """Those of the style and of the ones that it is based on, the oldest first."""
        layers: list[Properties] = []
        while name in self._styles and len(layers) < _MAX_ANCESTORS:
            name, properties = self._styles[name]
            layers.insert(0, properties)
        return layers


def _properties(holder: Element) -> Properties:
    properties = holder.find("rPr")
    return {each.name: settings_of(each) for each in properties.find_all()} if properties else {}

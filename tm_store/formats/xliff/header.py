"""What a file says outside its units, and they refer to."""

from dataclasses import dataclass, field
from functools import lru_cache

from tm_store.errors import BadLanguageError
from tm_store.formats.xliff.states import MEMOQ, PHRASE
from tm_store.formats.xmlspans import Element
from tm_store.languages import normalise_language
from tm_store.segment import CodeKind

#: The elements that `Header.take` wants.
HEADER_ELEMENTS = ("tag", "tool", "phase", "user", "note", "notes", "context-group")
MAX_NOTE_CHARS = 2_000

_TRADOS_KINDS: dict[str, CodeKind] = {"bpt": "open", "ept": "close", "ph": "standalone", "st": "standalone"}


@dataclass(eq=False)
class Header:
    """Of one <file>."""

    file: Element
    root: Element
    #: The text of Trados's comments by id, which all the <file>s share.
    comments: dict[str, str]
    natives: dict[tuple[str, CodeKind], str] = field(default_factory=dict)
    phases: dict[str, Element] = field(default_factory=dict)
    users: dict[str, str] = field(default_factory=dict)
    group_notes: dict[Element, str] = field(default_factory=dict)
    group_keys: dict[Element, str] = field(default_factory=dict)
    #: Whether a unit's id is the name of a string, and not a running number.
    ids_are_keys: bool = False

    def __post_init__(self) -> None:
        self.memoq, self.phrase = self.file.prefix_of(MEMOQ), self.file.prefix_of(PHRASE)

    def take(self, element: Element, parent: Element) -> None:
        if parent.name == "tag-defs":
            for code in element.find_all(*_TRADOS_KINDS):
                self.natives[element.get("id"), _TRADOS_KINDS[code.name]] = code.text
        elif element.name == "tool":
            self.ids_are_keys |= element.get("tool-id") == "com.apple.dt.xcode"
        elif element.name == "phase":
            self.phases[element.get("phase-name")] = element
        elif element.name == "user":
            self.users[element.get("id")] = element.get("username")
        elif parent.name == "group":
            # Phrase puts each unit in a group, with its key.
            contexts = {context.get("context-type"): context.text for context in element.find_all("context")}
            if "x-key" in contexts:
                self.group_keys[parent] = contexts["x-key"]
            notes = [self.group_notes.get(parent, ""), contexts.get("x-key-note", ""), *note_texts([element])]
            self.group_notes[parent] = one_note(notes)


def note_texts(elements: list[Element]) -> list[str]:
    """Of <note>s, <notes> and memoQ's <comments>, but not Angular's lists of source lines."""
    notes = [note for e in elements for note in ([e] if e.name == "note" else e.find_all("note", "comment"))]
    return [n.text for n in notes if n.get("category") != "location" and n.get("deleted") != "true"]


def one_note(notes: list[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, map(str.strip, notes))))[:MAX_NOTE_CHARS]


@lru_cache(maxsize=256)
def language(attribute: str) -> str | None:
    try:
        return normalise_language(attribute)
    except BadLanguageError:
        return None

"""TBX, the exchange format of termbases. In: 2008, version 3 in both styles, TBX-Min and MultiTerm's XML."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.formats.annotations import without_remarks
from tm_store.formats.base import (
    ASK_FOR_PAIR,
    Format,
    ImportIssue,
    ReadOptions,
    TermRecord,
    closest_languages,
    forbids,
    list_languages,
    prefers,
    read_flag,
)
from tm_store.formats.tables.columns import heading_language
from tm_store.formats.textfile import TextFile
from tm_store.formats.xmlstream import local_name, stream_elements, xml_root
from tm_store.text.languages import Pair, base_language, normalise_language
from tm_store.text.term import MAX_NOTE_CHARS, GlossaryTerm, TermEntry

#: Each source of a concept is stored with each of its targets.
MAX_CONCEPT_ENTRIES = 2_500

_OUR_MARK = "<p>Exported from Retouche</p>"
_XML = "{http://www.w3.org/XML/1998/namespace}"
_ROOTS = ("martif", "tbx", "TBX", "mtf")
_CONCEPTS = ("entry", "conceptGrp", "conceptEntry", "termEntry")
_LANGUAGES = ("{*}langSet", "{*}langSec", "{*}langGroup", "{*}languageGrp")
_NOTE = re.compile(r"(usage ?)?notes?|definition|explanation|(transfer)?comments?(all)?")
_STATUS = re.compile(r".*status|.*statut|normativeauthorization|usage")


@dataclass(frozen=True)
class _Designation:
    """One term of a concept."""

    text: str
    forbidden: bool
    preferred: bool
    notes: list[str]


def read_tbx(path: Path, options: ReadOptions) -> Iterator[TermRecord | ImportIssue]:
    file = TextFile(path, options.encoding)
    root = xml_root(file.head())
    if root not in _ROOTS:
        found = f"its root element is <{root[:50]}>" if root else "it is not XML"
        raise BadFileError(f"{path} is not a TBX glossary: {found}.")
    pair = options.pair or _only_pair(file, root, options.usual_pair)
    languages: set[str] = set()
    has_terms, is_ours = False, _OUR_MARK in file.head()
    for concept in stream_elements(file, root, _CONCEPTS, options.progress):
        if isinstance(concept, ImportIssue):
            yield concept
            continue
        groups = _groups(concept)
        languages.update(groups)
        for item in _read_concept(concept, groups, pair, keep_regions=options.pair is None):
            has_terms = has_terms or isinstance(item, TermRecord)
            yield from without_remarks(item) if isinstance(item, TermRecord) and not is_ours else [item]
    if not has_terms:
        raise _no_terms(path, pair, languages)


def write_tbx(file: BinaryIO, terms: Sequence[GlossaryTerm], pair: Pair) -> int:
    """Write the terms as TBX 2008, which every tool reads, with one concept for each source."""
    concepts: defaultdict[tuple[Pair, str | int], list[GlossaryTerm]] = defaultdict(list)
    for term in terms:
        concepts[term.pair, term.source or term.id].append(term)
    file.write(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<martif type="TBX" xml:lang="{pair.source}">\n'
        f"<martifHeader><fileDesc><sourceDesc>{_OUR_MARK}</sourceDesc></fileDesc>"
        "</martifHeader>\n<text><body>\n".encode()
    )
    for synonyms in concepts.values():
        for start in range(0, len(synonyms), MAX_CONCEPT_ENTRIES):
            concept = _write_concept(synonyms[start : start + MAX_CONCEPT_ENTRIES])
            file.write(etree.tostring(concept, encoding="utf-8", pretty_print=True))
    file.write(b"</body></text>\n</martif>\n")
    return len(terms)


def _write_concept(terms: Sequence[GlossaryTerm]) -> etree._Element:
    first, add = terms[0], etree.SubElement
    concept = etree.Element("termEntry", id=f"c{first.id}")
    if first.source:
        sources = add(concept, "langSet", {f"{_XML}lang": first.pair.source})
        add(add(sources, "tig"), "term").text = first.source
    targets = add(concept, "langSet", {f"{_XML}lang": first.pair.target})
    for term in terms:
        tig = add(targets, "tig")
        add(tig, "term").text = term.target
        if term.forbidden:
            add(tig, "termNote", type="administrativeStatus").text = "deprecatedTerm-admn-sts"
        if term.note:
            spacing = {} if term.note == _unwrapped(term.note) else {f"{_XML}space": "preserve"}
            add(tig, "note", spacing).text = term.note
    return concept


def _read_concept(
    concept: etree._Element, groups: dict[str, list[etree._Element]], pair: Pair, keep_regions: bool
) -> Iterator[TermRecord | ImportIssue]:
    line = concept.sourceline or 1

    def side(wanted: str, other: str) -> list[tuple[str, _Designation]]:
        tags = closest_languages(groups, wanted, other)
        return [(tag, term) for tag in tags for group in groups[tag] for term in _designations(group)]

    sources, targets = side(pair.source, pair.target), side(pair.target, pair.source)
    if not sources and targets and all(target.forbidden for _, target in targets):
        sources = [(pair.source, _Designation("", False, False, []))]
    if not sources or not targets:
        yield ImportIssue(line, f"The entry has no {pair.source if targets else pair.target} term.")
        return
    if len(sources) * len(targets) > MAX_CONCEPT_ENTRIES:
        yield ImportIssue(line, f"The entry's synonyms make over {MAX_CONCEPT_ENTRIES:,} pairs.")
        return
    shared = _notes(child for child in concept if not _is_group(child))
    # A deprecated source still turns up in texts, and is translated like the others.
    for source_tag, source in sources:
        for target_tag, target in sorted(targets, key=lambda found: not found[1].preferred):
            note = "\n".join(dict.fromkeys([*shared, *source.notes, *target.notes]))[:MAX_NOTE_CHARS]
            entry = TermEntry(source.text, target.text, target.forbidden, note)
            yield TermRecord(line, Pair(source_tag, target_tag) if keep_regions else pair, entry)


def _designations(group: etree._Element) -> Iterator[_Designation]:
    holders = {child: next(child.iter("{*}term"), None) for child in group}
    shared = _notes(child for child, term in holders.items() if term is None)
    for holder, term in holders.items():
        if term is None or not (text := "".join(term.itertext())).strip():
            continue
        facts = [(_category(element), element.text or "") for element in holder.iter("*")]
        statuses = [value for category, value in facts if _STATUS.fullmatch(category)]
        flags = [value for category, value in facts if category == "forbidden"]
        forbidden = any(map(forbids, statuses)) or any(map(read_flag, flags))
        yield _Designation(text, forbidden, any(map(prefers, statuses)), [*shared, *_notes([holder])])


def _notes(elements: Iterable[etree._Element]) -> list[str]:
    found = (e for element in elements for e in element.iter("*") if _NOTE.fullmatch(_category(e)))
    notes = (("".join(e.itertext()), e.get(f"{_XML}space") == "preserve") for e in found)
    joined = "\n".join(text if as_it_is else _unwrapped(text) for text, as_it_is in notes if text.strip())
    return [joined[:MAX_NOTE_CHARS]] if joined else []


def _category(element: etree._Element) -> str:
    """Version 3's DCT style names in the tag what the others name in `type`."""
    return str(element.get("type") or local_name(element)).lower()


def _unwrapped(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text).strip()


def _is_group(element: etree._Element) -> bool:
    return f"{{*}}{local_name(element)}" in _LANGUAGES


def _groups(concept: etree._Element) -> dict[str, list[etree._Element]]:
    groups: defaultdict[str, list[etree._Element]] = defaultdict(list)
    for group in concept.iterchildren(*_LANGUAGES):
        named = [group, *group.iterchildren("{*}language")]
        names = (e.get(attribute, "") for e in named for attribute in (f"{_XML}lang", "lang", "type"))
        if language := next(filter(None, map(_language, names)), None):
            groups[language].append(group)
    return groups


@lru_cache(maxsize=256)
def _language(name: str) -> str | None:
    try:
        return normalise_language(name)
    except BadLanguageError:
        return heading_language(name, None)


def _only_pair(file: TextFile, root: str, usual: Pair | None) -> Pair:
    """The glossary's own pair, or else the file's two languages. This takes a pass of its own."""
    languages: dict[str, None] = {}  # in order of appearance
    declared = None
    for concept in stream_elements(file, root, _CONCEPTS):
        if not isinstance(concept, ImportIssue):
            declared = declared or _language(concept.getroottree().getroot().get(f"{_XML}lang", ""))
            languages.update(dict.fromkeys(_groups(concept)))
    if usual and closest_languages(languages, usual.target, usual.source) and len(languages) > 2:
        return usual
    if declared and languages and not any(base_language(tag) == base_language(declared) for tag in languages):
        languages = {declared: None} | languages if len(languages) == 1 else languages  # A list of bans.
    sides = list(languages if len(languages) == 2 else dict.fromkeys(map(base_language, languages)))
    if len(sides) < 2:
        raise _no_terms(file.path, None, languages)
    if len(sides) > 2:
        raise BadFileError(
            f"{file.path} holds several languages: {list_languages(languages)}. {ASK_FOR_PAIR}"
        )
    ways = Pair(sides[0], sides[1]), Pair(sides[1], sides[0])
    likeliest = (
        *(way for way in ways if usual and way.serves(usual)),
        *(way for way in ways if declared and closest_languages([declared], way.source, way.target)),
    )
    return likeliest[0] if likeliest else ways[0]


def _no_terms(path: Path, pair: Pair | None, languages: Iterable[str]) -> NoUnitsError:
    if not (found := list_languages(languages)):
        return NoUnitsError(f"{path} holds no terms.")
    return NoUnitsError(f"{path} holds no terms for {pair or 'two languages'}. Its languages are: {found}.")


TBX = Format(
    name="tbx",
    extensions=(".tbx", ".tbxm", ".xml"),
    recognises=lambda head: xml_root(head) in _ROOTS,
    multilingual=True,
    read_glossary=read_tbx,
    write_glossary=write_tbx,
)

"""Telling terms from what glossaries write around them: "dossier (m.)", "Ventil, das", "clé / touche".

A bracket or a separator that both sides have is taken for part of the term.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from tm_store.formats.base import ImportIssue, TermRecord, forbids
from tm_store.text.language_records import Language
from tm_store.text.term import MAX_TERM_CHARS, one_line

MAX_SYNONYMS = 50

_MOVED = "A remark beside a term was moved to its note."
_DIVIDED = "A cell was read as several synonyms."
_KEPT_WHOLE = "A target with a comma or a slash was read as one term. Put a semicolon between synonyms."
_SOURCE_KEPT_WHOLE = "A source with a semicolon or a bar was read as one term. Give each synonym a row."

_GRAMMAR = (
    # Gender, number and part of speech, in English, the Romance languages, German and Russian.
    r"[nsv]?\.?\s?[mfn]\.?\s?(?:pl)?|masc|f[eé]m|neut|pl|plur|sg|sing|inv|v|v\.?\s?(?:[ti]|tr|intr)|vb|adj|adv"
    r"|prep|prép|conj|subst|sust|abbr|abr|abk|noun|verb|adjective|adverb|plural|singular|masculine?|f[eé]minine?"
    r"|neuter|nom|verbe|adjectif|pluriel|substantiv|adjektiv|sustantivo|verbo|adjetivo|м|ж|ср|мн|сущ|гл|прил"
    r"|名詞?|名词|動詞?|动词|形容[詞词]"
)
_ARTICLE = r"der|die|das|le|la|les|el|los|las|il|lo|het|de"
_ENDING = r"(?:¨-?|-¨?|~)[a-zäöü]{0,3}"
_LABEL = re.compile(rf"(?:{_GRAMMAR}|{_ARTICLE}|{_ENDING}|to)\.?", re.IGNORECASE)
_BRACKETED = re.compile(r"\s?(?:\(([^()]*)\)|\[([^\[\]]*)\]|\{([^{}]*)\}|<([^<>]*)>|（([^（）]*)）)")
# What may follow a term with no bracket: ", das", ", m., -s", " n.m.", " f".
_TRAILING = re.compile(
    rf"(?<=\w\w)(?:(?:, (?:(?:{_GRAMMAR})\.?|(?:{_ARTICLE})(?: ~)?|{_ENDING}))+"
    rf"|(?<!\d) (?:(?:[ns]\.? ?)?[mf]\.?(?: ?pl\.?)?|(?:n|pl|v|adj|adv)\.|(?:{_ARTICLE}) ~))$"
)
_OPTIONAL_ENDING = re.compile(r"(?<=[^\W\d_]{3})\(-?(?:s|x|e|es|n|en|er|in|a|i)\)$")
_LEADING_ARTICLE = re.compile(r"(?:der|die|das) (?=[A-ZÄÖÜ])")

# Separators, outside brackets. The sure ones are seldom part of a term, and commas and slashes often.
_OUTSIDE = r"(?![^(\[（]*[)\]）])"
_LISTING = re.compile(rf"[;|；]{_OUTSIDE}")
_SPACED_SLASH = re.compile(rf"\s[/／]\s{_OUTSIDE}")
_SURE = re.compile(f"{_LISTING.pattern}|{_SPACED_SLASH.pattern}")
_COMMA = re.compile(rf"(?:, |[，、]){_OUTSIDE}")
_SLASHED_WORDS = re.compile(r"[^\W\d_]{3,}(?:[/／][^\W\d_]{3,})+")
_SLASH = re.compile(rf"[/／]{_OUTSIDE}")
_MOST_WORDS = 3


def read_cells(record: TermRecord) -> Iterator[TermRecord | ImportIssue]:
    """The terms in a source and a target as people type them into a table."""
    entry = record.entry
    if max(len(entry.source), len(entry.target)) > MAX_TERM_CHARS:
        yield record
        return
    source, target = one_line(entry.source), one_line(entry.target)
    sources = [source] if _separates(target, source) else _parts(_SPACED_SLASH, source)
    targets = _targets(target, source)
    guessed = len(sources) > 1 or (len(targets) > 1 and not _LISTING.search(target))
    items = [
        item
        for one in sources
        for other in targets
        for item in without_remarks(replace(record, entry=replace(entry, source=one, target=other)), True)
    ]
    terms = [item for item in items if isinstance(item, TermRecord)]
    yield from dict.fromkeys(item for item in items if isinstance(item, ImportIssue))
    if guessed:
        yield ImportIssue(record.line, _DIVIDED, skipped=False)
    if any(
        sign.search(t.entry.target) and not sign.search(source) for t in terms for sign in (_COMMA, _SLASH)
    ):
        yield ImportIssue(record.line, _KEPT_WHOLE, skipped=False)
    if _LISTING.search(source) and not _LISTING.search(target):
        yield ImportIssue(record.line, _SOURCE_KEPT_WHOLE, skipped=False)
    yield from terms


def without_remarks(record: TermRecord, any_remark: bool = False) -> Iterator[TermRecord | ImportIssue]:
    """The term with its labels of grammar and status in its note, and with `any_remark` its other asides."""
    entry = record.entry
    if max(len(entry.source), len(entry.target)) > MAX_TERM_CHARS:
        yield record
        return
    source, source_remarks = _bare(entry.source, entry.target, record.pair.source, any_remark)
    target, target_remarks = _bare(entry.target, entry.source, record.pair.target, any_remark)
    if remarks := [*source_remarks, *target_remarks]:
        yield ImportIssue(record.line, _MOVED, skipped=False)
        note = "\n".join(filter(None, ["; ".join(dict.fromkeys(remarks)), entry.note]))
        forbidden = entry.forbidden or any(map(forbids, target_remarks))
        entry = replace(entry, source=source, target=target, forbidden=forbidden, note=note)
    yield replace(record, entry=entry)


def _bare(term: str, other_side: str, language: str, any_remark: bool) -> tuple[str, list[str]]:
    """The term, and the remarks that were taken off it."""
    bare, remarks = term.strip(), list[str]()
    has_aside = any(not _is_label(_inside(found)) for found in _BRACKETED.finditer(other_side))
    for found in reversed([*_BRACKETED.finditer(bare)]):
        inside, at_end = _inside(found), found.end() == len(bare)
        apart = found[0][0] in " \xa0（" or (not found.start() and bare[found.end() :].startswith(" "))
        # "length (m)" is "longueur (m)", and "{n} files" is "{n} fichiers".
        shared = len(inside) == 1 and found[0].strip() in other_side
        is_aside = any_remark and at_end and not has_aside and _is_aside(found)
        if apart and not shared and (_is_label(inside) or is_aside):
            bare, remarks = (bare[: found.start()] + bare[found.end() :]).strip(), [inside, *remarks]
    patterns = [_TRAILING, _OPTIONAL_ENDING] if any_remark else []
    for pattern in patterns:
        if (label := pattern.search(bare)) and not (
            pattern.search(other_side) and _is_alike(label, other_side)
        ):
            bare, remarks = bare[: label.start()], [label[0].strip(", "), *remarks]
    article = any_remark and Language.of(language).capitalises_nouns and _LEADING_ARTICLE.match(bare)
    if article and len(other_side.split()) <= len(bare.split()) and not other_side.lower().startswith("the "):
        bare, remarks = bare[article.end() :], [article[0].strip(), *remarks]
    return (bare, remarks) if bare else (term, [])


def _is_alike(label: re.Match[str], other_side: str) -> bool:
    """Whether the other side ends likewise, as "file(s)" does for "Datei(en)" and "size m" for "taille m"."""
    return label.re is _OPTIONAL_ENDING or ("." not in label[0] and other_side.strip().endswith(label[0]))


def _inside(bracketed: re.Match[str]) -> str:
    return bracketed[bracketed.lastindex or 0].strip()


def _is_label(text: str) -> bool:
    words = re.split(r"[\s,;/]+", text)
    return bool(_LABEL.fullmatch(text)) or all(map(_LABEL.fullmatch, words)) or forbids(text)


def _is_aside(bracketed: re.Match[str]) -> bool:
    """Whether it is words in brackets, and no placeholder, access key or number, as in "fer (III)"."""
    inside = _inside(bracketed)
    is_worded = bool(re.fullmatch(r"[^\W\d_][^\d%&_{}]*", inside)) and not re.fullmatch("[IVX]+", inside)
    return is_worded and bracketed[0][-1] in ")]）"


def _separates(other_side: str, side: str) -> bool:
    """Whether the other side has a separator like this side's, which makes both part of the term."""
    slashes = _SLASH.search(other_side) and _SLASH.search(side)
    return bool(slashes or (_SURE.search(other_side) and _SURE.search(side)))


def _targets(cell: str, source: str) -> list[str]:
    if _separates(source, cell):
        return [cell]
    if len(parts := _parts(_SURE, cell)) > 1:
        return parts
    words = _BRACKETED.sub("", source).split()
    if _SLASHED_WORDS.fullmatch(cell) and len(words) == 1 and words[0].isalpha() and not source.isupper():
        return [cell] if cell.isupper() else _parts(_SLASH, cell)
    if _COMMA.search(source) or len(words) > _MOST_WORDS or source.endswith((".", "!", "?", "…", "。")):
        return [cell]
    parts = _parts(_COMMA, cell)
    # In "Non, merci", the second part goes on from the first.
    parallel = len(words) == 1 or len({part[:1].isupper() for part in parts}) == 1
    short = all(len(_BRACKETED.sub("", part).split()) <= len(words) + _MOST_WORDS for part in parts)
    return parts if parallel and short else [cell]


def _parts(separator: re.Pattern[str], cell: str) -> list[str]:
    """A label that a separator has cut off stays with the term before it."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, separator.split(cell, MAX_SYNONYMS))):
        if parts and (label := _TRAILING.search(f"{parts[-1]}, {part}")) and label[0].endswith(f", {part}"):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return parts or [cell]

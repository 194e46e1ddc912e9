"""Rules for a segment's form: the spaces at its edges, its last sign, its case and its typography.

Each takes the match's source and target and the new source, all flattened, and gives the match, repaired.
"""

import re
from collections.abc import Mapping

from backend.repair.rules.pieces import LEADER, Edit, cut, edited
from tm_store.text.language_records import Language
from tm_store.text.languages import Pair, likely_subtags, primary_subtag
from tm_store.text.measures import Measure

_LAST_SIGN = re.compile(
    r"[ \u00a0\u202f]?(\.\.\.|……|[.:;,!?…。：；，、！？؟؛،।])?([\s\U000f0000-\U000fffff]*)$"
)
_PLAIN_SIGNS = dict(zip("。：；，、！？؟؛،।…", [*".:;,,!??;,.", "..."], strict=True)) | {"……": "..."}
_SCRIPT_SIGNS: dict[str, Mapping[int, int | None]] = {
    "Hans": str.maketrans(".:;,!?", "。：；，！？"),
    "Hant": str.maketrans(".:;,!?", "。：；，！？"),
    "Jpan": str.maketrans(".:;,!?", "。：；、！？"),
    "Arab": str.maketrans(";,?", "؛،؟"),
    "Deva": str.maketrans(".", "।"),
    "Grek": str.maketrans(";?", "·;"),
    "Thai": str.maketrans("", "", "."),
}
_OPENING_SIGNS = {"?": "¿", "!": "¡"}
_TYPOGRAPHY = str.maketrans("’‘“”‐‑\u00a0\u202f", "''\"\"--  ")
_FIRST_WORD = re.compile(r"[^\w\U000f0000-\U000fffff]*[_&~]?([^\W\d_]+)")
_WORD = re.compile(r"[^\W\d_]+")


def repair_edges(old: str, target: str, new: str) -> tuple[str, str]:
    if not (old.strip() and target.strip() and new.strip()):
        return old, target
    (old_lead, old_tail), (lead, tail), (new_lead, new_tail) = map(_edges, (old, target, new))
    lead, tail = lead if old_lead == new_lead else new_lead, tail if old_tail == new_tail else new_tail
    return new_lead + old.strip() + new_tail, lead + target.strip() + tail


def repair_last_sign(old: str, target: str, new: str, pair: Pair) -> tuple[str, str, str]:
    """Gives a doubt too, if a statement has become a question or the other way round."""
    was, shown, now = map(_last_sign, (old, target, new))
    if was.text == now.text or any(LEADER.search(text[-12:]) for text in (old, target, new)):
        return old, target, ""
    if _goes_on(old, was, new) or _goes_on(new, now, old):
        return old, target, ""
    old_sign, sign, new_sign = (
        _PLAIN_SIGNS.get(each.text.strip(), each.text.strip()) for each in (was, shown, now)
    )
    script = likely_subtags(pair.target)[1]
    sign = "?" if (script, sign) == ("Grek", ";") else sign
    patched = edited(old, [was._replace(text=now.text)])
    if sign == new_sign:
        return patched, target, ""
    if sign != old_sign:
        return old, target, ""
    written = now.text.strip() if new_sign == "..." else new_sign.translate(_SCRIPT_SIGNS.get(script, {}))
    if written in (":", ";", "!", "?") and (written == ":" or likely_subtags(pair.target)[2] != "CA"):
        written = Language.of(pair.target).space_before_punctuation.strip(" ") + written
    target = edited(target, [shown._replace(text=written)])
    if primary_subtag(pair.target) == "es":
        opening = [*re.finditer(r"(?:^|[.!?]\s)\s*([¿¡]?)(?=\w)", target)][-1:]
        target = edited(target, [Edit(*found.span(1), _OPENING_SIGNS.get(new_sign, "")) for found in opening])
    asks = {old_sign, new_sign} in ({".", "?"}, {"!", "?"})
    return patched, target, "A statement and a question may need different words. Check them." * asks


def repair_case(old: str, target: str, new: str, pair: Pair) -> tuple[str, str]:
    if old != new and old.lower() == new.lower():
        if new.isupper() and not old.isupper():
            return new, _in_capitals(target, pair.target)
        if old.isupper():
            if not target.isupper():
                return new, target
            is_unsure = Language.of(pair.target).capitalises_nouns
            return (old, target) if is_unsure else (new, _out_of_capitals(target, new, pair.target))
    was, shown, now = map(_FIRST_WORD.match, (old, target, new))
    if was and shown and now and was[1] != now[1] and was[1] == now[1][0].swapcase() + now[1][1:]:
        old, rest = edited(old, [Edit(*was.span(1), now[1])]), shown[1][1:]
        may_be_name = shown[1][0].isupper() and (
            rest != rest.lower() or Language.of(pair.target).capitalises_nouns
        )
        if shown[1][0].isupper() == was[1][0].isupper() and not may_be_name:
            first = (
                _upper(shown[1][0], pair.target) if now[1][0].isupper() else _lower(shown[1][0], pair.target)
            )
            target = edited(target, [Edit(*shown.span(1), first + rest)])
    # Menus are often in title case where their tooltips are not, and a translation follows its own custom.
    if _out_of_title_case(old) == _out_of_title_case(new) and (_is_title(old) or _is_title(new)):
        return new, target
    return old, target


def is_retyped(old: str, new: str) -> bool:
    """Whether two sources differ only in their kinds of quotation mark, hyphen and space."""
    one, other = (re.sub(" +", " ", text.translate(_TYPOGRAPHY)) for text in (old, new))
    return one == other


def _edges(text: str) -> tuple[str, str]:
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]


def _last_sign(text: str) -> Edit:
    """The sign that ends the text, with its space, or else the place for one."""
    found = _LAST_SIGN.search(text, max(len(text) - 16, 0))
    assert found
    if found[1]:
        return Edit(found.start(), found.end(1), text[found.start() : found.end(1)])
    return Edit(len(text.rstrip()), len(text.rstrip()), "")


def _goes_on(text: str, sign: Edit, other: str) -> bool:
    """Whether the other text has this one's last sign too, and a little more: "; and", ".”"."""
    if not sign.text:
        return False
    ending = text[max(sign.start - 6, 0) : sign.end]
    after_sign = re.search(
        rf"{re.escape(sign.text.strip())}(?:\s?[\]\)\"'`’”»]+|\s\w{{1,4}})\s*$", other[-12:]
    )
    return bool(after_sign) or re.search(rf"{re.escape(ending)}\s+\w", other[-40:]) is not None


def _upper(text: str, language: str) -> str:
    return (text.replace("i", "İ") if primary_subtag(language) in ("tr", "az") else text).upper()


def _lower(text: str, language: str) -> str:
    return (
        text.replace("I", "ı").replace("İ", "i") if primary_subtag(language) in ("tr", "az") else text
    ).lower()


def _in_capitals(target: str, language: str) -> str:
    """But for addresses, and for symbols, since "MG" is not "mg"."""
    kept = (
        piece
        for piece in cut(target, language, {})
        if piece.kind == "literal"
        or (isinstance(piece.value, Measure) and any(unit.form == "symbol" for unit in piece.value.units))
    )
    spans = [0, *(at for piece in kept for at in piece[:2]), len(target)]
    runs = zip(spans[::2], spans[1::2], strict=True)
    return edited(target, (Edit(start, end, _upper(target[start:end], language)) for start, end in runs))


def _out_of_capitals(target: str, source: str, language: str) -> str:
    """In small letters, but for the start of each sentence and for the source's names."""
    names = {word.upper(): word for word in _WORD.findall(source)[1:] if not word.islower()}
    names = {key: word for key, word in names.items() if not (_is_title(source) and word.istitle())}
    text = _WORD.sub(lambda word: names.get(word[0]) or _lower(word[0], language), target)
    opening = r"(?:^\W*|[.!?]\s+)\w" if not source.lstrip()[:1].islower() else r"[.!?]\s+\w"
    return re.sub(opening, lambda found: _upper(found[0], language), text)


def _out_of_title_case(text: str) -> str:
    return re.sub(r"(?<=[\W_])\w", lambda letter: letter[0].lower(), text)


def _is_title(text: str) -> bool:
    return not any(len(word) > 4 and word.islower() for word in _WORD.findall(re.sub("[_&~]", "", text)))

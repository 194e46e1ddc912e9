"""Rules for what a match copied from its source: names, product codes, paths, letters of lists, and signs.

That the target has an old word as it stands proves little, since "Options" and "Commission" are French too.
So both the old words and the new must look like something that is copied.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
from babel.core import get_global

from backend.repair.rules.pieces import Edit, Piece
from backend.repair.rules.revision import Hunk, Revision, between
from tm_store.text.cldr import locale_of
from tm_store.text.dates import find_calendar_names
from tm_store.text.language_records import Language
from tm_store.text.languages import likely_subtags
from tm_store.text.measures import unit_of

#: Says whether the memory's targets copy a word of its sources. None if it does not know the word.
Copied = Callable[[str], bool | None]

_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}0-9]"
_CHUNK = regex.compile(
    rf"(?:(?<!\S)[-./\\~$#@]{{1,3}}|\b[OD]['’](?=\p{{Lu}}))?{_LETTER}++(?:[-_./\\:@#&+]{{1,2}}{_LETTER}++)*+(?:\+\+|#|\(\))?"
)
# No word of any language has a digit, a capital after a small letter, or the signs of a path or an option.
_CODE = regex.compile(
    r"\p{L}-?[0-9]|[0-9]\p{L}+[0-9]|\p{Ll}\p{Lu}|^(?:[\p{Ll}0-9]+|[\p{Lu}0-9]{2,})_[\p{L}0-9]{2}|\w\w\.\p{Ll}\w"
    r"|^[-./\\~$#@]|::|\\|/.+/|\+\+|\(\)"
)
_ACRONYM = regex.compile(r"\p{Lu}{1,3}|[IVXLC]+|(?=.*[^AEIOUY]{4})[A-Z]+")
_COMPANY = re.compile(
    r"\b(?:Ltd|Limited|Inc|Corp|LL[CP]|PLC|GmbH|AG|KG|SA[SU]?|SARL|SpA|Srl|[BN]V|A[BS]|Oy|Co)$"
)
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|M|Mme|Me|Herrn?|Frau|Sra?|Sig)\.?\s$")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;•\n])\W*$")
_LIST_LETTER = re.compile(r"[a-z]{1,2}|[ivx]+")
# The WHO's stems for the names of medicines, which every language spells nearly alike.
_MEDICINE = re.compile(
    r"[a-z]{2,}(?:mab|nib|vir|pril|sartan|statin|olol|a[sz]ole?|cillin|[my]ycin|micin|oxacin|cycline|[ay]zine|[ia]pine"
    r"|[ae]pam|olam|etine|[ai]line|tidine|[ai]mide|azide|[oa]sone|olone|[ia]done|parin|formin|gliptin|profen|fenac"
    r"|caine|platin|taxel|triptan|dronate|lukast|afil|setron|axone|amine)e?"
)
_OWN_NAME = "“{}” is copied from the source. Check whether the target language has its own name for it."
_SPELLING = "“{}” is spelt after the source. Check its spelling."


class _Name(NamedTuple):
    """A run of words with capitals, or of codes."""

    start: int
    end: int
    text: str


def repair_copies(revision: Revision, copied: Copied | None) -> None:
    if not revision.hunks:
        return
    copier = _Copier(revision, copied)
    for hunk in revision.hunks:
        if len(hunk.old) == len(hunk.new) == 1:
            copier.copy_piece(hunk.old.start, hunk.new.start)
        copier.copy_names(hunk)


class _Copier:
    def __init__(self, revision: Revision, copied: Copied | None) -> None:
        self._revision, self._copied = revision, copied
        self._language = Language.of(revision.pair.source)
        self._old_names, self._new_names = _names(revision.old), _names(revision.new)
        self._old_texts, self._new_texts = (
            {n.text for n in side} for side in (self._old_names, self._new_names)
        )
        self._other_script = (
            likely_subtags(revision.pair.source)[1] != likely_subtags(revision.pair.target)[1]
        )

    def copy_piece(self, at: int, partner: int) -> None:
        """One sign, letter, unit or name of a medicine that stands for another."""
        revision = self._revision
        old, new = revision.olds[at], revision.news[partner]
        follow = revision.old[old.end : old.end + 1], revision.new[new.end : new.end + 1]
        before = revision.old[old.start - 1 : old.start]
        if all(len(p.text) == 1 and unicodedata.category(p.text) in ("Sc", "Sm", "So") for p in (old, new)):
            self._copy(old, new.text, re.escape(old.text))
        elif follow == (")", ")") and all(_LIST_LETTER.fullmatch(p.text) for p in (old, new)):
            self._copy(old, new.text, rf"(?<![^\W\d_])(?<![^\W\d_]{{2}}\(){old.text}(?=\))")
        elif before.isdecimal() and all(len(p.text) == 1 and p.text.isalpha() for p in (old, new)):
            self._copy(old, new.text, rf"(?<=\d){old.text}(?![^\W\d_])")
        elif all(len(p.text) > 1 and unit_of(p.text, "en") for p in (old, new)) and before in "(/[":
            self._copy(old, new.text, _whole(old.text))
        elif all(_MEDICINE.fullmatch(_bare(p.text)) for p in (old, new)):
            self._copy_medicine(old, new)
        elif old.kind == new.kind == "word" and old.text.islower() and new.text.islower():
            is_quoted = before in ("'", '"', "“", "‘", "`") and not follow[0].isalnum() and follow[0] != " "
            if (is_quoted or self._other_script) and len(old.text) > 1 and self._is_copied(new.text):
                self._copy(old, new.text, _whole(old.text))

    def copy_names(self, hunk: Hunk) -> None:
        revision = self._revision
        olds, news = (
            _touching(self._old_names, revision.olds, hunk.old),
            _touching(self._new_names, revision.news, hunk.new),
        )
        old_texts, new_texts = {name.text for name in olds}, {name.text for name in news}
        olds, news = (
            [n for n in olds if n.text not in new_texts],
            [n for n in news if n.text not in old_texts],
        )
        if len(olds) != len(news):
            olds, news = (
                [n for n in side if not _is_opening_word(n, text)]
                for side, text in ((olds, revision.old), (news, revision.new))
            )
        for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
            if not revision.is_settled(old.start, old.end) and self._takes_place(old, new):
                any(self._copy_name(*trimmed) for trimmed in _trimmings(old, new, revision.old, revision.new))

    def _takes_place(self, old: _Name, new: _Name) -> bool:
        """Whether `new` stands where `old` stood, rather than somewhere in a clause that was rewritten."""
        revision = self._revision
        if _CODE.search(old.text) and " " not in old.text and old.text in new.text.split():
            return False  # "W-2" has become "Form W-2".
        sides = []
        for pieces, name in ((revision.olds, old), (revision.news, new)):
            inside = between(pieces, name.start, name.end)
            near = (
                pieces[at].text if 0 <= at < len(pieces) else "" for at in (inside.start - 1, inside.stop)
            )
            sides.append([text.casefold() for text in near])
        same = [one for one, other in zip(*sides, strict=True) if one == other]
        has_moved = old.text in self._new_texts or new.text in self._old_texts
        is_alike = _is_code(new.text, False) == _is_code(old.text, False)
        return len(same) == 2 or (bool(same) and not has_moved and (is_alike or same[0].isalnum()))

    def _copy_name(self, old: _Name, new: _Name) -> bool:
        revision = self._revision
        places = _places(revision.pair.source)
        if old.text in places or new.text in places:
            return self._translate_place(old, new)
        if old.text not in revision.target or old.text.casefold() == new.text.casefold():
            return False
        doubt = self._doubt(old, new)
        return doubt is not None and self._copy(old, new.text, _whole(old.text), doubt)

    def _doubt(self, old: _Name, new: _Name) -> str | None:
        """None unless `new` is to be copied, as `old` was. Else why that is unsure, if it is."""
        revision = self._revision
        old_words, words = old.text.split(), [word for word in new.text.split() if word != "&"]
        shouts = revision.new.isupper() and len(revision.new.split()) > 1
        if _COMPANY.search(new.text) and len(words) > 1:
            return ""
        plain = [word for word in words if word not in old_words and not _is_code(word, shouts)]
        verdicts = [
            self._is_copied(word) for word in words if word not in old_words and not _CODE.search(word)
        ]
        if False in verdicts and len(words) < 2 + (len(old_words) > 1) * 9 and (plain or len(new.text) > 1):
            return None
        if not plain or all(verdicts) or _TITLE.search(revision.new[: new.start][-8:]):
            return ""
        if shouts or _in_title_case(revision.new) or find_calendar_names(new.text, revision.pair.source):
            return None
        if len(old_words) > 1 and len(words) > 1:
            return "" if not self._is_word(words[-1]) or False not in verdicts else None
        if not self._other_script and not _is_code(old.text, shouts):
            determiner = rf"(?i)\b(?!of\b)(?:{self._language.determiners or '(?!)'})\s?$"
            sides = ((revision.old, old), (revision.new, new))
            if any(re.search(determiner, text[max(name.start - 8, 0) : name.start]) for text, name in sides):
                return None
            if self._is_word(old.text) and not self._is_copied(old.text):
                return None
            if _is_opening_word(old, revision.old) and len(revision.olds) < 4:
                return None
        if any(map(self._is_word, plain)):
            return None
        return ""

    def _is_word(self, text: str) -> bool:
        return bool(re.search(rf"\w\w(?:{self._language.word_endings or '(?!)'})$", text.lower()))

    def _is_copied(self, word: str) -> bool | None:
        """What the matches show of a word, or else the memory."""
        pattern, lower = (
            regex.compile(_whole(word)),
            re.compile(rf"(?<![-\w./]){re.escape(word.lower())}(?![-\w/])"),
        )
        for source, target in self._revision.conventions.matches:
            if word in source and pattern.search(source):
                return bool(pattern.search(target))
            if len(word) > 3 and lower.search(source) and not lower.search(target.lower()):
                return False
        return self._copied(word) if self._copied else None

    def _translate_place(self, old: _Name, new: _Name) -> bool:
        """A country or a city has a name of its own in each language, and Unicode knows the chief ones."""
        revision = self._revision
        places, names = _places(revision.pair.source), _place_names(revision.pair.target)
        was, now = (names.get(places.get(name.text, ""), name.text) for name in (old, new))
        doubt = ""
        if new.text not in places:
            doubt = _OWN_NAME.format(now)
            if "/" not in places[old.text] or self._is_word(now) or self._is_copied(now) is False:
                return False
        elif "/" not in places[new.text] and not Language.of(revision.pair.target).east_asian:
            doubt = f"Check that the words around “{now}” agree with it."
        return self._copy(old, new.text, _whole(was), doubt, now)

    def _copy_medicine(self, old: Piece, new: Piece) -> None:
        """Spells the new name as the target spelt the old: "hydroxyzine" was "Hydroxyzin"."""
        was = _bare(old.text)
        found = [
            w
            for w in re.finditer(r"[^\W\d_]+", self._revision.target)
            if _bare(w[0])[:-3] == was[: len(w[0]) - 3] and abs(len(w[0]) - len(was)) < 2
        ]
        if len(found) != 1:
            return
        shown, stem = found[0][0], was.rstrip("e")
        if _bare(shown).startswith(stem) and stem[-1] == new.text.rstrip("e")[-1]:
            text = _bare(new.text).rstrip("e") + shown[len(stem) :]
        elif shown.lower() == old.text.lower():
            text = new.text.lower()
        else:
            return
        text = text.capitalize() if shown[0].isupper() else text
        if self._revision.settle([Edit(old.start, old.end, new.text)], [Edit(*found[0].span(), text)]):
            self._revision.doubts.append(_SPELLING.format(text))

    def _copy(self, old: Piece | _Name, new: str, pattern: str, doubt: str = "", written: str = "") -> bool:
        """Writes `new`, or `written`, where the target has the pattern that renders `old`."""
        revision = self._revision
        found = [*regex.finditer(pattern, revision.target)]
        peers = [
            each.start() for each in regex.finditer(_whole(old.text) if written else pattern, revision.old)
        ]
        if len(peers) > 1 and len(peers) == len(found) and old.start in peers:
            found = [found[peers.index(old.start)]]
        elif (len(peers) > 1 and regex.search(_whole(old.text), revision.new)) or len(found) > max(
            len(peers), 1 + (len(old.text) > 3)
        ):
            return False
        edits = [Edit(each.start(), each.end(), written or new) for each in found]
        return bool(edits) and revision.settle([Edit(old.start, old.end, new)], edits, doubt)


def _whole(text: str) -> str:
    """A pattern for the text as whole words. A single letter is not one before an apostrophe: "L’annexe"."""
    elided = "(?!['’])" * (len(text) == 1)
    words = r"\s".join(map(regex.escape, text.split()))
    return rf"(?<!{_LETTER}){words}(?!{_LETTER}){elided}"


def _bare(word: str) -> str:
    return unicodedata.normalize("NFD", word.lower()).encode("ascii", "ignore").decode()


def _is_code(word: str, shouts: bool) -> bool:
    return bool(_CODE.search(word) or (not shouts and _ACRONYM.fullmatch(word)) or word.isdecimal())


def _names(text: str) -> list[_Name]:
    names: list[_Name] = []
    for chunk in _CHUNK.finditer(text):
        word, start = chunk[0], chunk.start()
        if (
            word[0].isupper()
            or (not word.isalpha() and _CODE.search(word))
            or not (word.islower() or word[0].isdecimal())
        ):
            if names and text[names[-1].end : start] in (" ", "\u00a0", " & "):
                start = names.pop().start
            if any(map(str.isalpha, word)):
                names.append(_Name(start, chunk.end(), text[start : chunk.end()]))
    return names


def _touching(names: list[_Name], pieces: list[Piece], places: range) -> list[_Name]:
    """The names that hold any of the pieces, or if there are none, that border on their place."""
    if places:
        start, end = pieces[places.start].start, pieces[places.stop - 1].end
    else:
        start = pieces[places.start - 1].end - 1 if places.start else 0
        end = pieces[places.start].start + 1 if places.start < len(pieces) else start + 1
    first = bisect_right(names, start, key=lambda name: name.end)
    return names[first : bisect_left(names, end, key=lambda name: name.start)]


def _trimmings(old: _Name, new: _Name, old_text: str, new_text: str) -> Iterator[tuple[_Name, _Name]]:
    """The two names whole, then without the words that they share, then without a sentence's first word."""
    words = [[*re.finditer(r"[^ \u00a0]+", name.text)] for name in (old, new)]

    def trimmed(first: int, last: int) -> tuple[_Name, _Name]:
        spans = [(each[first].start(), each[len(each) - last - 1].end()) for each in words]
        one, other = (
            _Name(n.start + a, n.start + b, n.text[a:b]) for n, (a, b) in zip((old, new), spans, strict=True)
        )
        return one, other

    yield old, new
    shorter = min(map(len, words))
    first = next((at for at in range(shorter - 1) if words[0][at][0] != words[1][at][0]), shorter - 1)
    last = next(
        (at for at in range(shorter - first - 1) if words[0][-at - 1][0] != words[1][-at - 1][0]),
        shorter - first - 1,
    )
    if first or last:
        yield trimmed(first, last)
    if (
        not first
        and shorter - last > 1
        and all(_opens_sentence(*each) for each in ((old, old_text), (new, new_text)))
    ):
        yield trimmed(1, last)


def _opens_sentence(name: _Name, text: str) -> bool:
    return bool(_OPENS_SENTENCE.search(text[: name.start][-12:]))


def _is_opening_word(name: _Name, text: str) -> bool:
    return name.text.isalpha() and name.text.istitle() and _opens_sentence(name, text)


def _in_title_case(text: str) -> bool:
    """Whether capitals mean nothing here, because every word of some length has one."""
    return not any(word.islower() for word in re.findall(r"[^\W\d_]{4,}", text))


@lru_cache(maxsize=32)
def _place_names(language: str) -> dict[str, str]:
    """The names of countries by their codes, and of cities by their time zones."""
    locale = locale_of(language)
    zones = (
        zone
        for zone in get_global("zone_territories")
        if re.match("Europe|Asia|Africa|America|Australia", zone)
    )
    cities = {
        zone: locale.time_zones.get(zone, {}).get("city") or zone.split("/")[-1].replace("_", " ")
        for zone in zones
    }
    return cities | {code: name for code, name in locale.territories.items() if code.isalpha()}


@lru_cache(maxsize=32)
def _places(language: str) -> dict[str, str]:
    return {name: code for code, name in _place_names(language).items()}

"""Which variants of a TMX unit are its source and its targets."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

from tm_store.errors import BadFileError, BadLanguageError, NoUnitsError
from tm_store.formats.reading import ASK_FOR_PAIR, Remark, closest_languages, list_languages
from tm_store.formats.textfile import TextFile
from tm_store.formats.tmx_details import TOOL, XML_LANG
from tm_store.formats.xmlstream import local_name, stream_elements
from tm_store.languages import Pair, base_language, normalise_language

#: Of one unit. Each repeats the source.
MAX_TARGETS = 100

_SURVEYED_UNITS = 500

#: Each translation's pair, and the places of its source and its target among the unit's variants.
Sides = list[tuple[Pair, int, int]]


class Languages:
    """With no pair given, units are taken as the file has them: with their own regions and direction."""

    def __init__(self, file: TextFile, pair: Pair | None, usual: Pair | None) -> None:
        self._file, self._given, self._usual = file, pair, usual
        self._seen: set[str] = set()
        self._surveyed_whole = False
        #: The direction, if nothing said which it is.
        self.assumed: Pair | None = None
        #: None for a file of our own, in which each unit has its own pair.
        self._pair = pair or self._only_pair(_SURVEYED_UNITS)
        # A file has few arrangements of languages, however many units it has.
        self.sides = lru_cache(maxsize=1024)(self._sides)

    def no_units(self) -> NoUnitsError:
        path = self._file.path
        if not self._seen:
            return NoUnitsError(f"{path} holds no translation units.")
        wanted = f"for {self._given}" if self._given else "with two languages"
        return NoUnitsError(
            f"{path} holds no units {wanted}. Its languages are: {list_languages(self._seen)}."
        )

    def _sides(self, srclang: str | None, *attributes: str | None) -> Sides | str:
        """For a unit whose variants have these language attributes; or else why it is skipped."""
        places = self._places(attributes)
        pair = self._pair
        if pair is None:
            if len(places) != 2:
                return "The unit does not have two languages."
            pair = Pair(*places)
        if not self._given and closest_languages(_tags(srclang), pair.target, pair.source):
            pair = Pair(pair.target, pair.source)
        sources = closest_languages(places, pair.source, pair.target)[:1]
        targets = closest_languages(places, pair.target, pair.source)
        if not self._given and not self._surveyed_whole and len(places) > len(sources) + len(targets[:1]):
            self._only_pair(None)  # A third language has turned up late, and the refusal lists them all.
        if not sources or not targets:
            return f"The unit has no {pair.target if sources else pair.source} text."
        sides = [
            (self._given or Pair(sources[0], target), places[sources[0]][0], place)
            for target in targets
            for place in places[target]
        ]
        return sides if len(sides) <= MAX_TARGETS else f"The unit has over {MAX_TARGETS} targets."

    def _places(self, attributes: Sequence[str | None]) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, attribute in enumerate(attributes):
            tags = _tags(attribute)
            self._seen.update(tags or [f"{attribute[:40]!r} (not a language tag)" if attribute else "(none)"])
            for tag in tags:
                places.setdefault(tag, []).append(place)
        return places

    def _only_pair(self, enough: int | None) -> Pair | None:
        """Read ahead until two languages and `enough` units have been seen, or to the end."""
        languages: dict[str, None] = {}  # in order of appearance
        declared: dict[str, None] = {}
        side_by_side = False  # Whether some unit has two varieties of a language, which are then two sides.
        numbers = count()
        for element in stream_elements(self._file, "tmx", ["header", "tu"]):
            if isinstance(element, Remark):
                continue
            if local_name(element) == "header" and element.get("creationtool") == TOOL:
                return None
            declared.update(dict.fromkeys(_tags(element.get("srclang"))))
            places = self._places([v.get(XML_LANG) or v.get("lang") for v in element.iterchildren("{*}tuv")])
            languages.update(dict.fromkeys(places))
            side_by_side = side_by_side or len(set(map(base_language, places))) < len(places)
            if enough and next(numbers) >= enough and len(languages) == 2 and len(places) == 2:
                break
        else:
            self._surveyed_whole = True
        if len(languages) < 2:
            raise self.no_units()
        distinct = side_by_side or len(languages) == 2
        sides = list(languages if distinct else dict.fromkeys(map(base_language, languages)))
        if len(sides) != 2:
            found = list_languages(languages)
            raise BadFileError(f"{self._file.path} holds several languages: {found}. {ASK_FOR_PAIR}")
        return self._direction(sides[0], sides[1], declared)

    def _direction(self, one: str, other: str, declared: Iterable[str]) -> Pair:
        ways = Pair(one, other), Pair(other, one)
        for source in declared:
            for way in ways:
                if closest_languages([source], way.source, way.target):
                    return way
        self.assumed = next((way for way in ways if self._usual and way.serves(self._usual)), ways[0])
        return self.assumed


@lru_cache(maxsize=256)
def declared_original(srclang: str | None, *attributes: str | None) -> str | None:
    """The `srclang`, if the unit has a variant in it. Some tools write the same one in every file."""
    held = {base_language(tag) for attribute in attributes for tag in _tags(attribute)}
    return next((tag for tag in _tags(srclang) if base_language(tag) in held), None)


@lru_cache(maxsize=256)
def _tags(attribute: str | None) -> tuple[str, ...]:
    """The tag in an attribute, or nothing if it is absent, `*all*` or malformed."""
    try:
        return (normalise_language(attribute or ""),)
    except BadLanguageError:
        return ()

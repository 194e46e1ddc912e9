"""Choosing what a caller's CAT tools are served, and how much of that choice holds now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from backend.errors import UserError
from backend.server.auth import KEYLESS, Access
from tm_store.db.cat_profiles import CatProfile, save_profile
from tm_store.db.keys import Keys
from tm_store.db.sections import Section, all_sections
from tm_store.glossary.store import all_sections as glossary_sections
from tm_store.memory.store import Store
from tm_store.memory.writer import check_memory_name
from tm_store.text.languages import Pair, base_language, normalise_language

# Language codes as CAT tools spell them.


# LibreTranslate's own codes, and the one that Weblate sends Apertium for Bosnian.
_PRIVATE = {"zt": "zh-Hant", "pb": "pt-BR", "hbs-bs": "bs"}
_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}


def read_language(code: str) -> str:
    """`pt_br`, `por-BR` and `pt_BR.UTF-8` are all `pt-BR`; `sr@latin` is `sr-Latn`."""
    locale, _, modifier = code.strip().lower().replace("_", "-").partition("@")
    locale = locale.partition(".")[0]
    language, *rest = normalise_language(_PRIVATE.get(locale, locale)).split("-")
    script = [_MODIFIERS[modifier]] if modifier in _MODIFIERS else []
    return "-".join([base_language(language), *script, *rest])


def read_pair(source: str, target: str) -> Pair:
    return Pair.of(read_language(source), read_language(target))


def bare_language(tag: str) -> str:
    return base_language(tag).partition("-")[0]


def same_languages(held: Pair, bare: Pair) -> bool:
    sides = (held.source, bare.source), (held.target, bare.target)
    return all(base_language(tag) == base_language(code) or bare_language(tag) == code for tag, code in sides)


def listed_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    """Each pair under every code by which a tool that reads a list of languages may look for it."""
    listed = (
        Pair(source, target)
        for pair in pairs
        for source in _spellings(pair.source)
        for target in _spellings(pair.target)
    )
    return [pair for pair in dict.fromkeys(listed) if pair.source != pair.target]


def _spellings(tag: str) -> tuple[str, str]:
    base = base_language(tag)
    # Weblate falls back from `zh_Hant` to `zh`, and would then be given Simplified Chinese.
    return "zh-Hans" if base == "zh" else base, tag


# Choosing what a caller's CAT tools are served, and how much of that choice holds now.


HOW_TO_CHOOSE = (
    "No memory is served to this CAT tool. Choose one with `retouche cat use --memory NAME`, "
    "and add `--key NAME` if the server has keys."
)


@dataclass(frozen=True)
class Served:
    """A choice, less what has been deleted or taken from the key since it was made."""

    choice: CatProfile
    sections: tuple[Section, ...]

    @property
    def pairs(self) -> list[Pair]:
        return [*dict.fromkeys(section.pair for section in self.sections)]

    def has(self, pair: Pair) -> bool:
        return any(held.serves(pair) for held in self.pairs)

    def require(self, pair: Pair, bare: bool = False) -> Pair:
        """The pair to look up. A tool whose codes are `bare` says `zh` for Traditional Chinese too."""
        if self.has(pair):
            return pair
        for held in self.pairs if bare else ():
            if same_languages(held, pair):
                return held
        raise self.refusal(str(pair))

    def refusal(self, wanted: str) -> UserError:
        if not self.sections:
            return UserError("nothing_served", HOW_TO_CHOOSE)
        held = ", ".join(map(str, self.pairs))
        return UserError("bad_language", f"The memories served have {held}, but not {wanted}.")


def resolve(store: Store, access: Access, choice: CatProfile) -> Served:
    with store.database.reading() as connection:
        sections = all_sections(connection)
        glossaries = (
            {section.glossary for section in glossary_sections(connection).values()}
            if choice.glossaries
            else set()
        )
    held = {section.memory for section in sections}
    memories = tuple(name for name in choice.memories if name in held and access.allows("read", name))
    standing = replace(
        choice,
        memories=memories,
        glossaries=tuple(
            name
            for name in choice.glossaries
            if name in glossaries and access.allows("read", name, "glossary")
        ),
        write_to=choice.write_to if choice.write_to and access.allows("write", choice.write_to) else None,
    )
    return Served(standing, tuple(s for name in memories for s in sections if s.memory == name))


def check(store: Store, access: Access, choice: CatProfile) -> None:
    """Refuse a choice that would not hold in full. The memory to write to need not exist yet."""
    access.require("read", choice.memories)
    access.require("read", choice.glossaries, "glossary")
    if choice.write_to is not None:
        access.require("write", [choice.write_to])
        check_memory_name(choice.write_to)
    standing = resolve(store, access, choice).choice
    for name in choice.memories:
        if name not in (*standing.memories, choice.write_to):
            raise UserError("unknown_memory", f"There is no memory named {name!r}.")
    for name in choice.glossaries:
        if name not in standing.glossaries:
            raise UserError("unknown_glossary", f"There is no glossary named {name!r}.")


def choose(store: Store, access: Access, choice: CatProfile) -> None:
    check(store, access, choice)
    memories, glossaries = (tuple(dict.fromkeys(names)) for names in (choice.memories, choice.glossaries))
    save_profile(store.database, access.key_id, replace(choice, memories=memories, glossaries=glossaries))


def access_of(store: Store, key_name: str) -> Access:
    key = Keys(store.database).named(key_name)
    return Access(key.name, key.admin, key.grants, key.id)


def for_this_run(store: Store, memories: Sequence[str]) -> CatProfile | None:
    """A choice that one server holds for callers without a key, and that is not stored."""
    if not memories:
        return None
    if Keys(store.database).in_force():
        raise UserError(
            "bad_request", "This server has keys. Choose with `retouche cat use --memory NAME --key NAME`."
        )
    choice = CatProfile(tuple(dict.fromkeys(memories)))
    check(store, KEYLESS, choice)
    return choice

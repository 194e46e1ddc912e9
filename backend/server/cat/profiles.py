"""CAT profiles: choosing what a caller's CAT tools are served, and how much of that holds now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from backend.errors import UserError
from backend.server.auth import KEYLESS, Access
from backend.server.cat.language_codes import same_languages
from tm_store.db.cat_profiles import CatProfile, save_profile
from tm_store.db.keys import Keys
from tm_store.db.sections import Section, all_sections
from tm_store.glossary.store import all_sections as glossary_sections
from tm_store.memory.store import Store
from tm_store.memory.writer import check_memory_name
from tm_store.text.languages import Pair

HOW_TO_CHOOSE = (
    "No memory is served to this CAT tool. Choose one with `retouche cat use --memory NAME`, "
    "and add `--key NAME` if the server has keys."
)


@dataclass(frozen=True)
class ActiveProfile(CatProfile):
    """A profile, less what has been deleted or taken from the key since it was made."""

    sections: tuple[Section, ...] = ()

    @property
    def pairs(self) -> list[Pair]:
        """Those that the memories hold, and then their opposites, which they answer in reverse."""
        held = [section.pair for section in self.sections]
        return [*dict.fromkeys([*held, *(pair.opposite for pair in held)])]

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


def resolve(store: Store, access: Access, profile: CatProfile) -> ActiveProfile:
    with store.database.reading() as connection:
        sections = all_sections(connection)
        glossaries = (
            {section.glossary for section in glossary_sections(connection).values()}
            if profile.glossaries
            else set()
        )
    held = {section.memory for section in sections}
    memories = tuple(name for name in profile.memories if name in held and access.allows("read", name))
    return ActiveProfile(
        memories=memories,
        glossaries=tuple(
            name
            for name in profile.glossaries
            if name in glossaries and access.allows("read", name, "glossary")
        ),
        write_to=profile.write_to if profile.write_to and access.allows("write", profile.write_to) else None,
        machine=profile.machine,
        sections=tuple(s for name in memories for s in sections if s.memory == name),
    )


def check(store: Store, access: Access, profile: CatProfile) -> None:
    """Refuse a profile that would not hold in full. The memory to write to need not exist yet."""
    access.require("read", profile.memories)
    access.require("read", profile.glossaries, "glossary")
    if profile.write_to is not None:
        access.require("write", [profile.write_to])
        check_memory_name(profile.write_to)
    active = resolve(store, access, profile)
    for name in profile.memories:
        if name not in (*active.memories, profile.write_to):
            raise UserError("unknown_memory", f"There is no memory named {name!r}.")
    for name in profile.glossaries:
        if name not in active.glossaries:
            raise UserError("unknown_glossary", f"There is no glossary named {name!r}.")


def choose(store: Store, access: Access, profile: CatProfile) -> None:
    check(store, access, profile)
    memories, glossaries = (tuple(dict.fromkeys(names)) for names in (profile.memories, profile.glossaries))
    save_profile(store.database, access.key_id, replace(profile, memories=memories, glossaries=glossaries))


def access_of(store: Store, key_name: str) -> Access:
    key = Keys(store.database).named(key_name)
    return Access(key.name, key.admin, key.grants, key.id)


def for_this_run(store: Store, memories: Sequence[str]) -> CatProfile | None:
    """A profile that one server holds for callers without a key, and that is not stored."""
    if not memories:
        return None
    if Keys(store.database).in_force():
        raise UserError(
            "bad_request", "This server has keys. Choose with `retouche cat use --memory NAME --key NAME`."
        )
    profile = CatProfile(tuple(dict.fromkeys(memories)))
    check(store, KEYLESS, profile)
    return profile

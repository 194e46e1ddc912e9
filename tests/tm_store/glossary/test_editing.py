"""Two people at one term, a deletion taken back, and an import undone."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.tm_store.samples import EN_FR
from tm_store.backup import back_up, restore
from tm_store.errors import ConflictError
from tm_store.formats.base import ReadOptions
from tm_store.glossary.importing import GlossaryImports, import_glossary
from tm_store.glossary.store import Glossaries
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.term import TermEntry, UnknownTermError


@pytest.fixture
def glossaries(store):
    return Glossaries(store)


@pytest.fixture
def load(glossaries, write):
    return lambda text, pair=EN_FR: (
        import_glossary(glossaries, [write("a.csv", text)], "g", ReadOptions(pair)).id
    )


def add(glossaries, target, **more):
    return glossaries.add("g", EN_FR, TermEntry("valve", target, **more))


def targets(glossaries):
    return [term.target for hit in glossaries.find(Segment.of("valve"), ["g"], EN_FR) for term in hit.allowed]


def test_a_stale_edit_or_deletion_is_refused_but_a_retry_is_not(glossaries):
    read = add(glossaries, "vane")
    for _ in range(2):
        theirs = glossaries.edit(read.id, TermEntry("valve", "vanne"), read.revision)
    with pytest.raises(ConflictError, match="changed"):
        glossaries.edit(read.id, TermEntry("valve", "robinet"), read.revision)
    with pytest.raises(ConflictError, match="changed"):
        glossaries.remove(read.id, revision=read.revision)
    assert glossaries.terms("g") == [theirs]
    glossaries.remove(read.id, revision=theirs.revision)
    with pytest.raises(ConflictError, match="deleted"):
        glossaries.edit(read.id, TermEntry("valve", "robinet"), theirs.revision)


def test_a_note_that_an_import_adds_is_not_overwritten(glossaries, load):
    read = add(glossaries, "vanne")
    load("en,fr,note\nvalve,vanne,plumbing")
    with pytest.raises(ConflictError):
        glossaries.edit(read.id, TermEntry("valve", "robinet"), read.revision)


def test_of_edits_at_one_moment_only_one_is_saved(glossaries):
    read = add(glossaries, "vanne")
    with ThreadPoolExecutor(4) as pool:
        edits = [pool.submit(glossaries.edit, read.id, TermEntry("valve", t), read.revision) for t in "abcd"]
    assert [edit.result() for edit in edits if not edit.exception()] == glossaries.terms("g")
    assert sum(isinstance(edit.exception(), ConflictError) for edit in edits) == 3


def test_a_restored_term_is_preferred_and_overruled_as_before(glossaries):
    terms = [add(glossaries, target) for target in ("vanne", "clapet", "robinet")]
    terms.append(add(glossaries, "clapet", forbidden=True, note="Old"))
    for term in terms:
        glossaries.remove(term.id)
        assert glossaries.restore(term.id) == glossaries.restore(term.id) == term
        assert (targets(glossaries), glossaries.terms("g")) == (["vanne", "robinet"], terms)


def test_a_term_is_not_restored_beside_its_twin_nor_into_another_glossary_of_that_name(glossaries):
    first = add(glossaries, "vanne")
    glossaries.remove(first.id)
    add(glossaries, "vanne")
    with pytest.raises(ConflictError, match="has that term already"):
        glossaries.restore(first.id)
    glossaries.delete("g")
    glossaries.create("g", EN_FR)
    with pytest.raises(UnknownTermError):
        glossaries.restore(first.id)


def test_a_deleted_term_keeps_its_place_in_a_backup(store, glossaries, tmp_path):
    first = add(glossaries, "vanne")
    glossaries.remove(first.id)
    back_up(store, tmp_path / "backup.db")
    with Store(f"sqlite:///{tmp_path / 'other.db'}") as other:
        restore(other, tmp_path / "backup.db")
        add(Glossaries(other), "robinet")
        Glossaries(other).restore(first.id)
        assert targets(Glossaries(other)) == ["vanne", "robinet"]


def test_a_restored_term_belongs_to_its_import_unless_that_was_undone(glossaries, load):
    imported = load("valve,vanne\nvalve,robinet")
    first, second = glossaries.terms("g")
    glossaries.remove(first.id, second.id)
    glossaries.restore(first.id)
    assert GlossaryImports(glossaries.database).undo(imported).removed == 1
    glossaries.restore(second.id)
    assert GlossaryImports(glossaries.database).undo(load("valve,robinet")).removed == 0


def test_undoing_both_imports_of_one_file_does_as_stated_and_keeps_the_glossary(glossaries, load):
    imports = [load("valve,vanne\nnut,écrou") for _ in range(2)]
    for imported, counts in zip(imports, [(0, 2), (2, 0)], strict=True):
        plan = GlossaryImports(glossaries.database).plan_undo(imported)
        assert (plan.removed, plan.shared) == counts
        with pytest.raises(ConflictError, match="nothing was changed"):
            GlossaryImports(glossaries.database).undo(imported, plan.removed + 1)
        assert GlossaryImports(glossaries.database).undo(imported, plan.removed) == replace(plan, done=True)
    assert [(one.name, one.pairs, one.terms) for one in glossaries.all()] == [("g", (EN_FR,), 0)]


def test_an_emptied_pair_goes_as_stated_unless_a_term_could_be_restored_to_it(glossaries, load):
    add(glossaries, "vanne")
    german, spanish = load("nut,Mutter", Pair("en", "de")), load("a,b\nc,d", Pair("en", "es"))
    glossaries.remove(glossaries.terms("g")[-1].id)
    assert [GlossaryImports(glossaries.database).undo(one).pairs_removed for one in (german, spanish)] == [
        (Pair("en", "de"),),
        (),
    ]
    assert glossaries.pairs(["g"]) == [EN_FR, Pair("en", "es")]

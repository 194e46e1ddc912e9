"""The memory holds what was confirmed last, and whatever else someone still holds."""

import random

import pytest

from tm_store.documents.document import Translation, context_of
from tm_store.documents.editing import Save
from tm_store.documents.store import Documents
from tm_store.formats.base import Row
from tm_store.memory.editing import delete_memory, delete_unit, edit_unit, restore_unit
from tm_store.memory.history import memory_changes
from tm_store.memory.import_log import MemoryImports
from tm_store.memory.importing import import_files
from tm_store.memory.store import Store
from tm_store.text.languages import Pair
from tm_store.text.segment import Segment
from tm_store.text.unit import Context

PAIR = Pair("en", "fr")
text = Segment.of
DRAIN = "Drain the tank."


class Job:
    def __init__(self, store, *sources, memories=("tm",)):
        self.store, self.documents = store, Documents(store)
        rows = [one if isinstance(one, Row) else Row("", text(one)) for one in sources or ("First.", DRAIN)]
        self.id = self.documents.add_rows("job", rows, PAIR, memories).id

    def save(self, target, at=1, **more):
        return Save(at, self.documents.row(self.id, at).version, text(target), "Ana", **more)

    def confirm(self, target, at=1):
        self.documents.confirm(self.id, self.save(target, at))

    def draft(self, target, at=1, **more):
        self.documents.save(self.id, [self.save(target, at, **more)])

    def matches(self, at=1, memory="tm"):
        rows = self.documents.rows(self.id)
        found = self.store.lookup(rows[at].row.source, [memory], PAIR, 20, 100, context_of(rows, at))
        return [(match.unit.target.text, match.score) for match in found]


@pytest.fixture
def job(store):
    return Job(store)


def targets(store, memory="tm"):
    return sorted(unit.target.text for unit in store.units(memory))


def test_a_correction_retires_the_mistake_into_the_history(store, job):
    job.confirm("Remplissez")
    job.draft("Videz")
    assert job.matches() == [("Remplissez", 101)]
    job.confirm("Videz")
    assert (job.matches(), targets(store)) == ([("Videz", 101)], ["Videz"])
    (change,) = memory_changes(store.database, "tm", 10)
    assert (change.action, change.author, change.before.target.text) == ("delete", "Ana", "Remplissez")
    restore_unit(store, change.unit_id)
    job.confirm("Videz-le")
    assert job.matches() == [("Videz-le", 101), ("Remplissez", 100)]


@pytest.mark.parametrize(
    "holder", ["row", "removed document", "earlier import", "later import", "post", "tool"]
)
def test_another_holder_keeps_the_old_text_but_not_in_the_rows_context(store, job, write, holder):
    table = write("a.tsv", f"en\tfr\n{DRAIN}\tRemplissez\n")
    if holder == "earlier import":
        import_files(store, [table], "tm", PAIR)
    job.confirm("Remplissez")
    if holder == "later import":
        import_files(store, [table], "tm", PAIR)
    elif holder in ("post", "tool"):
        context = Context("First.", None) if holder == "tool" else None
        store.confirm("tm", PAIR, text(DRAIN), text("Remplissez"), "Ana", context)
    elif holder != "earlier import":
        other = Job(store, "Other.", DRAIN)
        other.confirm("Remplissez")
        if holder == "removed document":
            other.documents.remove(other.id)
    job.confirm("Videz")
    assert job.matches() == [("Videz", 101), ("Remplissez", 100)]
    if holder == "row":
        assert other.matches()[0] == ("Remplissez", 101)
        other.confirm("Videz")
    elif holder.endswith("import"):
        MemoryImports(store).undo(1)
    else:
        return
    assert targets(store) == ["Videz"]


def test_undoing_an_import_leaves_a_confirmed_unit_to_its_row(store, job, write):
    import_files(store, [write("a.tsv", f"en\tfr\n{DRAIN}\tRemplissez\n")], "tm", PAIR)
    job.confirm("Remplissez")
    MemoryImports(store).undo(1)
    assert targets(store) == ["Remplissez"]
    job.confirm("Videz")
    assert targets(store) == ["Videz"]


def test_a_pretranslated_row_holds_the_unit_until_it_is_corrected_too(store, job):
    job.confirm("Remplissez")
    update = Job(store)
    exact = Translation(text("Remplissez"), "confirmed", "exact", 101)
    update.documents.fill(update.id, [(update.documents.row(update.id, 1), exact)])
    job.confirm("Videz")
    assert job.matches() == [("Videz", 101), ("Remplissez", 100)]
    update.confirm("Videz")
    assert targets(store) == ["Videz"]


@pytest.mark.parametrize(("fate", "left"), [("edited", ["Purgez"]), ("merged", ["Purgez"]), ("deleted", [])])
def test_a_correction_leaves_what_someone_did_to_the_unit(store, job, fate, left):
    job.confirm("Remplissez")
    (unit,) = store.units("tm")
    if fate == "merged":
        store.confirm("tm", PAIR, text(DRAIN), text("Purgez"))
    if fate == "deleted":
        delete_unit(store, unit.id)
    else:
        edit_unit(store, unit.id, target=text("Purgez"))
    job.confirm("Videz")
    assert job.matches() == [("Videz", 101), *((target, 100) for target in left)]


def test_a_correction_reaches_a_former_first_memory_only_with_the_right_to_write_it(store, job):
    job.confirm("Remplissez")
    job.documents.change(job.id, memories=["new", "tm"])
    job.confirm("Remplissez")
    assert targets(store) == targets(store, "new") == ["Remplissez"]
    Documents(store, lambda memory: memory == "new").confirm(job.id, job.save("Purgez"))
    assert (job.matches(), targets(store, "new")) == ([("Remplissez", 101)], ["Purgez"])
    job.confirm("Videz")
    assert (targets(store), targets(store, "new")) == ([], ["Videz"])


def test_undoing_a_replace_writes_only_what_the_replace_changed(store):
    job = Job(store, Row("", text("First."), text("Premier."), "confirmed"), DRAIN)
    job.confirm("Videz")
    before = [*store.units("tm")]
    for at, target, origin in ((0, "Premier.", "file"), (1, "Videz", "typed")):
        job.draft("Remplacé", at)
        job.draft(target, at, origin=origin, was_confirmed=True)
    assert [*store.units("tm")] == before
    job.confirm("Remplacé", 0)
    job.draft("Premier.", 0, origin="file", was_confirmed=True)
    assert targets(store) == ["Premier.", "Videz"]
    delete_memory(store, "tm")
    job.draft("Remplacé")
    job.draft("Videz", was_confirmed=True)
    assert (job.documents.row(job.id, 1).status, store.memories()) == ("confirmed", [])


def test_a_cat_tool_corrects_only_its_own_authors_unit_in_that_context(store):
    here = Context("First.", "Last.")
    for source, target, author, context in [
        (DRAIN, "sans contexte", "Ana", None),
        (DRAIN, "contexte vide", "Ana", Context()),
        (DRAIN, "ailleurs", "Ana", Context("Other.", "Last.")),
        (DRAIN, "de Ben", "Ben", here),
        ("Fill it.", "autre source", "Ana", here),
        (DRAIN, "faux", "Ana", here),
        (DRAIN, "juste", "Ana", here),
    ]:
        store.confirm("tm", PAIR, text(source), text(target), author, context)
    assert targets(store) == ["ailleurs", "autre source", "contexte vide", "de Ben", "juste", "sans contexte"]
    found = store.lookup(text(DRAIN), ["tm"], PAIR, 20, 101, here)
    assert [match.unit.target.text for match in found] == ["juste"]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_confirms_edits_replaces_and_undos_the_memory_agrees_with_the_rows(seed):
    chance, words = random.Random(seed), ["un", "deux", "trois"]
    with Store("sqlite://") as store:
        jobs = [Job(store, *"ABAAAA"), Job(store, *"ABC")]
        last, undos = {}, []  # what each row was last confirmed as; the rows before each replace
        for _ in range(60):
            job, word = chance.choice(jobs), chance.choice(words)
            rows = job.documents.rows(job.id)
            action = chance.choice(["confirm"] * 4 + ["edit", "replace", "undo", "undo"])
            if action in ("confirm", "edit"):
                (job.confirm if action == "confirm" else job.draft)(word, chance.randrange(len(rows)))
            elif action == "replace":
                found = [stored for stored in rows if stored.row.target.text == word]
                job.documents.save(job.id, [job.save(f"{word}!", stored.position) for stored in found])
                undos.append((job, found))
                for stored in found[: chance.randrange(3)]:
                    job.confirm(f"{word}!", stored.position)
            elif undos:
                job, found = undos.pop()
                saves = [
                    job.save(
                        s.row.target.text, s.position, origin=s.origin, was_confirmed=s.status == "confirmed"
                    )
                    for s in found
                ]
                job.documents.save(job.id, saves)
            for stored in job.documents.rows(job.id):
                if stored.status == "confirmed":
                    last[job, stored.position] = stored.row.source.text, stored.row.target.text
                    assert (stored.row.target.text, 101) in job.matches(stored.position)
            assert {(unit.source.text, unit.target.text) for unit in store.units("tm")} == {*last.values()}

"""A stored document, worked on by the numbers of its rows."""

from tm_store.documents.cuts import Cuts
from tm_store.documents.editing import Save
from tm_store.documents.store import Documents
from tm_store.documents.versions import update_source
from tm_store.formats.cutting import flat
from tm_store.formats.registry import open_file
from tm_store.text.segment import Segment


class Work:
    def __init__(self, store, path, source="en", target="fr"):
        self.store, self.documents, self.cuts = store, Documents(store), Cuts(store, "Anna")
        self.path, self.languages = path, (source, target)
        self.id = self.documents.add(open_file(path, source, target), ["tm"]).id

    @property
    def rows(self):
        rows = self.documents.rows(self.id)
        tally = self.documents.get(self.id).tally
        assert [stored.position for stored in rows] == [*range(len(rows))]
        assert len({stored.id for stored in rows}) == len(rows)
        for status, count in tally.items():
            words = [stored.words for stored in rows if stored.status == status]
            assert count == (len(words), sum(words))
        return rows

    @property
    def sources(self):
        return [stored.row.source.native for stored in self.rows]

    @property
    def work(self):
        return [(stored.row.target.native, stored.row.state) for stored in self.rows]

    @property
    def units(self):
        return sorted((unit.source.text, unit.target.text) for unit in self.store.units("tm"))

    def save(self, at, target):
        target = Segment.of(target) if isinstance(target, str) else target
        return Save(at, self.documents.row(self.id, at).version, target, "Anna")

    def draft(self, at, target):
        self.documents.save(self.id, [self.save(at, target)])

    def confirm(self, at, target):
        self.documents.confirm(self.id, self.save(at, target))

    def split(self, at, before, target_before=None):
        row = self.documents.row(self.id, at).row
        target_at = target_before and flat(row.target).index(target_before)
        return self.cuts.split(self.id, at, None, flat(row.source).index(before), target_at)

    def join(self, at):
        return self.cuts.join(self.id, at, None)

    def undo(self, at):
        return self.cuts.undo(self.id, at, None)

    def update(self, content=None, dry_run=False):
        """Takes the file as it is now, or with this content. Gives each difference's kind and source."""
        if content is not None:
            self.path.write_bytes(content.encode())
        update = update_source(self.store, self.id, open_file(self.path, *self.languages), dry_run)
        return [(each.change, each.row.row.source.text) for each in update.differences]

    def written(self):
        return self.documents.written(self.documents.get(self.id))

    def reopened(self):
        """The rows of the exported file."""
        path = self.path.with_stem("exported")
        path.write_bytes(self.written())
        return open_file(path, *self.languages).rows


def xliff(*units):
    body = "".join(f'<trans-unit id="{at}">{unit}</trans-unit>' for at, unit in enumerate(units))
    file = '<file original="a" source-language="en" target-language="fr">'
    return f'<xliff version="1.2">{file}<body>{body}</body></file></xliff>'

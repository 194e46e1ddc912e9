"""Who holds each unit, what a document has drawn on, and what has been deleted or restored."""

import json
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

Record = sa.Row[*tuple[Any, ...]]


def upgrade() -> None:
    op.add_column("memories", sa.Column("uid", sa.String(32)))
    op.add_column("units", sa.Column("kept", sa.Boolean))
    op.add_column("documents", sa.Column("restored", sa.String(32)))
    op.add_column("documents", sa.Column("extension", sa.Text))
    op.add_column("documents", sa.Column("used_memories", sa.JSON))
    op.add_column("documents", sa.Column("used_glossaries", sa.JSON))
    deleted = op.create_table("deleted_memories", sa.Column("name", sa.String(200), primary_key=True))
    holds = op.create_table(
        "holds",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("memory_id", sa.Integer, sa.ForeignKey("memories.id", ondelete="CASCADE"), nullable=False),
        sa.Column("unit_id", sa.Integer, nullable=False),
        sa.Column("document_id", sa.Integer, sa.ForeignKey("documents.id", ondelete="CASCADE")),
        sa.Column("position", sa.Integer),
        sa.Column("author", sa.Text),
        sa.Column("context", sa.Text),
    )
    op.create_index("ix_holds_unit_id", "holds", ["unit_id"])
    op.create_index("ix_holds_document_id_position", "holds", ["document_id", "position"])
    op.create_table(
        "deleted_terms",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column(
            "section_id",
            sa.Integer,
            sa.ForeignKey("glossary_sections.id", ondelete="CASCADE"),
            nullable=False,
        ),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("forbidden", sa.Boolean, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("imports", sa.Text, nullable=False),
    )
    op.create_index("ix_deleted_terms_section_id", "deleted_terms", ["section_id"])

    op.execute(
        "UPDATE documents SET used_memories = memories, used_glossaries = glossaries WHERE revision > 0"
    )
    op.execute("DELETE FROM savings WHERE memory NOT IN (SELECT name FROM memories)")
    _forget_raw_matches()
    op.execute(
        "UPDATE units SET kept = TRUE WHERE import_id IS NULL "
        "OR revision > (SELECT i.revision FROM imports i WHERE i.id = units.import_id)"
    )
    documents = _select(sa.text("SELECT id, memories, created FROM documents").columns(memories=sa.JSON))
    existing = {memory.name for memory in _select(sa.text("SELECT name FROM memories"))}
    gone = {name for document in documents for name in document.memories} - existing
    op.bulk_insert(deleted, [{"name": name} for name in gone])
    _find_holds(holds, documents)


def _select(query: sa.Executable, **values: object) -> list[Record]:
    return [*op.get_bind().execute(query, values)]


def _forget_raw_matches() -> None:
    """Drop the savings whose "repair" was the raw match. Once a document is gone, only a tie shows that."""
    query = sa.text(
        "SELECT s.document_id, s.position, s.repair_distance = s.match_distance, r.offer FROM savings s "
        "LEFT JOIN document_rows r "
        "ON r.document_id = s.document_id AND r.position = s.position AND r.state = 'confirmed'"
    )
    raw = []
    for document, position, tied, offer in _select(query):
        words = [text.split() for text, _ in json.loads(offer)[:2]] if offer else None
        if words[0] == words[1] if words else tied:
            raw.append({"document": document, "position": position})
    if raw:
        forget = sa.text("DELETE FROM savings WHERE document_id = :document AND position = :position")
        op.get_bind().execute(forget, raw)


# The units that have the source of a row that has been worked on, with that row's context.
_CANDIDATES = sa.text(
    """
    SELECT u.id, s.memory_id, u.details, r.document_id, r.position, r.key,
        COALESCE(b.source, '') AS before, COALESCE(a.source, '') AS after,
        r.state = 'confirmed' AND r.target = u.target AS same, u.created >= d.created AS younger,
        u.import_id IS NOT NULL AS imported,
        EXISTS (SELECT 1 FROM changes c WHERE c.unit_id = u.id) AS edited,
        EXISTS (
            SELECT 1 FROM imports i WHERE i.memory_id = m.id AND i.undone IS NULL AND i.duplicates > 0
            AND i.revision >= u.revision
        ) AS maybe_met
    FROM documents d
    JOIN document_rows r ON r.document_id = d.id AND r.version > 0
    CROSS JOIN sections s
    CROSS JOIN units u
    JOIN memories m ON m.id = s.memory_id
    LEFT JOIN document_rows b ON b.document_id = d.id AND b.position = r.position - 1
    LEFT JOIN document_rows a ON a.document_id = d.id AND a.position = r.position + 1
    WHERE d.id = :document AND m.name IN :memories AND u.section_id = s.id AND u.source_hash = r.source_hash
    AND s.target_language = d.target_language AND u.details IS NOT NULL
    """
).bindparams(sa.bindparam("memories", expanding=True))


def _find_holds(holds: sa.Table, documents: list[Record]) -> None:
    """Give each row the units that it wrote, which bear its context. A sign of another writer keeps one."""
    by_unit: defaultdict[int, list[Record]] = defaultdict(list)
    for document in documents:
        for found in _select(_CANDIDATES, document=document.id, memories=document.memories):
            if _context(found) in json.loads(found.details)[2]:
                by_unit[found.id].append(found)
    taken, only_theirs = [], []
    for unit_id, candidates in by_unit.items():
        unit = candidates[0]
        # Where a confirmed row still has the words, another with its context is not taken for their writer.
        standing = {tuple(_context(row)) for row in candidates if row.same}
        writers = [r for r in candidates if r.same or (r.younger and tuple(_context(r)) not in standing)]
        taken += [
            {
                "memory_id": unit.memory_id,
                "unit_id": unit_id,
                "document_id": row.document_id,
                "position": row.position,
                "context": json.dumps(_context(row)),
            }
            for row in writers
        ]
        _, properties, contexts = json.loads(unit.details)
        explained = {*map(tuple, contexts)} <= {tuple(_context(row)) for row in writers}
        foreign = properties or unit.imported or unit.edited or unit.maybe_met
        if explained and not foreign and any(row.younger for row in writers):
            only_theirs.append({"id": unit_id})
    op.bulk_insert(holds, taken)
    if only_theirs:
        op.get_bind().execute(sa.text("UPDATE units SET kept = NULL WHERE id = :id"), only_theirs)


def _context(row: Record) -> list[str]:
    return [row.before, row.after, row.key]

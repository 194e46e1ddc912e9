"""The list of imports into a memory or a glossary, from which each can be undone."""

from collections.abc import Mapping

from ui.answers import Holding, Import, Imports, Undoing
from ui.client import Client
from ui.views.importing import Importer
from ui.views.kinds import Kind
from ui.views.markup import badge, lines, local_time, quiet, text
from ui.views.table import Column, button, clickable, table
from ui.views.widgets import confirm, heading, refusals

_COLUMNS: Mapping[str, Column] = {
    "No.": "number",
    "Files": "wide",
    "When": "narrow",
    "Added": "number",
    "Duplicates": "number",
    "Skipped": "number",
    "": "actions",
}


def list_imports(kind: Kind, holding: Holding, writable: bool) -> None:
    imports = Client().get(Imports, kind.imports_path, {kind.noun: holding.name}).imports
    if not imports:
        return
    heading("All imports")
    rows = (
        [
            str(one.id),
            text(_files(one)),
            quiet(lines(local_time(one.date), one.author and text(one.author))),
            *(f"{count:,}" for count in (one.added, one.duplicates, one.skipped)),
            badge("Undone") if one.undone else button("Undo", one.id),
        ]
        for one in imports
    )
    pressed = clickable(table(_COLUMNS, rows), "imports", writable)
    if chosen := next((one for one in imports if str(one.id) == pressed), None):
        path = f"{kind.imports_path}/{chosen.id}"
        with refusals():
            plan = Client().get(Undoing, f"{path}/undo")
            consequence = f"{_files(chosen)}: {plan.message}"
            confirm("Undo this import?", consequence, "Undo the import", lambda: _undo(kind, path, plan))


def _files(one: Import) -> str:
    more = f" and {len(one.files) - 3:,} more" if len(one.files) > 3 else ""
    return ", ".join(one.files[:3]) + more


def _undo(kind: Kind, path: str, plan: Undoing) -> str:
    undone = Client().send(Undoing, "DELETE", path, {"removed": plan.removed})
    Importer(kind).forget()
    return undone.message

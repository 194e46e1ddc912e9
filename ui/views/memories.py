"""The memories' page."""

from ui.answers import Done, Holding, Import, Imports
from ui.client import Client
from ui.views import units
from ui.views.kinds import MEMORY
from ui.views.markup import badge, counted, lines, local_time, quiet, text
from ui.views.shelf import Shelf
from ui.views.table import button, clickable, table
from ui.views.widgets import confirm, heading, title

shelf = Shelf(MEMORY)


def contents(memory: Holding) -> None:
    match shelf.tabs(memory, "Units", "Imports", "History"):
        case "Units":
            units.browse(memory, shelf.writable(memory))
        case "Imports":
            shelf.import_form(memory)
            list_imports(memory)
        case "History":
            units.memory_history(memory, shelf.writable(memory))


def list_imports(memory: Holding) -> None:
    imports = Client().get(Imports, "/imports", {"memory": memory.name}).imports
    if not imports:
        return
    heading("All imports")
    rows = (
        [
            text(files_of(one)),
            quiet(lines(local_time(one.date), one.author and text(one.author))),
            *(f"{count:,}" for count in (one.added, one.duplicates, one.skipped)),
            badge("Undone") if one.undone else button("Undo", one.id),
        ]
        for one in imports
    )
    html = table(
        {
            "Files": "wide",
            "When": "narrow",
            "Added": "number",
            "Duplicates": "number",
            "Skipped": "number",
            "": "actions",
        },
        rows,
    )
    pressed = clickable(html, "imports", shelf.writable(memory))
    if chosen := next((one for one in imports if str(one.id) == pressed), None):
        consequence = (
            f"This takes out the {counted(chosen.added, 'unit')} that {files_of(chosen)} added. Those that "
            "have been confirmed or edited since, or that a later import holds too, will stay."
        )
        confirm("Undo this import?", consequence, "Undo the import", lambda: undo(chosen))


def files_of(one: Import) -> str:
    more = f" and {len(one.files) - 3:,} more" if len(one.files) > 3 else ""
    return ", ".join(one.files[:3]) + more


def undo(one: Import) -> str:
    undone = Client().send(Done, "DELETE", f"/imports/{one.id}")
    shelf.forget_report()
    return undone.message


title("Memories", "Your past translations, which every match comes from.")
shelf.show(contents)

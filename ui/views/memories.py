"""The memories' page."""

from ui.answers import Holding
from ui.views import units
from ui.views.kinds import MEMORY
from ui.views.shelf import Shelf
from ui.views.widgets import title

shelf = Shelf(MEMORY)


def contents(memory: Holding) -> None:
    match shelf.tabs(memory, "Units", "Imports", "History"):
        case "Units":
            units.browse(memory, shelf.writable(memory))
        case "Imports":
            shelf.imports(memory)
        case "History":
            units.memory_history(memory, shelf.writable(memory))


title("Memories", "Your past translations, which every match comes from.")
shelf.show(contents)

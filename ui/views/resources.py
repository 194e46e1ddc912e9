"""The frame of the memories' and the glossaries' page: the list, and beside it the one that is open."""

from collections.abc import Callable, Sequence

import streamlit as st
from markupsafe import Markup

from ui.answers import Done, Holding, Holdings, Pair
from ui.client import Client, link
from ui.views.identity import identity, writable_names
from ui.views.importing import MEMORY, Importer, Kind, list_imports
from ui.views.table import clickable
from ui.views.widgets import (
    badge,
    caption,
    card,
    confirm,
    counted,
    empty,
    heading,
    joined,
    notice,
    outcome,
    quiet,
    refusals,
    row,
    text,
)


class Shelf:
    def __init__(self, kind: Kind) -> None:
        self._kind, self._importer = kind, Importer(kind)
        self._held = False  # on an import's progress, and then on its report

    def show(self, contents: Callable[[Holding], None]) -> None:
        noun = self._kind.noun
        self._held = self._importer.busy
        self._importer.settle()
        holdings = Client().get(Holdings, self._kind.list_path).holdings
        if self._held:
            self._open(next((one.name for one in holdings if one.name == self._importer.name), None))
        asked = st.query_params.get(noun)
        opened = next((holding for holding in holdings if holding.name == asked), None)
        if holdings and not opened and "new" not in st.query_params:
            opened = holdings[0]
        # Any other key can make only what it has been granted by name.
        creates = identity().admin or bool(writable_names(noun) - {one.name for one in holdings})
        if holdings and not (opened or creates or self._held):
            opened = holdings[0]
        side, main = st.columns([1, 3])
        with side:
            if creates and st.button(f"New {noun}", width="stretch", disabled=self._importer.busy):
                self._switch(None)
            self._list(holdings, opened)
        with main, card("open"):
            if opened:
                self._header(opened)
                outcome()
                contents(opened)
            elif creates or self._held:
                self._new(holdings)
            else:
                outcome()
                empty(f"No {noun} to show", "An administrator can give your key the right to read one.")

    def tabs(self, holding: Holding, *labels: str) -> str:
        """Returns the open one. The second is for importing, with which an empty holding begins."""
        importing = not holding.size or self._importer.name == holding.name
        key = f"tab-{self._kind.noun}-{holding.name}"
        if self._held or key not in st.session_state:
            st.session_state[key] = labels[importing]
        st.tabs(labels, key=key, on_change="rerun")
        return str(st.session_state[key])

    def writable(self, holding: Holding) -> bool:
        return identity().may_write(self._kind.noun, holding.name)

    def imports(self, holding: Holding) -> None:
        if writable := self.writable(holding):
            self._import_form(holding)
        else:
            caption(f"Your key may read this {self._kind.noun}, but not add to it.")
        list_imports(self._kind, holding, writable)

    def _import_form(self, holding: Holding) -> None:
        # A form cannot be sent while a file is still on its way.
        with st.form("import", border=False):
            files, options, pressed = self._importer.inputs(holding, "Import")
        with st.container(key="report"):
            if pressed and files:
                self._importer.start(holding.name, files, options)
            elif pressed:
                notice("Add a file first.", "error")
            elif self._importer.name == holding.name:
                self._importer.report()

    def _open(self, name: str | None) -> None:
        st.query_params.from_dict({self._kind.noun: name} if name else {"new": "1"})

    def _switch(self, name: str | None) -> None:
        self._importer.forget()
        self._open(name)
        st.rerun()

    def _list(self, holdings: Sequence[Holding], opened: Holding | None) -> None:
        item = Markup('<li><button value="{}" aria-current="{}"><strong>{}</strong>{}</button></li>')
        items = joined(
            item.format(
                holding.name,
                str(holding is opened).lower(),
                text(holding.name),
                quiet(" · ".join([counted(holding.size, self._kind.entry), *_labels(holding.pairs)])),
            )
            for holding in holdings
        )
        if not holdings:
            caption(f"You have no {self._kind.noun} yet.")
        elif name := clickable(
            Markup('<ul class="shelf">{}</ul>').format(items), "shelf", not self._importer.busy
        ):
            self._switch(name)

    def _new(self, holdings: Sequence[Holding]) -> None:
        kind = self._kind
        heading(f"New {kind.noun}")
        outcome()
        caption("Add files to fill it, or give just its languages to start it empty.")
        with st.form("new", border=False, enter_to_submit=False):
            name = st.text_input("Name", placeholder="such as the client's name").strip()
            files, options, pressed = self._importer.inputs(None, "Create")
        with st.container(key="report"):
            if not pressed:
                self._importer.report()
            elif not name:
                notice(f"Give the {kind.noun} a name.", "error")
            elif any(holding.name == name for holding in holdings):
                notice(f"{name} exists already. Open it to import into it, or give another name.", "error")
            elif files:
                self._importer.start(name, files, options)
            elif not (options["from"] and options["to"]):
                notice("Add a file, or give both languages.", "error")
            else:
                with refusals():
                    body = {"name": name, "from": options["from"], "to": options["to"]}
                    Client().send(Done, "POST", kind.list_path, body=body)
                    self._switch(name)

    def _header(self, holding: Holding) -> None:
        kind, size = self._kind, counted(holding.size, self._kind.entry)

        def delete() -> str:
            Client().send(Done, "DELETE", kind.list_path, {"name": holding.name})
            self._importer.forget()
            return f"{holding.name} is deleted."

        with row():
            pairs = (badge(label, "close") for label in _labels(holding.pairs))
            heading(holding.name, *pairs, quiet(size), "" if self.writable(holding) else badge("Read-only"))
            with st.popover("Export", disabled=not holding.size):
                self._exports(holding)
            deleting = self.writable(holding) and st.button(
                f"Delete {kind.noun}", disabled=self._importer.busy
            )
        if deleting:
            learnt = " So will any model or training that learnt from it." if kind is MEMORY else ""
            consequence = (
                f"{holding.name} and its {size} will be gone for good.{learnt} "
                "To keep a copy, export it first."
            )
            confirm(f"Delete this {kind.noun}?", consequence, "Delete for good", delete)

    def _exports(self, holding: Holding) -> None:
        """Links, so that a file is built only when it is asked for, and never passes through this page."""
        kind, languages = self._kind, {}
        if len(holding.pairs) > 1:
            by_label = {pair.label: pair.languages for pair in holding.pairs}
            languages = by_label.get(st.selectbox("Languages", ["All", *by_label]), {})
        for extension in kind.writes if languages or len(holding.pairs) == 1 else kind.writes[:1]:
            query = {kind.noun: holding.name, "format": extension, **languages}
            st.link_button(extension.upper(), link(kind.export_path, query), width="stretch")


def _labels(pairs: Sequence[Pair], most: int = 3) -> list[str]:
    more = [f"{len(pairs) - most} more"] if len(pairs) > most else []
    return [*(pair.label for pair in pairs[:most]), *more]

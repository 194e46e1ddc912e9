"""The frame of the memories' and the glossaries' page: the list, and beside it the one that is open."""

from collections.abc import Callable, Sequence
from typing import Generic

import streamlit as st
from markupsafe import Markup

from backend.schemas import LanguagePair, Resource
from ui.client import Client, link
from ui.views.identity import identity, writable_names
from ui.views.importing import Importer, Kind, R, list_imports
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


class ResourcePage(Generic[R]):
    def __init__(self, kind: Kind[R]) -> None:
        self._kind, self._importer = kind, Importer(kind)
        self._held = False  # on an import's progress, and then on its report

    def show(self, contents: Callable[[R], None]) -> None:
        noun = self._kind.noun
        self._held = self._importer.busy
        self._importer.settle()
        resources = self._kind.read_all()
        if self._held:
            self._open(next((one.name for one in resources if one.name == self._importer.name), None))
        asked = st.query_params.get(noun)
        opened = next((resource for resource in resources if resource.name == asked), None)
        if resources and not opened and "new" not in st.query_params:
            opened = resources[0]
        # Any other key can make only what it has been granted by name.
        creates = identity().admin or bool(writable_names(noun) - {one.name for one in resources})
        if resources and not (opened or creates or self._held):
            opened = resources[0]
        side, main = st.columns([1, 3])
        with side:
            if creates and st.button(f"New {noun}", width="stretch", disabled=self._importer.busy):
                self._switch(None)
            self._list(resources, opened)
        with main, card("open"):
            if opened:
                self._header(opened)
                outcome()
                contents(opened)
            elif creates or self._held:
                self._new(resources)
            else:
                outcome()
                empty(f"No {noun} to show", "An administrator can give your key the right to read one.")

    def tabs(self, resource: Resource, *labels: str) -> str:
        """Shows tabs, and returns the open one. An empty resource opens at the second, for importing."""
        importing = not resource.size or self._importer.name == resource.name
        key = f"tab-{self._kind.noun}-{resource.name}"
        if self._held or key not in st.session_state:
            st.session_state[key] = labels[importing]
        st.tabs(labels, key=key, on_change="rerun")
        return str(st.session_state[key])

    def writable(self, resource: Resource) -> bool:
        return identity().may_write(self._kind.noun, resource.name)

    def imports(self, resource: Resource) -> None:
        if writable := self.writable(resource):
            self._import_form(resource)
        else:
            caption(f"Your key may read this {self._kind.noun}, but not add to it.")
        list_imports(self._kind, resource, writable)

    def _import_form(self, resource: Resource) -> None:
        # A form cannot be sent while a file is still on its way.
        with st.form("import", border=False):
            files, options, pressed = self._importer.inputs(resource, "Import")
        with st.container(key="report"):
            if pressed and files:
                self._importer.start(resource.name, files, options)
            elif pressed:
                notice("Add a file first.", "error")
            elif self._importer.name == resource.name:
                self._importer.report()

    def _open(self, name: str | None) -> None:
        st.query_params.from_dict({self._kind.noun: name} if name else {"new": "1"})

    def _switch(self, name: str | None) -> None:
        self._importer.forget()
        self._open(name)
        st.rerun()

    def _list(self, resources: Sequence[Resource], opened: Resource | None) -> None:
        item = Markup('<li><button value="{}" aria-current="{}"><strong>{}</strong>{}</button></li>')
        items = joined(
            item.format(
                resource.name,
                str(resource is opened).lower(),
                text(resource.name),
                quiet(" · ".join([counted(resource.size, self._kind.entry), *_labels(resource.pairs)])),
            )
            for resource in resources
        )
        if not resources:
            caption(f"You have no {self._kind.noun} yet.")
        elif name := clickable(
            Markup('<ul class="resources">{}</ul>').format(items), "resources", not self._importer.busy
        ):
            self._switch(name)

    def _new(self, resources: Sequence[Resource]) -> None:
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
            elif any(resource.name == name for resource in resources):
                notice(f"{name} exists already. Open it to import into it, or give another name.", "error")
            elif files:
                self._importer.start(name, files, options)
            elif not (options["from"] and options["to"]):
                notice("Add a file, or give both languages.", "error")
            else:
                with refusals():
                    body = {"name": name, "from": options["from"], "to": options["to"]}
                    Client().call("POST", kind.list_path, body=body)
                    self._switch(name)

    def _header(self, resource: Resource) -> None:
        kind, size = self._kind, counted(resource.size, self._kind.entry)

        def delete() -> str:
            Client().call("DELETE", kind.list_path, {"name": resource.name})
            self._importer.forget()
            return f"{resource.name} is deleted."

        with row():
            pairs = (badge(label, "close") for label in _labels(resource.pairs))
            heading(resource.name, *pairs, quiet(size), "" if self.writable(resource) else badge("Read-only"))
            with st.popover("Export", disabled=not resource.size):
                self._exports(resource)
            deleting = self.writable(resource) and st.button(
                f"Delete {kind.noun}", disabled=self._importer.busy
            )
        if deleting:
            learnt = " So will any model or training that learnt from it." if kind.noun == "memory" else ""
            consequence = (
                f"{resource.name} and its {size} will be gone for good.{learnt} "
                "To keep a copy, export it first."
            )
            confirm(f"Delete this {kind.noun}?", consequence, "Delete for good", delete)

    def _exports(self, resource: Resource) -> None:
        """Shows links, so that a file is built only when asked for, and never passes through this page."""
        kind, languages = self._kind, {}
        if len(resource.pairs) > 1:
            by_label = {pair.label: pair.languages for pair in resource.pairs}
            languages = by_label.get(st.selectbox("Languages", ["All", *by_label]), {})
        for extension in kind.writes if languages or len(resource.pairs) == 1 else kind.writes[:1]:
            query = {kind.noun: resource.name, "format": extension, **languages}
            st.link_button(extension.upper(), link(kind.export_path, query), width="stretch")


def _labels(pairs: Sequence[LanguagePair], most: int = 3) -> list[str]:
    more = [f"{len(pairs) - most} more"] if len(pairs) > most else []
    return [*(pair.label for pair in pairs[:most]), *more]

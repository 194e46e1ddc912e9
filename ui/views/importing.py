"""Importing files into a memory or a glossary: the form, the progress, the report, and undoing it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from backend.schemas import (
    GlossaryImports,
    GlossaryList,
    Import,
    ImportIssue,
    ImportReport,
    MemoryImports,
    MemoryList,
    Resource,
    ResourceKind,
    Undo,
)
from ui.client import BackendError, Client, Progress
from ui.views.table import Column, button, clickable, table
from ui.views.widgets import (
    Task,
    badge,
    caption,
    confirm,
    counted,
    figures,
    heading,
    language_inputs,
    lines,
    local_time,
    notice,
    quiet,
    refusals,
    show,
    text,
)

R = TypeVar("R", bound=Resource)


@dataclass(frozen=True)
class Kind(Generic[R]):
    """How the page of memories differs from the page of glossaries."""

    noun: ResourceKind  # also the name of the query's field
    entry: str
    read_all: Callable[[], list[R]]
    imports: type[MemoryImports | GlossaryImports]
    list_path: str
    upload_path: str
    imports_path: str
    export_path: str
    reads: str
    writes: tuple[str, ...]  # the first can hold several pairs


MEMORY = Kind(
    noun="memory",
    entry="unit",
    read_all=lambda: Client().get(MemoryList, "/memories").memories,
    imports=MemoryImports,
    list_path="/memories",
    upload_path="/imports",
    imports_path="/imports",
    export_path="/export",
    reads="TMX, XLIFF, PO, MO, Wordfast, CSV, TSV, XLSX, or a zip of these or of line-aligned texts",
    writes=("tmx", "xlsx", "tsv", "csv"),
)
GLOSSARY = Kind(
    noun="glossary",
    entry="term",
    read_all=lambda: Client().get(GlossaryList, "/glossaries").glossaries,
    imports=GlossaryImports,
    list_path="/glossaries",
    upload_path="/glossaries/import",
    imports_path="/glossaries/imports",
    export_path="/glossaries/export",
    reads="TBX, CSV, TSV or XLSX",
    writes=("tbx", "xlsx", "tsv", "csv"),
)


Report = tuple[str, ImportReport | BackendError]  # by the file's name


@dataclass
class _Batch:
    name: str
    file_ids: list[str]
    task: Task[list[Report]]
    settled: bool = False


class Importer:
    """The import that a browser session has running, or has just finished."""

    def __init__(self, kind: Kind[Any]) -> None:
        self._kind, self._key = kind, f"import-{kind.noun}"

    @property
    def busy(self) -> bool:
        return self._batch is not None and not self._batch.settled

    @property
    def name(self) -> str | None:
        """The name of what the last files went into."""
        return self._batch.name if self._batch else None

    @property
    def _batch(self) -> _Batch | None:
        batch: _Batch | None = st.session_state.get(self._key)
        return batch

    def settle(self) -> None:
        """Note that an import has ended, and free its files. Call it before the page reads its data."""
        if not (batch := self._batch) or batch.settled or not batch.task.finished:
            return
        batch.settled = True
        if any(isinstance(report, BackendError) for _, report in batch.task.result()):
            return  # The files stay in the form, to be tried with other settings.
        # A new key gives an empty box, but Streamlit would keep the files in memory while the tab is open.
        st.session_state[f"{self._key}-round"] = st.session_state.get(f"{self._key}-round", 0) + 1
        if (run := get_script_run_ctx()) and isinstance(run.uploaded_file_mgr, MemoryUploadedFileManager):
            for file_id in batch.file_ids:
                run.uploaded_file_mgr.remove_file(run.session_id, file_id)

    def forget(self) -> None:
        if not self.busy:
            st.session_state.pop(self._key, None)

    def inputs(self, resource: Resource | None, verb: str) -> tuple[list[UploadedFile], dict[str, str], bool]:
        """Shows a form's fields. Returns the files, how to read them, and whether it has been sent."""
        key = f"{self._key}-{resource.name if resource else ''}"
        files = st.file_uploader(
            f"Files: {self._kind.reads}",
            accept_multiple_files=True,
            key=f"{key}-{st.session_state.get(f'{self._key}-round', 0)}",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = language_inputs(
                key, resource.pairs[0].languages if resource and resource.pairs else None
            )
            options["encoding"] = st.text_input("Encoding", placeholder="found from the file").strip()
            if st.checkbox("Quotes are text", help="In a CSV or TSV file, keep the quotes around a cell."):
                options["quoting"] = "none"
            pressed = st.form_submit_button(verb, type="primary", disabled=self.busy)
        return files, options, pressed

    def start(self, name: str, files: Sequence[UploadedFile], options: Mapping[str, str]) -> None:
        backend, kind, total = Client(), self._kind, sum(file.size for file in files)

        def work(progress: Progress) -> list[Report]:
            reports: list[Report] = []
            earlier = 0

            def advance(done: int, of: int) -> None:
                progress(earlier + file.size * done // max(1, of), total)

            for file in files:
                file.seek(0)
                query = {"filename": file.name, kind.noun: name, **options}
                try:
                    reports.append(
                        (file.name, backend.follow(ImportReport, kind.upload_path, query, file, advance))
                    )
                except BackendError as error:
                    # Its traceback would keep the file in memory.
                    reports.append((file.name, BackendError(error.code, str(error))))
                earlier += file.size
            return reports

        st.session_state[self._key] = _Batch(name, [file.file_id for file in files], Task("Importing", work))
        st.rerun()

    def report(self) -> None:
        if not (batch := self._batch):
            return
        if self.busy:
            batch.task.show_progress()
            return
        for file, report in batch.task.result():
            if isinstance(report, BackendError):
                sure = report.code != "backend_unreachable"
                notice(f"{file} {'was not' if sure else 'may not have been'} imported. {report}", "error")
            else:
                self._describe(file, report)

    def _describe(self, file: str, report: ImportReport) -> None:
        heading(file, badge("Imported", "good") if report.added else badge("Nothing new"))
        figures({"Added": report.added, "Duplicates": report.duplicates, "Skipped": report.skipped})
        issues = [*(ImportIssue.of(one, line=0, skipped=True) for one in report.passed_over), *report.remarks]
        if not issues:
            return
        rows = (
            [
                badge("Skipped", "warning") if issue.skipped else badge("Note"),
                f"{issue.line:,}" if issue.line else "",
                text(issue.reason if issue.file in ("", file) else f"{issue.file}: {issue.reason}"),
            ]
            for issue in issues
        )
        with st.container(height=240 if len(issues) > 6 else "content", border=False):
            show(table({"What": "narrow", "Line": "number", "Reason": "wide"}, rows))
        for reason, count in (report.reasons | report.notes).items():
            if (unlisted := count - sum(issue.reason == reason for issue in issues)) > 0:
                caption(f"And {counted(unlisted, f'more {self._kind.entry}')}: {reason}")


# The list of imports into a memory or a glossary, from which each can be undone.


_COLUMNS: Mapping[str, Column] = {
    "No.": "number",
    "Files": "wide",
    "When": "narrow",
    "Added": "number",
    "Duplicates": "number",
    "Skipped": "number",
    "": "actions",
}


def list_imports(kind: Kind[Any], resource: Resource, writable: bool) -> None:
    reply: MemoryImports | GlossaryImports = Client().get(
        kind.imports, kind.imports_path, {kind.noun: resource.name}
    )
    imports: Sequence[Import] = reply.imports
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
            plan = Client().get(Undo, f"{path}/undo")
            consequence = f"{_files(chosen)}: {plan.message}"
            confirm("Undo this import?", consequence, "Undo the import", lambda: _undo(kind, path, plan))


def _files(one: Import) -> str:
    more = f" and {len(one.files) - 3:,} more" if len(one.files) > 3 else ""
    return ", ".join(one.files[:3]) + more


def _undo(kind: Kind[Any], path: str, plan: Undo) -> str:
    undone = Client().send(Undo, "DELETE", path, {"removed": plan.removed})
    Importer(kind).forget()
    return undone.message

"""Importing files into a memory or a glossary: the form, the progress and the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ui.answers import Holding, Import, Imported, Imports, Undoing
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

# How the page of memories differs from the page of glossaries.


@dataclass(frozen=True)
class Kind:
    noun: str  # also the name of the query's field
    entry: str
    list_path: str
    upload_path: str
    imports_path: str
    export_path: str
    reads: str
    writes: tuple[str, ...]  # the first can hold several pairs


MEMORY = Kind(
    noun="memory",
    entry="unit",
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
    list_path="/glossaries",
    upload_path="/glossaries/import",
    imports_path="/glossaries/imports",
    export_path="/glossaries/export",
    reads="TBX, CSV, TSV or XLSX",
    writes=("tbx", "xlsx", "tsv", "csv"),
)


# Importing files into a memory or a glossary: the form, the progress and the report.


Report = tuple[str, Imported | BackendError]  # by the file's name


@dataclass
class _Batch:
    name: str
    file_ids: list[str]
    task: Task[list[Report]]
    settled: bool = False


class Importer:
    def __init__(self, kind: Kind) -> None:
        self._kind, self._key = kind, f"import-{kind.noun}"

    @property
    def busy(self) -> bool:
        return self._batch is not None and not self._batch.settled

    @property
    def name(self) -> str | None:
        """Of what the last files went into."""
        return self._batch.name if self._batch else None

    @property
    def _batch(self) -> _Batch | None:
        batch: _Batch | None = st.session_state.get(self._key)
        return batch

    def settle(self) -> None:
        """Call it before the page reads its data, which an import that has just ended has changed."""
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

    def inputs(self, holding: Holding | None, verb: str) -> tuple[list[UploadedFile], dict[str, str], bool]:
        """For a form: the files, how they are to be read, and whether it has been sent."""
        key = f"{self._key}-{holding.name if holding else ''}"
        files = st.file_uploader(
            f"Files: {self._kind.reads}",
            accept_multiple_files=True,
            key=f"{key}-{st.session_state.get(f'{self._key}-round', 0)}",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = language_inputs(key, holding.pairs[0].languages if holding and holding.pairs else None)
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
                        (file.name, backend.follow(Imported, kind.upload_path, query, file, advance))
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

    def _describe(self, file: str, report: Imported) -> None:
        heading(file, badge("Imported", "good") if report.added else badge("Nothing new"))
        figures({"Added": report.added, "Duplicates": report.duplicates, "Skipped": report.skipped})
        remarks = [*report.passed_over, *report.remarks]
        if not remarks:
            return
        rows = (
            [
                badge("Skipped", "warning") if remark.skipped else badge("Note"),
                f"{remark.line:,}" if remark.line else "",
                text(remark.reason if remark.file in ("", file) else f"{remark.file}: {remark.reason}"),
            ]
            for remark in remarks
        )
        with st.container(height=240 if len(remarks) > 6 else "content", border=False):
            show(table({"What": "narrow", "Line": "number", "Reason": "wide"}, rows))
        for reason, count in (report.reasons | report.notes).items():
            if (unlisted := count - sum(remark.reason == reason for remark in remarks)) > 0:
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

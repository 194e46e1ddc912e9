"""Projects: the documents of one job, which share their memories and glossaries and go back together."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select, update

from tm_store.db import schema
from tm_store.db.records import MAX_ID
from tm_store.documents.document import Document
from tm_store.documents.records import read_document, read_documents
from tm_store.documents.store import Documents, add_file, change_document, remove_document
from tm_store.errors import StoreError
from tm_store.formats.packages import Package
from tm_store.formats.projects import OpenProject, PassedOver, Place, delivery, sole_package, zipped
from tm_store.memory.store import Store
from tm_store.text.segment import UNSTORABLE

_members = schema.project_documents.c


class UnknownProjectError(StoreError):
    code = "unknown_project"

    def __init__(self, project_id: int) -> None:
        super().__init__(f"There is no project {project_id}.")


@dataclass(frozen=True)
class Project:
    id: int
    name: str
    documents: Sequence[Document]  # at least one, in the order in which they were opened
    passed_over: Sequence[PassedOver]


class Projects:
    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database

    def all(self) -> list[Project]:
        """Every project, the newest first."""
        with self._database.snapshot() as connection:
            ids = connection.scalars(select(schema.projects.c.id).order_by(schema.projects.c.id.desc())).all()
            return [_read(connection, project_id) for project_id in ids]

    def get(self, project_id: int) -> Project:
        with self._database.snapshot() as connection:
            return _read(connection, project_id)

    def add(
        self,
        opened: OpenProject,
        memories: Sequence[str],
        glossaries: Sequence[str] = (),
        name: str | None = None,
    ) -> Project:
        """Stores all of the documents, or none. The first memory is written to, and is created if need be."""
        packages = [*dict.fromkeys(place.package for place, _ in opened.files if place.package)]
        about = {"name": UNSTORABLE.sub("_", name or opened.name), "passed_over": opened.passed_over}
        with self._database.writing() as connection:
            new = insert(schema.projects).values(about).returning(schema.projects.c.id)
            project_id = connection.execute(new).scalar_one()
            for number, package in enumerate(packages):
                own = {"folder": package.folder, "name": package.name, "content": package.content}
                connection.execute(
                    insert(schema.packages).values(project_id=project_id, number=number, **own)
                )
            for place, file in opened.files:
                connection.execute(
                    insert(schema.project_documents).values(
                        document_id=add_file(connection, file, memories, glossaries, place.name).id,
                        project_id=project_id,
                        folder=place.folder,
                        package=packages.index(place.package) if place.package else None,
                        member=place.member,
                    )
                )
            return _read(connection, project_id)

    def change(
        self,
        project_id: int,
        name: str | None,
        memories: Sequence[str] | None,
        glossaries: Sequence[str] | None,
    ) -> Project:
        with self._database.writing() as connection:
            project = _read(connection, project_id)
            connection.execute(
                update(schema.projects).filter_by(id=project_id).values(name=name or project.name)
            )
            change_document(connection, project.documents[0].id, None, memories, glossaries)
            return _read(connection, project_id)

    def remove(self, project_id: int) -> None:
        """Deletes it and its documents. What was confirmed stays in the memory."""
        with self._database.erasing() as connection:
            documents = _read(connection, project_id).documents
            for document in documents:  # All before the memories' clock, which a confirm takes second.
                read_document(connection, document.id, lock=True)
            for document in documents:
                remove_document(connection, document.id)

    def places(self, project: Project) -> list[Place]:
        """Where each of its documents goes back."""
        with self._database.snapshot() as connection:
            held = connection.execute(select(schema.packages).filter_by(project_id=project.id))
            packages = {one.number: Package(one.folder, one.name, one.content) for one in held}
            found = connection.execute(select(schema.project_documents).filter_by(project_id=project.id))
            members = {one.document_id: one for one in found}
        if any(document.id not in members for document in project.documents):
            raise UnknownProjectError(project.id)
        return [
            Place(one.folder, one.export_name, packages.get(members[one.id].package), members[one.id].member)
            for one in project.documents
        ]

    def written(self, project: Project) -> list[tuple[Place, bytes]]:
        """Each document with the targets and states of today. A refusal names the document."""
        documents, written = Documents(self._store), []
        for place, document in zip(self.places(project), project.documents, strict=True):
            try:
                written.append((place, documents.written(document)))
            except StoreError as error:
                error.args = (f"{document.path}: {error}",)
                raise
        return written

    def packed(self, project: Project) -> tuple[str, bytes]:
        """The name and the content of one file that holds it all: its return package, or else a zip."""
        written = self.written(project)
        files = delivery(written)
        if package := sole_package(place for place, _ in written):
            return package.returned_name, next(iter(files.values()))
        return f"{project.name}.zip", zipped(files)


def _read(connection: Connection, project_id: int) -> Project:
    record = connection.execute(select(schema.projects).filter_by(id=min(project_id, MAX_ID))).first()
    documents = (
        sorted(read_documents(connection, _members.project_id == record.id), key=lambda d: d.id)
        if record
        else []
    )
    if not (record and documents):
        raise UnknownProjectError(project_id)
    return Project(record.id, record.name, documents, [PassedOver(*file) for file in record.passed_over])

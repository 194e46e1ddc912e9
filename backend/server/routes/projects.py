"""Projects: several documents that are opened, quoted, pre-translated, checked and exported as one job."""

from functools import partial

from backend import schemas
from backend.projects.analysis import to_csv
from backend.projects.job import project_jobs
from backend.projects.together import analyse_together, check_together, pretranslate_stored
from backend.server.rest import Call, Download, Routes, Upload
from backend.server.routes.documents import document_reply, may_read, require_resources
from tm_store.db.keys import Right
from tm_store.documents.projects import Project, Projects, UnknownProjectError
from tm_store.files import safe_file_name
from tm_store.formats.projects import named_languages, open_project
from tm_store.memory.abbreviations import Abbreviations

projects_routes = Routes("projects")


def _may_read(call: Call, project: Project) -> bool:
    return all(may_read(call.access, document) for document in project.documents)


def _permitted(call: Call, project_id: int, right: Right) -> Project:
    """A project that the caller may not see is refused just as one that does not exist."""
    project = Projects(call.store).get(project_id)
    if not _may_read(call, project):
        raise UnknownProjectError(project_id)
    call.access.require(right, project.documents[0].memories[:1])
    return project


def _project(call: Call, project: Project) -> schemas.Project:
    return schemas.Project.of_documents(
        project, [document_reply(each, call.access) for each in project.documents]
    )


@projects_routes.add("GET", "/projects")
def list_projects(call: Call) -> schemas.ProjectList:
    """List the projects whose documents the caller may all read, the newest first."""
    readable = (project for project in Projects(call.store).all() if _may_read(call, project))
    return schemas.ProjectList(projects=[_project(call, project) for project in readable])


@projects_routes.add("POST", "/projects", 201, pool="long")
def upload_project(call: Call, asked: schemas.ProjectUpload, upload: Upload) -> schemas.Project:
    """Open a zip of documents, or a Trados or memoQ package, as a project.

    `memory` is as for a document. `to` chooses the language where the job has several.
    """
    require_resources(call.access, asked.memory, asked.glossary)
    own = partial(Abbreviations(call.store).for_reading, asked.memory)
    languages = asked.source_language, asked.target_language
    with open_project([upload.path], *languages, asked.encoding, abbreviations=own) as opened:
        return _project(call, Projects(call.store).add(opened, asked.memory, asked.glossary, asked.name))


@projects_routes.add("POST", "/projects/languages", pool="long")
def job_languages(call: Call, upload: Upload) -> schemas.JobLanguages:
    """List the languages that the files of a zip or a package name. Nothing is stored."""
    sources, targets = named_languages([upload.path])
    return schemas.JobLanguages(sources=sources, targets=targets)


@projects_routes.add("GET", "/projects/{id}")
def get_project(call: Call, id: int) -> schemas.Project:
    """Get a project's settings, its progress and its documents."""
    return _project(call, _permitted(call, id, "read"))


@projects_routes.add("PATCH", "/projects/{id}")
def change_project(call: Call, id: int, asked: schemas.DocumentChange) -> schemas.Project:
    """Change a project's name, or the memories or glossaries of all its documents."""
    require_resources(call.access, asked.memories or [], asked.glossaries or [])
    _permitted(call, id, "write")
    return _project(call, Projects(call.store).change(id, asked.name, asked.memories, asked.glossaries))


@projects_routes.add("DELETE", "/projects/{id}")
def remove_project(call: Call, id: int) -> schemas.Done:
    """Delete a project with its documents. What was confirmed stays in the memory."""
    _permitted(call, id, "write")
    Projects(call.store).remove(id)
    return schemas.Done()


@projects_routes.add("GET", "/projects/{id}/export", pool="long")
def export_project(call: Call, id: int) -> Download:
    """Download the return package of a project that is one package, and otherwise a zip."""
    name, content = Projects(call.store).packed(_permitted(call, id, "read"))
    path = call.folder() / safe_file_name(name.replace("/", "_"))
    path.write_bytes(content)
    return Download(path)


@projects_routes.add("POST", "/projects/{id}/analysis", pool="long")
def analyse_project(call: Call, id: int, asked: schemas.AnalysisOptions) -> schemas.ProjectAnalysis:
    """Count all its documents by match band. A text that an earlier one has is a repetition."""
    project = _permitted(call, id, "read")
    jobs = project_jobs(call.store, project.documents)
    return analyse_together(call.store, jobs, project.passed_over, asked.floor, asked.weights, call.progress)


@projects_routes.add("POST", "/projects/{id}/analysis/csv", pool="long")
def download_analysis(call: Call, id: int, asked: schemas.AnalysisOptions) -> Download:
    """Download the analysis as CSV, with its weights."""
    path = call.folder() / "analysis.csv"
    path.write_bytes(to_csv(analyse_project(call, id, asked)))
    return Download(path)


@projects_routes.add("POST", "/projects/{id}/pretranslate", pool="long")
def pretranslate_project(
    call: Call, id: int, asked: schemas.PretranslationOptions
) -> schemas.ProjectPretranslation:
    """Pre-translate all its documents. A source that recurs has one draft in all of them."""
    project = _permitted(call, id, "write")
    scheduled = partial(call.suggester.suggestions, decode=call.workers.scheduler.finish)
    done = pretranslate_stored(call.store, call.suggester, project.documents, asked, call.progress, scheduled)
    return done.summary(project.passed_over)


@projects_routes.add("POST", "/projects/{id}/check", pool="long")
def check_project(call: Call, id: int) -> schemas.ProjectFindings:
    """Run the quality checks on all its documents, and compare their translations of each source."""
    jobs = project_jobs(call.store, _permitted(call, id, "read").documents)
    found = zip(jobs, check_together(call.store, jobs), strict=True)
    return schemas.ProjectFindings(files=[schemas.FileFindings.of(job, findings=own) for job, own in found])

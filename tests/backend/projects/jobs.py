"""Jobs as an agency sends them: a zip of files, a Trados package and a memoQ one."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

SOURCES = ("Press Start now.", "Children stay away from pumps")


def xliff(*units, to="fr", source="en"):
    """Each unit is a source, or a source and its target."""
    pairs = [(unit, "") if isinstance(unit, str) else unit for unit in units]
    body = "".join(
        f'<trans-unit id="{at}"><source>{text}</source>'
        + (f'<target state="final">{target}</target>' if target else "")
        + "</trans-unit>"
        for at, (text, target) in enumerate(pairs)
    )
    target_language = f' target-language="{to}"' if to else ""
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="a" '
        f'datatype="html" source-language="{source}"{target_language}><body>{body}</body></file></xliff>'
    )


def zipped(members):
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def unzipped(content):
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def trados(*targets, sources=SOURCES):
    languages = ("en-US", *targets)

    def project_file(name, role):
        versions = "".join(
            f'<LanguageFile Guid="{language}-{name}" LanguageCode="{language}"><FileVersions>'
            f'<FileVersion Size="1" PhysicalPath="{language}\\{name}"/></FileVersions></LanguageFile>'
            for language in languages
        )
        return f'<ProjectFile Role="{role}"><LanguageFiles>{versions}</LanguageFiles></ProjectFile>'

    tasks = "".join(f'<TaskFile LanguageFileGuid="{to}-sub\\a.docx.sdlxliff"/>' for to in targets)
    project = (
        '<PackageProject PackageType="ProjectPackage"><SourceLanguageCode>en-US</SourceLanguageCode>'
        + project_file("sub\\a.docx.sdlxliff", "Translatable")
        + project_file("old.sdlxliff", "Reference")
        + f"<Tasks><ManualTask><Files>{tasks}</Files></ManualTask><AutomaticTask/></Tasks></PackageProject>"
    )
    members = {"Job.sdlproj": project, "Reports/Analyze.xml": "<task/>", "Tm/client.sdltm": "SQLite"}
    for language in languages:
        to = None if language == "en-US" else language
        members[f"{language}\\sub\\a.docx.sdlxliff"] = xliff(*sources, to=to, source="en-US")
        members[f"{language}/old.sdlxliff"] = xliff("Old", to=to, source="en-US")
    return zipped(members)


def memoq(to="fr"):
    return zipped({"document.mqxliff": xliff(*SOURCES, to=to), "skeleton.xml": "<skeleton/>"})

"""Word documents made from snippets of their XML."""

from zipfile import ZIP_DEFLATED, ZipFile

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STRICT = {
    W: "http://purl.oclc.org/ooxml/wordprocessingml/main",
    RELATIONS: "http://purl.oclc.org/ooxml/officeDocument/relationships",
}
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_NAMESPACES = (
    f'xmlns:w="{W}" xmlns:r="{RELATIONS}" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
_ROOTS = {"header": "hdr", "footer": "ftr"}

BOLD, ITALIC = "<w:b/>", "<w:i/>"
TAB, BREAK = "<w:r><w:tab/></w:r>", "<w:r><w:br/></w:r>"
NOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'
NOTE_NUMBER = "<w:r><w:footnoteRef/></w:r>"
PICTURE = '<w:r><w:pict><v:rect style="width:9pt;height:9pt" fillcolor="red"/></w:pict></w:r>'
DELETED = '<w:del w:id="7" w:author="A"><w:r><w:delText>old </w:delText></w:r></w:del>'


def run(text, properties=""):
    properties = properties and f"<w:rPr>{properties}</w:rPr>"
    return f'<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>'


def runs(*content):
    """What is not markup is the text of a plain run."""
    return "".join(each if each.startswith("<") else run(each) for each in content)


def paragraph(*content):
    return f"<w:p>{runs(*content)}</w:p>"


def link(*content):
    return f'<w:hyperlink w:anchor="top">{runs(*content)}</w:hyperlink>'


def inserted(*content):
    return f'<w:ins w:id="8" w:author="A">{runs(*content)}</w:ins>'


def control(*content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{runs(*content)}</w:sdtContent></w:sdt>"


def bookmark(name, *content):
    identifier = f'w:id="{len(name)}"'
    return f'<w:bookmarkStart {identifier} w:name="{name}"/>{runs(*content)}<w:bookmarkEnd {identifier}/>'


def field_mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def field_start(instruction):
    return f"{field_mark('begin')}<w:r><w:instrText>{instruction}</w:instrText></w:r>{field_mark('separate')}"


def field(instruction, *result):
    return field_start(instruction) + runs(*result) + field_mark("end")


def text_box(*paragraphs):
    box = (
        '<w:pict><v:shape style="position:absolute;margin-left:300pt;width:120pt;height:40pt"><v:textbox>'
        f"<w:txbxContent>{''.join(paragraphs)}</w:txbxContent></v:textbox></v:shape></w:pict>"
    )
    choices = f'<mc:Choice Requires="v">{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>'
    return f"<w:r><mc:AlternateContent>{choices}</mc:AlternateContent></w:r>"


def save_document(path, body, main="word/document.xml", strict=False, **stories):
    """`stories` are the contents of further parts, by their kind, which is also their relationship's id."""
    folder, _, name = main.rpartition("/")
    types = {main: "document.main"} | {f"{folder}/{kind}.xml": kind for kind in stories}
    overrides = "".join(
        f'<Override PartName="/{p}" ContentType="{_TYPE}.{t}+xml"/>' for p, t in types.items()
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        "_rels/.rels": _relationships({"officeDocument": f"/{main}"}),
        f"{folder}/_rels/{name}.rels": _relationships({kind: f"{kind}.xml" for kind in stories}),
        main: _part("document", f"<w:body>{body}</w:body>"),
        **{f"{folder}/{kind}.xml": _part(_ROOTS.get(kind, kind), xml) for kind, xml in stories.items()},
    }
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for member, xml in parts.items():
            for transitional, replacement in STRICT.items() if strict else ():
                xml = xml.replace(transitional, replacement)
            archive.writestr(member, xml)
    return path


def members(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _part(root, content):
    return f'<?xml version="1.0" encoding="UTF-8"?>\r\n<w:{root} {_NAMESPACES}>{content}</w:{root}>'


def _relationships(targets):
    listed = (f'<Relationship Id="{k}" Type="{RELATIONS}/{k}" Target="{t}"/>' for k, t in targets.items())
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(listed)}</Relationships>'

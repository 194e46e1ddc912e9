"""The limits that files state on the size of a translation."""

import pytest

from tm_store.formats.base import OpenOptions
from tm_store.formats.po import PO
from tm_store.formats.xliff import XLIFF

TRADOS = """<header><cxt-defs xmlns="http://sdl.com/FileTypes/SdlXliff/1.0">
<cxt-def id="1" type="sdl:paragraph"/><cxt-def id="2" type="x-tm-length-info" purpose="Match"><props>
<value key="length_type">chars</value><value key="length_max_value">12</value></props></cxt-def>
</cxt-defs></header>"""


def version_1(unit="", group="", contexts="", header=""):
    return f"""<xliff version="1.2" xmlns:mq="MQXliff" xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0">
    <file original="a" source-language="en" target-language="fr">{header}<body><group {group}>{contexts}
    <trans-unit id="1" {unit}><source>Save</source></trans-unit></group></body></file></xliff>"""


def version_2(unit="", group="", profiles="", more=""):
    return f"""<xliff version="2.0" srcLang="en" trgLang="fr" xmlns="urn:oasis:names:tc:xliff:document:2.0"
    xmlns:s="urn:oasis:names:tc:xliff:sizerestriction:2.0"><file id="f"><s:profiles {profiles}/>
    <group id="g" {group}><unit id="1" {unit}><segment><source>Save.</source></segment>{more}</unit></group>
    </file></xliff>"""


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        (version_1('maxwidth="10" size-unit="char"'), ["At most 10 characters"]),
        (version_1('maxwidth="10" minwidth="2" size-unit="char"'), ["2 to 10 characters"]),
        (version_1('maxwidth="10" minwidth="8"'), ["At most 10 characters"]),
        (version_1('maxwidth="10" size-unit="pixel"'), []),
        (version_1('maxwidth="10" size-unit="byte"'), ["At most 10 bytes"]),
        (version_1('maxbytes="16"'), ["At most 16 bytes"]),
        (version_1('maxwidth="wide" maxbytes="0"'), []),
        (version_1('maxwidth="9" maxheight="2"'), ["At most 9 characters in a line", "At most 2 lines"]),
        (version_1('maxwidth="5"', 'maxwidth="9" size-unit="char"'), ["At most 5 characters"]),
        (version_1("", 'maxwidth="9" size-unit="char"'), ["At most 9 characters"]),
        (version_1('mq:maxlengthchars="8"'), ["At most 8 characters"]),
        (version_1('mq:maxlengthchars="-1"'), []),
        (
            version_1(contexts='<sdl:cxts><sdl:cxt id="2"/></sdl:cxts>', header=TRADOS),
            ["At most 12 characters"],
        ),
        (version_1(contexts='<sdl:cxts><sdl:cxt id="1"/></sdl:cxts>', header=TRADOS), []),
        (
            version_2('s:sizeRestriction="7"', "", 'generalProfile="xliff:codepoints"'),
            ["At most 7 characters"],
        ),
        (version_2('s:sizeRestriction="3,*"'), ["At least 3 characters"]),
        (version_2('s:sizeRestriction="70"', "", 'generalProfile="acme:pixels"'), []),
        (version_2('s:storageRestriction="2,8"', "", 'storageProfile="xliff:utf16"'), ["2 to 8 bytes"]),
        (version_2("", 's:sizeRestriction="7"'), ["At most 7 characters, with the rest of its string"]),
    ],
)
def test_an_xliff_units_limits_are_read(tmp_path, text, limits):
    (path := tmp_path / "a.xlf").write_text(text, "utf-8")
    (row,) = XLIFF.read_document(path, OpenOptions()).rows
    assert [*map(str, row.limits)] == limits


def test_the_segments_of_a_unit_share_its_limit_with_the_space_between_them(tmp_path):
    more = "<ignorable><source> </source></ignorable><segment><source>Quit.</source></segment>"
    (path := tmp_path / "a.xlf").write_text(version_2('s:sizeRestriction="20"', more=more), "utf-8")
    ((first,), (second,)) = (row.limits for row in XLIFF.read_document(path, OpenOptions()).rows)
    assert first == second
    assert (first.most, first.taken, bool(first.scope)) == (20, 1, True)


def test_a_po_entrys_flags_state_its_limits(tmp_path):
    entries = '#, c-format, max-length:20, max-lines: 1\nmsgid "Save"\nmsgstr ""\n\nmsgid "Quit"\nmsgstr ""\n'
    (path := tmp_path / "fr.po").write_text(entries, "utf-8")
    rows = PO.read_document(path, OpenOptions()).rows
    assert [[*map(str, row.limits)] for row in rows] == [["At most 20 characters", "At most 1 line"], []]

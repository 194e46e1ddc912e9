import pytest

from tm_store.errors import BadFileError
from tm_store.formats import xmlspans
from tm_store.formats.xmlspans import Splice, XmlFile


def first(data, name="p", encoding="utf-8"):
    file = XmlFile(data.encode(encoding) if isinstance(data, str) else data, "a.xml", encoding)
    element, *_ = file.elements({name})
    return file, element


def test_an_element_knows_its_place_and_its_ancestors():
    _, p = first("<r xmlns:w='urn:w' lang='é'>\r\n\t<w:p a='>'>x<b/>y<![CDATA[<]]></w:p ></r>")
    assert p.markup == "<w:p a='>'>x<b/>y<![CDATA[<]]></w:p >"
    assert (p.text, p.namespace, p.inherited("lang"), p.line, p.indentation) == (
        "xy<",
        "urn:w",
        "é",
        2,
        "\r\n\t",
    )
    assert (p.find("b").markup, p.find("b").start_tag, p.prefix_of("urn:w")) == ("<b/>", "<b>", "w:")


def test_attributes_change_where_they_stand():
    file, p = first("<p  a = 'b=\"1\"' b='2' c='3' />")
    changes = [p.with_attribute("b", "<'"), p.with_attribute("c", None), p.with_attribute("d", "4")]
    written = file.spliced([p.with_content("x"), *changes])
    assert written == b"<p  a = 'b=\"1\"' b='&lt;&apos;' d='4'>x</p>"


def test_overlapping_changes_are_refused():
    file, p = first("<p>text</p>")
    with pytest.raises(ValueError, match="overlap"):
        file.spliced([p.with_content("x"), Splice(4, 5, "y")])


def test_bytes_that_would_be_encoded_otherwise_are_kept():
    second_spelling = b"\x87\x90"
    assert second_spelling.decode("cp932").encode("cp932") != second_spelling
    file, p = first(b"<r>" + second_spelling + b"<p/></r>", encoding="cp932")
    written = file.spliced([p.with_content("日é")])
    assert written == b"<r>" + second_spelling + "<p>日&#233;</p></r>".encode("cp932")


def test_faults_of_other_tools_are_read_past_and_left_in_place():
    xml = "\n <?xml version='1.0'?><r><p>a&#x1F;\x01b&#11;&#55357;&#56832;&#60;<![CDATA[&#1;]]></p><q/></r>"
    file, p = first(xml)
    assert p.text == "ab 😀<&#1;"
    assert file.spliced([first(xml, "q")[1].with_content("x")]) == xml.replace("<q/>", "<q>x</q>").encode()


def test_an_entity_can_stand_for_text():
    assert first('<!DOCTYPE p [<!ENTITY app "Acme">]><p>&app; 2</p>')[1].text == "Acme 2"


@pytest.mark.parametrize(
    ("xml", "reason"),
    [
        ('<!DOCTYPE p [<!ENTITY a SYSTEM "secret.txt">]><p>&a;</p>', "only for plain text"),
        ('<!DOCTYPE p [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><p>&b;</p>', "only for plain text"),
        ('<!DOCTYPE p [<!ENTITY a "&#60;b/>">]><p>&a;</p>', "only for plain text"),
        (f'<!DOCTYPE p [<!ENTITY a "{"x" * 5000}">]><p>{"&a;" * 5000}</p>', "far larger"),
        ('<!DOCTYPE p SYSTEM "p.dtd"><p>&nbsp;</p>', "'nbsp' is not defined"),
        ("<p>" * 201, "nested more than 200 deep"),
        ("<p>\n<b></p>", "line 2: The XML is malformed: mismatched tag"),
        ("<p><b>", "cut short"),
        (b"<p>\n\xe9</p>", "line 2: The text is not valid UTF-8"),
    ],
    ids=range(9),
)
def test_bad_xml_is_refused_with_its_cause(xml, reason):
    with pytest.raises(BadFileError, match=reason):
        first(xml)


def test_only_what_is_held_in_memory_has_a_limit(monkeypatch):
    monkeypatch.setattr(xmlspans, "MAX_ELEMENT_BYTES", 300_000)
    filler = "x" * 600_000
    assert first(f"<r><skeleton>{filler}</skeleton><p>a</p></r>")[1].text == "a"
    for xml in f"<r><p>{filler}</p></r>", f"<r><!--{filler}--></r>":
        with pytest.raises(BadFileError, match="longer than 300,000 bytes"):
            first(xml)

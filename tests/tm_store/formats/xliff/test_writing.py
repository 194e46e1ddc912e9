from dataclasses import replace

import pytest

from tests.tm_store.formats.xliff.samples import MEMOQ, PHRASE, mark, segment, unit, version_1, version_2
from tm_store.errors import BadFileError

DRAFT = 'state="needs-review-translation"'
TWO_SEGMENTS = f'<seg-source><g id="1">{mark(1, "A.")} {mark(2, "B.")}</g><x id="2"/></seg-source>'


@pytest.mark.parametrize(
    ("declared", "encoding", "bom", "written"),
    [
        ("UTF-8", "utf-8", "", "é€😀"),
        ("UTF-8", "utf-8", "\ufeff", "é€😀"),
        ("UTF-16", "utf-16-be", "\ufeff", "é€😀"),
        ("UTF-16", "utf-16-le", "", "é€😀"),
        ("UTF-32", "utf-32-le", "\ufeff", "é€😀"),
        ("ISO-8859-1", "latin-1", "", "é&#8364;&#128512;"),
    ],
)
def test_every_other_byte_stays(sample, declared, encoding, bom, written):
    def file(target="", language=""):
        return (
            f"{bom}<?xml version='1.0' encoding='{declared}'?>\r\n<!-- é --><x:xliff xmlns:x='urn:x'>\r\n"
            f"<x:file source-language='en'{language} ><x:body><x:trans-unit  id='1'>\r\n"
            f"\t<x:source xml:lang='en'>&#65;&apos;é</x:source>{target}\r\n\t<x:note/></x:trans-unit>"
            "</x:body></x:file></x:xliff>\r\n"
        ).encode(encoding)

    job = sample(file())
    assert job.write(job.rows) == file()
    job.translate("é€😀\n&<")
    target = f'\r\n\t<x:target xml:lang="fr" state="translated">{written}\r\n&amp;&lt;</x:target>'
    assert job.path.read_bytes() == file(target, " target-language='fr'")
    assert job.rows[0].target.text == "é€😀\n&<"


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("[3][2 b 2][1 a 1]", '<x id="c"/><g id="b">b</g><g id="a">a</g>'),
        ("[1 a[2 b 1]c 2]", '<g id="a">a<g id="b">b</g></g>c'),
        ("a 1]b[2 c", 'ab<g id="b">c</g>'),
        ("[3][3]a[9]", '<x id="c"/><x id="c"/>a'),
        ("[1 a[1 b 1] 1]", '<g id="a">ab</g>'),
        ("[4 a[1 b 4] 1]", '<bpt id="d">(</bpt>a<g id="a">b<ept id="d">)</ept></g>'),
        ("[4 a", '<bpt id="d">(</bpt>a<ept id="d">)</ept>'),
        ("a\x07\x0bb\r]]>", "a b&#13;]]&gt;"),
    ],
)
def test_codes_in_any_order_give_sound_markup(sample, target, expected):
    source = '<g id="a">A</g><g id="b">B</g><x id="c"/><bpt id="d">(</bpt>D<ept id="d">)</ept>'
    assert f'"translated">{expected}</target>' in sample(version_1(unit(source))).translate(target)


def test_version_2_gets_its_language_its_characters_and_unique_ids(sample):
    job = sample(version_2(segment('<ph id="p"/>a<sc id="s"/><ec startRef="s"/>'), 'srcLang="en"'))
    target = '<ph id="p"/><cp hex="0007"/><ph id="p-copy1" copyOf="p"/><sc id="s"/><ec startRef="s"/>'
    state = ' state="initial" subState="retouche:draft"'
    assert job.translate("[1]\a[1][2  2][2  2]", state="draft") == version_2(
        segment('<ph id="p"/>a<sc id="s"/><ec startRef="s"/>', f"<target>{target}</target>", state)
    )
    assert '<segment state="translated">' in job.translate("b")


def test_a_new_target_takes_a_free_place_in_the_order(sample):
    first = '<segment><source>a</source><target order="2">x</target></segment>'
    job = sample(version_2(f"<unit>{first}<segment><source>b</source></segment></unit>"))
    assert '<target order="1">y</target>' in job.translate(None, "y")


def test_an_edit_keeps_the_targets_own_codes_and_comments(sample):
    old = '<target>a<mrk mtype="x-sdl-comment" sdl:cid="c">b</mrk><ph id="7">%s</ph><x id="8"/></target>'
    written = sample(version_1(unit('<ph id="1">%s</ph>', old))).translate("[2]c[1]")
    assert '<mrk mtype="x-sdl-comment" sdl:cid="c"><x id="8"/>c<ph id="7">%s</ph></mrk></target>' in written


def test_cdata_and_typed_indentation(sample):
    job = sample(version_1(unit("<![CDATA[<p>a</p>]]>") + unit("b")))
    assert "><![CDATA[<p>x</p>]]></target>" in job.translate("x", "y\n  z")
    assert [row.target.text for row in job.rows] == ["x", "y\n  z"]


def test_confirming_changes_only_the_state(sample):
    old = f'<target {DRAFT} state-qualifier="fuzzy-match">&#88;</target>'
    written = sample(version_1(unit("a", old))).translate("X")
    assert written == version_1(unit("a", '<target state="translated">&#88;</target>'))


def test_a_draft_is_no_longer_approved_and_a_cleared_target_needs_translation(sample):
    job = sample(version_1(unit("a", "<target>x</target>", ' approved="yes"')))
    expected = version_1(unit("a", f"<target {DRAFT}>y</target>", ' approved="no"'))
    assert job.translate("y", state="draft") == expected
    assert '<target state="needs-translation"></target>' in job.translate("", state="empty")


def test_a_new_target_has_the_structure_of_the_segmented_source(sample):
    job = sample(version_1(unit("A. B.", TWO_SEGMENTS + "<note/>")))
    target = f'<target {DRAFT}><g id="1">{mark(1)} {mark(2, "Y.")}</g><x id="2"/></target>'
    assert job.translate(None, "Y.", state="draft") == version_1(
        unit("A. B.", f"{TWO_SEGMENTS}{target}<note/>")
    )
    job.translate("X.", None)
    assert [row.state for row in job.rows] == ["confirmed", "draft"]
    assert "retouche" not in job.translate(None, "Y.")


@pytest.mark.parametrize(("there", "targets"), [(mark(1, "X."), (None, "Y.")), (mark(2, "Y."), ("X.", None))])
def test_a_segment_that_the_target_lacks_is_put_in_its_place(sample, there, targets):
    written = sample(version_1(unit("A. B.", f"{TWO_SEGMENTS}<target>{there}</target>"))).translate(*targets)
    assert f">{mark(1, 'X.')} {mark(2, 'Y.')}</target>" in written


@pytest.mark.parametrize(
    ("source_mids", "target_mids"), [((1, 2), (0, 1)), ((1, 2), (7, 8)), ((1, 1, 2), (2,)), ((1, 2), (7,))]
)
def test_odd_mids_do_not_move_a_translation_to_another_segment(sample, source_mids, target_mids):
    sources = "".join(mark(mid, "A") for mid in source_mids)
    targets = "".join(mark(mid, "X" * (len(target_mids) - 1)) for mid in target_mids)
    job = sample(version_1(unit("A", f"<seg-source>{sources}</seg-source><target>{targets}</target>")))
    expected = [row.target.text for row in job.rows]
    assert "".join(expected) == ("XX" if len(target_mids) == 2 else "")
    expected[1] = "Y"
    job.translate(*["Y" if text == "Y" else None for text in expected])
    assert [row.target.text for row in job.rows] == expected


def test_a_pair_that_ends_in_another_segment_is_not_closed_here(sample):
    job = sample(version_1(unit('<bx id="1"/>a', '<target><bx id="1"/>x<ex id="1"/></target>')))
    assert '><bx id="1"/>y</target>' in job.translate("[1 y")


@pytest.mark.parametrize(("state", "conf"), [("draft", "Draft"), ("confirmed", "Translated")])
def test_trados_gets_its_own_state_and_loses_the_old_match(sample, state, conf):
    def file(text, seg):
        segs = f'<sdl:seg-defs><sdl:seg id="1" {seg}/><sdl:seg id="2" locked="true"/></sdl:seg-defs>'
        return version_1(unit("A. B.", f"{TWO_SEGMENTS}<target>{mark(1, text)} {mark(2)}</target>{segs}"))

    job = sample(file("Old", 'conf="ApprovedSignOff" origin="tm" percent="100" text-match="SourceAndTarget"'))
    assert job.translate("X.", "Locked", state=state) == file("X.", f'conf="{conf}" origin="interactive"')


@pytest.mark.parametrize(
    ("namespace", "attribute", "values"),
    [
        (MEMOQ, "mq:status", ("NotStarted", "PartiallyEdited", "ManuallyConfirmed")),
        (PHRASE, "m:confirmed", ("0", "0", "2")),
    ],
)
def test_memoq_and_phrase_get_their_own_states(sample, namespace, attribute, values):
    def file(text, value):
        return version_1(unit("{1>a&lt;1}", f"<target>{text}</target>", f' {attribute}="{value}"'), namespace)

    job = sample(file("", values[0]))
    target = "[1 x 1]" if namespace == PHRASE else "{1>x<1}"
    assert job.translate(target, state="draft") == file("{1&gt;x&lt;1}", values[1])
    assert job.translate(target) == file("{1&gt;x&lt;1}", values[2])


def test_an_export_of_a_language_into_itself_is_a_template(sample):
    units = unit("a", '<target state="translated">a</target>')
    job = sample(version_1(units, languages='source-language="en" target-language="en"'))
    assert (job.read().target_language, job.rows[0].state) == (None, "empty")
    assert job.translate("x") == version_1(unit("a", '<target state="translated">x</target>'))


def test_a_locked_row_is_never_written_even_if_the_caller_unlocks_it(sample):
    xml = version_1(unit("a", attributes=' translate="no"'))
    job = sample(xml)
    [row] = job.rows
    assert job.write([replace(row, target=row.source, state="draft", locked=False)]) == xml.encode()


def test_rows_of_another_file_are_refused(sample):
    rows = sample(version_1(unit("a") * 2)).rows
    with pytest.raises(BadFileError, match="no place for segment 2"):
        sample(version_1(unit("a"))).write(rows)

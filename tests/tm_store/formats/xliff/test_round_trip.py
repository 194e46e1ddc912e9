from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.tm_store.formats.xliff.samples import MEMOQ, Sample, mark, segment, unit, version_1, version_2
from tm_store.text.segment import Code, Segment

OLD = '<g id="1">A</g><x id="2"/><bpt id="3">(</bpt>B<ept id="3">)</ept>'
NEW = '<pc id="1">A</pc><ph id="2"/><sc id="3"/>B<ec startRef="3"/>'
SEG_SOURCE = f"<seg-source>{mark(1, OLD)} {mark(2, 'C')}</seg-source>"
TRADOS = '<sdl:seg-defs><sdl:seg id="1"/><sdl:seg id="2" conf="Draft"/></sdl:seg-defs>'
FILES = st.sampled_from(
    [
        version_1(unit(OLD) + unit("<![CDATA[C]]>", "<target/>", ' approved="yes"')),
        version_1(unit(OLD) + unit("C", "<target>X</target>", ' mq:status="Proofread"'), MEMOQ),
        version_1(unit("", SEG_SOURCE)),
        version_1(unit("", f'{SEG_SOURCE}<target state="new">{mark(1, OLD)} {mark(2, "C")}</target>')),
        version_1(unit("", f"{SEG_SOURCE}<target>{mark(2, 'X')}</target>", ' approved="yes"')),
        version_1(unit("", f"{SEG_SOURCE}<target/>{TRADOS}")),
        version_2(segment(NEW) + segment("C", "<target>C</target>", ' state="initial"'), 'srcLang="en"'),
    ]
)
TEXT = st.lists(st.sampled_from([*"aé😀&<\"' \t\r\n\xa0\x85", "]]>", "\n  ", "&#1;"]), max_size=4).map(
    "".join
)
SETTINGS = settings(max_examples=70, derandomize=True, deadline=None, database=None)


def edited(row, draw):
    """As it is, cleared, a copy of the source, or new text around the source's codes in a sound order."""
    choice, state = draw(st.integers(0, 4)), draw(st.sampled_from(["draft", "confirmed"]))
    if choice < 3:
        cleared = replace(row, target=Segment(()), state="empty")
        return [row, cleared, replace(row, target=row.source, state=state)][choice]
    groups = [[code for code in row.source.codes if code.id == number] for number in "123"]
    parts = [part for group in draw(st.permutations(groups)) for code in group for part in (draw(TEXT), code)]
    return replace(row, target=Segment((*parts, draw(TEXT), "x", draw(TEXT))), state=state)


@SETTINGS
@given(FILES, st.data())
def test_what_is_written_is_read_again(tmp_path_factory, xml, data):
    job = Sample(tmp_path_factory.getbasetemp() / "round-trip.xlf", xml)
    for _ in range(2):
        rows = [edited(row, data.draw) for row in job.rows]
        written = job.write(rows)
        etree.fromstring(written)
        for read, row in zip(job.rows, rows, strict=True):
            assert (replace(read, review=row.review), read.stage) == (row, row.stage)
        assert job.write(rows) == written


@SETTINGS
@given(FILES, st.data())
def test_any_codes_give_a_sound_file_with_all_the_text(tmp_path_factory, xml, data):
    job = Sample(tmp_path_factory.getbasetemp() / "any-codes.xlf", xml)
    first, second = job.rows
    parts = st.sampled_from([*first.source.codes, Code("9", "open", "<b>"), Code("1", "standalone", ""), "a"])
    target = Segment(("x", *data.draw(st.lists(parts, max_size=10))))
    tree = etree.fromstring(job.write([replace(first, target=target, state="draft"), second]))
    written = job.rows[0].target
    assert written.text == target.text
    kinds = [code.kind for code in written.codes]
    assert kinds.count("open") == kinds.count("close")
    if tree.get("version") == "2.0":
        ids = next(tree.iter("{*}target")).xpath(".//@id")
        assert len(ids) == len(set(ids))

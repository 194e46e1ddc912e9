"""Decisions and comments go into each kind of XLIFF in its own terms, and are read back."""

from dataclasses import replace
from itertools import product

import pytest
from lxml import etree

from tests.tm_store.formats.test_warning_notes import FILES_BY_KIND, STALE
from tests.tm_store.formats.xliff.samples import MEMOQ, Sample, mark, unit, version_1
from tm_store.formats.review import UNREVIEWED, Comment, Review
from tm_store.text.segment import Segment

FILES = {kind: xml for kind, (xml, holder) in FILES_BY_KIND.items() if holder}
WHY, BECAUSE = Comment("Why <b> & not\n“c”?", 'Bé "B"'), Comment("The client’s term.")
STATES = {"approved": "confirmed", "rejected": "draft"}


def at_stage(row, stage, *comments, text="Un."):
    target = Segment.of("" if stage == "empty" else text)
    review = Review.of(stage if stage in STATES else None, target, [*row.review.comments, *comments])
    return replace(row, target=target, state=STATES.get(stage, stage), review=review)


@pytest.mark.parametrize("kind", FILES)
def test_any_two_stages_and_their_comments_come_back(tmp_path, kind):
    job = Sample(tmp_path / "job.xlf", FILES[kind])
    stages = ("empty", "approved", "rejected", "confirmed", "draft")
    for turn, both in enumerate(product(stages, stages)):
        rows = [
            at_stage(row, stage, Comment(f"Comment {turn}.{at}", "Bé"))
            for at, (row, stage) in enumerate(zip(job.rows, both, strict=True))
        ]
        etree.fromstring(job.write(rows))
        for read, row, stage in zip(job.rows, rows, both, strict=True):
            assert (read.stage, read.target) == (stage, row.target)
            assert row.review.comments[-1] in read.review.comments
            # Trados's comments on a target go when that is emptied.
            assert "Trados" in kind or read.review.comments == row.review.comments


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("1.2", ['"signed-off"', 'approved="yes"', '"rejected-inaccurate"', 'annotates="target"']),
        ("2.0", ['state="reviewed"', '"retouche:rejected"', 'appliesTo="target"']),
        ("Trados", ['"ApprovedTranslation"', '"RejectedTranslation"', 'user="Bé &quot;B&quot;"']),
        ("memoQ", ['"Reviewer1Confirmed"', '"Rejected"', 'creatoruser="Bé &quot;B&quot;"']),
    ],
)
def test_each_tool_gets_its_own_words(tmp_path, kind, words):
    job = Sample(tmp_path / "job.xlf", FILES[kind])
    first, second = job.rows
    rejected = replace(at_stage(second, "rejected", WHY, BECAUSE), warnings=(STALE,))
    written = job.write([at_stage(first, "approved"), rejected]).decode()
    assert [word for word in words if word not in written] == []
    assert (job.rows[1].review.comments[-2:], job.rows[1].warnings) == ((WHY, BECAUSE), (STALE,))
    assert job.write(job.rows).decode() == written


def test_a_comment_leaves_a_sign_off_and_tracked_changes_as_they_are(tmp_path):
    tracked = 'Un <mrk mtype="x-sdl-added" sdl:revid="r">mot</mrk>.'
    sides = f"<seg-source>{mark(1, 'A.')}</seg-source><target>{mark(1, tracked)}</target>"
    signed = '<sdl:seg-defs><sdl:seg id="1" conf="ApprovedSignOff"/></sdl:seg-defs>'
    job = Sample(tmp_path / "job.xlf", version_1(unit("A.", sides + signed)))
    (row,) = job.rows
    written = job.write([replace(row, review=replace(row.review, comments=(WHY,)))]).decode()
    assert (tracked in written, signed in written, job.rows[0].review.comments) == (True, True, (WHY,))


def test_rows_that_were_stored_without_their_review_change_nothing(tmp_path):
    said = "<target>Un.</target><mq:comments><mq:comment>Theirs</mq:comment></mq:comments>"
    xml = version_1("".join(unit("A.", said, f' mq:status="{s}"') for s in ("Proofread", "Rejected")), MEMOQ)
    job = Sample(tmp_path / "job.xlf", xml)
    assert [row.stage for row in job.rows] == ["approved", "rejected"]
    assert job.write([replace(row, review=UNREVIEWED) for row in job.rows]).decode() == xml


def test_the_blocks_of_a_page_keep_their_own_comments(tmp_path):
    page = unit("&lt;p>One.&lt;/p>&lt;p>Two.&lt;/p>", '<note annotates="target">Theirs</note>')
    job = Sample(tmp_path / "job.xlf", version_1(page))
    first, second = job.rows
    job.write([at_stage(first, "approved"), at_stage(second, "approved", WHY)])
    assert [(row.stage, row.review.comments) for row in job.rows] == [
        ("approved", (Comment("Theirs"),)),
        ("approved", (WHY,)),
    ]

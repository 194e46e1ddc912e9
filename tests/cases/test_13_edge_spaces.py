"""A raw match takes the spaces at its source's edges."""

import pytest

from tests.cases.commands import CASES, checked, quoted, reported
from tm_store.formats.base import OpenOptions
from tm_store.formats.xliff import XLIFF
from tm_store.text.segment import Segment
from tm_store.text.tags import raw_target

JOB = CASES / "edges" / "ng.xlf"


def test_the_draft_has_the_sources_spaces_and_passes_the_check_of_them(tmp_path, capsys):
    assert quoted(JOB, capsys) == {"95-99": 1}
    reported(
        capsys, "pretranslate", JOB, "--memory", "m", "--decoder", "copy", "-o", out := tmp_path / "o.xlf"
    )
    assert [row.target.text for row in XLIFF.read_document(out, OpenOptions()).rows] == [" Annuler "]
    assert "spacing" not in {code for _, code in checked(out, capsys)}


@pytest.mark.parametrize(
    ("source", "match_source", "match_target", "offered"),
    [
        ("Name", " Name\n", " Nom\n", "Nom"),
        ("\tName ", "Name ", "Nom ", "\tNom "),
        ("Name: ", "Name: ", "名前：", "名前："),
    ],
)
def test_only_an_edge_at_which_the_sources_differ_changes(source, match_source, match_target, offered):
    assert raw_target(*map(Segment.of, (source, match_source, match_target))).text == offered

"""The frame of an ICU message survives a repair, and the check sees a broken one."""

from tests.cases.commands import CASES, checked, pretranslated


def test_pretranslation_keeps_the_sources_selectors(tmp_path):
    assert pretranslated(CASES / "icu", tmp_path / "out.xlf") == [
        "{VAR_SELECT, select, man {Il a envoyé un fichier} woman {Elle a envoyé un fichier} "
        "other {On a envoyé un fichier}}"
    ]


def test_each_broken_frame_is_flagged(capsys):
    assert {*checked(CASES / "icu" / "icu.xlf", capsys)} == {(at, "placeholders") for at in range(4, 9)}

"""The same words with other tags, numbers or dates are billed at 95-99, and are pre-translated."""

import io

from backend.cli.main import main
from tests.cases.commands import CASES, quoted, reported

JOB = CASES / "tags" / "tags.xlf"


def test_other_tags_are_billed_as_95_to_99_and_pretranslated(tmp_path, capsys):
    # A paragraph's own tags are in no row, so the last is the memory's very sentence.
    assert quoted(JOB, capsys) == {"100": 1, "95-99": 3}
    flags = "--memory", "m", "--decoder", "copy", "-o", tmp_path / "o.xlf"
    summary = reported(capsys, "pretranslate", JOB, *flags)
    assert (summary["exact"], summary["copied"], summary["unmatched"]) == (1, 3, 0)


def test_match_names_the_penalties_and_keeps_the_papers_similarity(tmp_path, monkeypatch, capsys):
    (path := tmp_path / "m.tsv").write_text("en\tfr\nDue 12 June 2024.\tPour le 12 juin 2024.\n")
    assert main(["import", str(path), "--memory", "m"]) == 0
    command = ["match", "--memory", "m", "--from", "en", "--to", "fr", "--min", "95"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Due 3 March 2025\n")))
    (match,) = reported(capsys, *command)
    assert (match["score"], match["similarity"], match["penalties"]) == (97, 0.2, ["dates", "punctuation"])
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Due 3 March 2025\n")))
    assert main([*command, "--penalties"]) == 0
    assert capsys.readouterr().out == "97% (dates, punctuation)\tDue 12 June 2024.\tPour le 12 juin 2024.\n"

"""The measures, and `retouche evaluate` on plain files."""

import os
import random
import sys

import pytest
from lxml import html
from sacrebleu.metrics import BLEU, CHRF, TER

from backend.evaluation.testset import read_lines
from nat_core.evaluation.metrics import compare, measure, ratio, shares, unrelated_rate

WORDS = "ouvrez fermez la le une vanne pompe rouge bleue porte souvent , .".split()  # noqa: SIM905
_random = random.Random(1)
REFERENCES = [" ".join(_random.choices(WORDS, k=8)) for _ in range(40)]
GOOD = [line.replace("rouge", "verte") for line in REFERENCES]
POOR = [line.replace("e ", "es ") for line in REFERENCES]


@pytest.fixture
def files(tmp_path):
    def write(**outputs):
        for name, lines in {"source": REFERENCES, "reference": REFERENCES, **outputs}.items():
            (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        sides = "--source", tmp_path / "source", "--reference", tmp_path / "reference"
        return *sides, "--output", *(tmp_path / name for name in outputs)

    return write


def test_scores_and_signatures_are_sacrebleus(report, files):
    (row,) = report(*files(poor=POOR))["scores"]
    assert (row["slice"], row["segments"], row["ref_len"]) == ("all", 40, 320)
    for name, metric in (("bleu", BLEU()), ("chrf", CHRF()), ("ter", TER())):
        assert row[name] == pytest.approx(metric.corpus_score(POOR, [REFERENCES]).score, abs=1e-4)
        assert row["signatures"][name] == str(metric.get_signature())
    assert row["signature"] == row["signatures"]["bleu"]


def test_a_slice_scores_as_it_would_alone():
    alone = BLEU().corpus_score(POOR[5:20], [REFERENCES[5:20]]).score
    assert measure("bleu", POOR * 7, REFERENCES * 7).of(range(245, 260)).score == pytest.approx(alone)


def test_chinese_is_not_scored_as_one_word():
    assert measure("bleu", ["请打开红色的阀门"], ["请打开蓝色的阀门"], "zh-TW").score > 30


def test_only_a_significant_difference_is_called_one(report, files):
    found = report(*files(good=GOOD, same=GOOD, near=[POOR[0], *GOOD[1:]], poor=POOR, best=REFERENCES))
    verdicts = {
        row["system"]: {test["verdict"] for test in row["significance"].values()}
        for row in found["scores"][1:]
    }
    assert verdicts == {
        "same": {"inconclusive"},
        "near": {"inconclusive"},
        "poor": {"worse"},
        "best": {"better"},
    }
    assert found["by"]["all", "same"]["significance"]["bleu"]["p"] == 1


def test_chance_is_seldom_significant_and_a_few_segments_never():
    draw = random.Random(2)
    pairs = [[ratio([(draw.random(), 1) for _ in range(50)]) for _ in range(2)] for _ in range(20)]
    assert sum(compare(*pair).verdict != "inconclusive" for pair in pairs) <= 3
    assert compare(ratio([(1, 1)] * 19), ratio([(0, 1)] * 19)).verdict == "inconclusive"
    assert compare(ratio([(1, 1)] * 20), ratio([(0, 1)] * 20)).verdict == "better"


def test_unrelated_tokens_and_shares():
    references, matches = (
        ["le chat dort", "il pleut", "il neige"],
        ["le gros chien dort", "il pleut fort", ""],
    )
    hypotheses = ["le gros chat dort", "xyz", "il neige"]
    assert unrelated_rate(hypotheses, references, matches).score == pytest.approx(100 / 3)
    better, worse = shares(measure("chrf", hypotheses, references), references, matches)
    assert (better.score, worse.score) == (50, 50)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_read_however_they_were_saved(tmp_path, encoding, ending):
    (tmp_path / "a").write_bytes(ending.join(["été", "", "a\x0cb"]).encode(encoding))
    assert read_lines(tmp_path / "a") == ["été", "", "a\x0cb"]


def test_matches_are_read_and_empty_lines_at_the_end_are_not_segments(report, files, tmp_path):
    arguments = files(good=[*GOOD, " ", ""])
    with (tmp_path / "source").open("a") as source:
        source.write("\n")
    (row,) = report(*arguments, "--matches", tmp_path / "good")["scores"]
    assert (row["segments"], row["unrelated"], row["worse"]) == (40, 100, 0)


def test_bad_input_names_its_cause(command, files, tmp_path):
    for arguments, cause in (
        (files(short=POOR[1:]), "short has 39 lines, but"),
        ((*files(poor=POOR), "--by", "origlang"), "no 'origlang' to slice by"),
        ((*files(poor=POOR), tmp_path / "absent"), "Cannot read"),
        ((*files(poor=POOR), "--period", "year"), "--period cannot be used with --source"),
        ((*files(poor=POOR), "--report", tmp_path / "no" / "a.html"), "there is no folder"),
        (files(long=["mot " * 1001, *POOR[1:]]), "too long for TER"),
        (("--source", tmp_path / "source"), "needs a --reference"),
    ):
        assert cause in command("evaluate", *arguments, status=2)


def test_the_page_has_plots_needs_nothing_and_shows_names_as_text(command, files, tmp_path):
    name = "a&lt; $x^$ _b" if sys.platform == "win32" else '<img src=x>"$x^$'
    printed = command("evaluate", *files(good=GOOD, **{name: POOR}), "--report", tmp_path / "a.html")
    assert f"{name} against good: BLEU -" in printed
    page = html.fromstring((tmp_path / "a.html").read_bytes())
    assert name in page.xpath("//td/text()")
    assert name in page.xpath("//svg//text/text()")
    assert not page.xpath("//img | //script | //link | //@src")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for comet-score is a script")
def test_comet_is_asked_through_its_command(command, report, files, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    arguments = *files(good=GOOD), "--metric", "comet"
    assert "COMET is not installed" in command("evaluate", *arguments, status=2)
    program = tmp_path / "comet-score"
    program.write_text(f"#!{sys.executable}\nraise SystemExit('No such model.')")
    program.chmod(0o755)
    assert "No such model." in command("evaluate", *arguments, status=2)
    program.write_text(
        f"#!{sys.executable}\nimport json, sys\ngiven = dict(zip(sys.argv, sys.argv[1:]))\n"
        "pairs = zip(open(given['--translations'], 'rb'), open(given['--references'], 'rb'))\n"
        "json.dump({'a': [{'COMET': int(a == b)} for a, b in pairs]}, open(given['--to_json'], 'w'))"
    )
    assert report(*arguments)["scores"][0]["comet"] == sum(map(str.__eq__, GOOD, REFERENCES)) / 40

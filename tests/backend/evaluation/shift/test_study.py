import subprocess
import sys

import pytest
from lxml import html
from sacrebleu import corpus_bleu

from backend.evaluation.shift.editions import find_editions
from backend.evaluation.shift.series import Choice, Series
from tests.backend.evaluation.shift.sets import DOCUMENTS, REFERENCES, ROUGH, write, write_year


@pytest.fixture
def years(tmp_path):
    """Two years and two systems, of which `clever` is perfect on reverse text."""
    folder = tmp_path / "sets"
    write_year(folder, 2013)
    write_year(folder, 2019, {"en": DOCUMENTS["en"]})
    clever = [*ROUGH[:2], REFERENCES[2], ROUGH[3]]
    outputs = [
        write(tmp_path / "newstest2013.plain.11.en-de", ROUGH),
        write(tmp_path / "newstest2019.plain.12.en-de", REFERENCES[:2]),
        write(tmp_path / "clever<i>-2013.txt", clever),
        write(tmp_path / "clever<i>-2019.txt", clever[:2]),
    ]
    return "--test-set", folder, "--output", *outputs


def test_each_slice_scores_as_sacrebleu_scores_it(years, evaluate):
    rows = evaluate(*years)
    for name, part in {
        "year=2013": slice(None),
        "year=2013,direction=forward": slice(2),
        "direction=reverse": slice(2, 3),
        "direction=third": slice(3, 4),
        "origlang=cs": slice(3, 4),
    }.items():
        expected = corpus_bleu(ROUGH[part], [REFERENCES[part]])
        assert rows["plain", name]["bleu"] == pytest.approx(expected.score, abs=1e-3)
        assert rows["plain", name]["ref_len"] == expected.ref_len


def test_pooling_scores_all_translations_as_one_corpus(years, evaluate):
    pooled = evaluate(*years)["pooled", "year=2019"]
    expected = corpus_bleu(REFERENCES[:2] + ROUGH[:2], [REFERENCES[:2] * 2])
    assert (pooled["bleu"], pooled["ref_len"]) == (pytest.approx(expected.score, abs=1e-3), expected.ref_len)


def test_the_report_has_three_figures_and_marks_back_translation(years, evaluate, tmp_path):
    rows = evaluate(*years, "--back-translated", "clever<i>", "--report", tmp_path / "shift.html")
    assert {system for (system, _), row in rows.items() if row["back_translated"]} == {"clever<i>"}
    page = html.fromstring((tmp_path / "shift.html").read_text(encoding="utf-8"))
    first, second, third = (plot.text_content() for plot in page.iter("svg"))
    assert all("clever<i> †" in plot and "plain †" not in plot for plot in (first, second, third))
    assert "systems pooled" in first and "de, reverse (1)" in second and "in en or de" in third
    assert page.find(".//i") is None
    scores = {name: rows["clever<i>", f"direction={name}"]["bleu"] for name in ("forward", "reverse")}
    gain = scores["reverse"] - scores["forward"]
    assert f"{gain:+.1f} for the systems trained with back-translation" in page.text_content()


def test_only_the_chosen_original_language_is_scored(years, evaluate):
    rows = evaluate(*years, "--origlang", "cz", "--origlang", "DE", "--by", "origlang")
    assert {name: row["segments"] for (_, name), row in rows.items()} == {
        "all": 2,
        "origlang=cs": 1,
        "origlang=de": 1,
    }


def test_a_sample_is_seeded_and_lies_within_a_larger_one(tmp_path, evaluate):
    pairs = [(f"It is number {n}.", f"Es ist Nummer {n}.") for n in range(40)]
    source = write_year(tmp_path, 2019, {"en": pairs})
    editions = find_editions([str(source)], None)

    def drawn(size, seed):
        return {case.source for case in Series(editions, Choice((), size, seed)).test_set.cases}

    assert drawn(10, 1) == drawn(10, 1) != drawn(10, 2)
    assert drawn(10, 1) < drawn(20, 1)
    output = write(tmp_path / "mine.txt", [target for _, target in pairs])
    row = evaluate("--test-set", source, "--output", output, "--sample", 10)["mine", "all"]
    assert (row["segments"], row["bleu"], row["bleu_interval"]) == (10, 100, [100, 100])


def test_what_cannot_be_compared_is_refused_by_its_cause(years, refusal, tmp_path):
    assert "clever<i> has no output for newstest2019" in refusal(*years[:-1])
    assert "does not say which" in refusal(*years, write(tmp_path / "undated.txt", ROUGH))
    short = write(tmp_path / "short2013.txt", ROUGH[:3])
    assert "short2013.txt has 3 segments, but newstest2013-ende-src.en.sgm has 4" in refusal(*years, short)
    assert "the systems are plain, clever<i>" in refusal(*years, "--back-translated", "other")
    assert "original languages are cs, de, en" in refusal(*years, "--origlang", "hu")
    assert "nothing to score" in refusal(*years[:2])
    assert "holds no WMT test set for en-fr" in refusal(*years, "--from", "en", "--to", "fr")


def test_a_set_without_original_languages_is_named(evaluate, refusal, tmp_path):
    source = write_year(tmp_path, 2014, origlang=False)
    arguments = "--test-set", source, "--output", write(tmp_path / "mine.txt", ROUGH)
    for key in ("origlang", "direction", "year,origlang"):
        assert "newstest2014-ende-src.en.sgm has no 'origlang'" in refusal(*arguments, "--by", key)
    assert [*evaluate(*arguments)] == [("mine", "all")]
    assert "no scores by original language" in evaluate.messages


def test_files_are_scored_without_torch(years):
    code = "import sys; from backend.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    arguments = "evaluate", *years, "--origlang", "cs"
    assert subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True).returncode == 0


def test_the_submission_of_facebook_fair_in_2019(shared, evaluate):
    sets, output = shared / "wmt/sgm", shared / "wmt/outputs/newstest2019.Facebook_FAIR.6862.en-de"
    source, reference = sets / "newstest2019-ende-src.en.sgm", sets / "newstest2019-ende-ref.de.sgm"
    rows = evaluate(
        "--source",
        source,
        "--reference",
        reference,
        "--output",
        output,
        "--by",
        "origlang",
        "--metric",
        "bleu",
    )
    assert [(name, round(row["bleu"], 2), row["ref_len"]) for (_, name), row in rows.items()] == [
        ("all", 42.67, 48746),
        ("origlang=en", 42.67, 48746),
    ]


def test_the_reference_lengths_of_2014_are_the_papers(shared, evaluate, tmp_path):
    source = shared / "wmt/sgm/newstest2014full-ende-src.en.sgm"
    rows = evaluate("--test-set", source, "--output", write(tmp_path / "none.txt", [""] * 3003))
    assert [rows["none", name]["ref_len"] for name in ("all", "origlang=en")] == [62688, 35745]

"""`retouche evaluate --corpus`."""

import shutil
from dataclasses import replace

import pytest

from nat_core.model.config import read_config, write_config
from tests import tiny

HEADER = "en\tfr\tband\tsimilarity\tmatch_en\tmatch_fr\n"


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "en-fr").mkdir()
    for domain, units in (("pumps", tiny.UNITS[:8]), ("doors", tiny.UNITS[32:40])):
        memory = "".join(f"{source}\t{target}\n" for source, target in units[::2])
        (folder / f"{domain}.memory.tsv").write_text(f"en\tfr\n{memory}", encoding="utf-8")
        rows = [
            "\t".join((*unit, band, "0.8", *match))
            for unit, band, match in zip(units[1::2], ["close", "fair"] * 2, units[::2], strict=True)
        ]
        rows.append('"Stop\t"Halte\tnone\t\t\t')
        (folder / f"{domain}.dev.tsv").write_text(HEADER + "\r\n".join(rows) + "\n\n", encoding="utf-8-sig")
    return folder


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(tiny.erratic_model(), tmp_path / "tm-levt")


def test_bands_and_domains_are_scored_with_and_without_the_match(report, corpus, model):
    by = report("--corpus", corpus, "--system", f"m={model}:parallel", "--without-match", "--sample", 1)["by"]
    assert {system for _, system in by} == {"copy", "m", "m, no match"}
    sizes = [
        by[name, "m"]["segments"] for name in ("all", "band=none", "domain=doors", "band=fair,domain=pumps")
    ]
    assert sizes == [6, 2, 3, 1]
    assert by["band=close", "copy"]["unrelated"] == 100
    assert by["band=close", "copy"]["bleu"] > 30
    assert by["band=close", "m"]["baseline"] == "copy"
    assert "unrelated" not in by["band=none", "m"] and "baseline" not in by["band=none", "m"]


def test_the_papers_tables_are_filled_in_from_folders_and_cached(
    command, report, corpus, model, home, monkeypatch
):
    arguments = (
        "--corpus",
        corpus,
        "--domain",
        "doors",
        "--metric",
        "bleu",
        "--paper",
        "--system",
        model,
        f"levt={model}",
    )
    found = report(*arguments)
    tables = {table["title"]: {row[0]: row[1:] for row in table["rows"]} for table in found["tables"]}
    assert (
        tables["Table 1: BLEU"]["tm-levt"][1] == f"{found['by']['band=close', 'tm-levt']['bleu']:.1f} (65.9)"
    )
    assert tables["Table 1: BLEU"]["ar"][0] == "- (51.2)"
    rounds = found["by"]["band=fair", "levt, no match"]["rounds"]
    assert rounds >= 1 and tables["Table 5: rounds per segment"]["levt"][2] == f"{rounds:.2f} (2.54)"
    assert tables["The paper's findings, tested here"]["tm-levt beats levt"][0].startswith("inconclusive")
    assert "No system is named ar," in found["warnings"][0]

    assert [path.name for path in (home / "translations").iterdir()] == ["repairs.db"]
    monkeypatch.setattr("nat_core.loading.load_runtime", lambda *_: pytest.exit("The model was loaded."))
    assert report(*arguments) == found
    config = read_config(model)
    write_config(model, replace(config, tuning=replace(config.tuning, max_rounds=1)))
    assert "The model was loaded." in command("evaluate", *arguments, status=2)


def test_a_bad_corpus_names_its_fault(command, corpus, model):
    def refusal(*arguments):
        return command("evaluate", "--corpus", corpus, "--system", "copy", *arguments, status=2)

    assert "It has doors, pumps" in refusal("--domain", "valves")
    assert "is for en-fr, not for en-de" in refusal("--system", model, "--from", "en", "--to", "de")
    config = read_config(model)
    write_config(model, replace(config, system=replace(config.system, causal=False)))
    assert "only the parallel decoder" in refusal("--system", f"{model}:sequential")
    (corpus / "doors.memory.tsv").unlink()
    assert "doors.memory.tsv" in refusal()
    for rows, cause in (
        ("a\tb\tnone\nc\td\n", "line 3"),
        ("a\tb\tclose\n", "no match"),
        ("c\td\na\tb\tnone\n", "line 2"),
    ):
        (corpus / "doors.dev.tsv").write_text(HEADER + rows)
        assert cause in refusal()

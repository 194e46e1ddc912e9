import io
import json

import pytest

from backend.cli.main import main
from backend.cli.terminal import MAX_LINE_BYTES

MATCH = ("match", "--memory", "m", "--from", "en", "--to", "fr")


@pytest.fixture
def retouche(monkeypatch, capsys):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="ascii"))
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "valves.tsv"
    path.write_bytes("en\tfr\nClose the valve.\tFermez la vanne.\nCafé\tUn\u2028café\nOpen\t\n".encode())
    return path


@pytest.fixture
def filled(retouche, table):
    retouche("import", table, "--memory", "m")


def test_import_reports_counts_on_stdout_and_reasons_on_stderr(retouche, table):
    assert retouche("import", table, "--memory", "m") == (
        0,
        "m (en-fr): 2 added, 0 duplicates, 1 skipped\n",
        f"{table}, line 4: Skipped. The target is empty.\n",
    )


def test_a_memory_answers_in_reverse_and_the_commands_say_so(retouche, filled):
    back, line = ("--memory", "m", "--from", "fr", "--to", "en"), b"Fermez la vanne.\n"
    note = "retouche: The memory m answers with its en-fr units, reversed.\n"
    assert retouche("match", *back, stdin=line) == (0, "100%\tFermez la vanne.\tClose the valve.\n", note)
    assert retouche("translate", *back, stdin=line) == (0, "Close the valve.\n", note)
    assert json.loads(retouche("match", *back, "--json", stdin=line)[1])[0]["reversed"] is True
    (found,) = json.loads(retouche("concordance", "vanne", *back, "--side", "source", "--json")[1])
    assert (found["from"], found["target"], found["reversed"]) == ("fr", "Close the valve.", True)


def test_import_reports_in_json(retouche, table):
    status, out, _ = retouche("import", table, table, "--memory", "m", "--from", "EN", "--to", "fr", "--json")
    report = json.loads(out)
    assert (status, report["added"], report["duplicates"], report["skipped"]) == (0, 2, 2, 2)


@pytest.mark.usefixtures("filled")
def test_match_gives_one_json_line_for_each_input_line(retouche):
    stdin = "\ufeffCafé\r\n\nOpen the valve.\nnothing\u2028like\rit".encode()
    status, out, _ = retouche(*MATCH, "--json", stdin=stdin)
    results = [[(match["score"], match["target"]) for match in json.loads(line)] for line in out.splitlines()]
    assert (status, results) == (0, [[(100, "Un\u2028café")], [], [(75, "Fermez la vanne.")], []])


@pytest.mark.usefixtures("filled")
def test_match_prints_fields_and_obeys_its_limits(retouche):
    stdin, best = b"Open the valve.\n\n", "75%\tClose the valve.\tFermez la vanne.\n\n"
    assert retouche(*MATCH, stdin=stdin) == (0, best, "")
    assert retouche(*MATCH, "--min", "0", "--limit", "1", stdin=stdin)[1] == best
    assert retouche(*MATCH, "--min", "76", stdin=stdin)[1] == "\n\n"


@pytest.mark.usefixtures("filled")
@pytest.mark.parametrize("name", ["out.tmx", "out.tsv", "out.csv"])
def test_importing_an_export_adds_nothing(retouche, tmp_path, name):
    assert retouche("export", "--memory", "m", "-o", tmp_path / name)[:2] == (0, "")
    assert "0 added, 2 duplicates" in retouche("import", tmp_path / name, "--memory", "m")[1]


@pytest.mark.usefixtures("filled")
@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (("import", "absent.tmx", "--memory", "m"), b"", "absent.tmx cannot be read"),
        (("import", "valves.tsv", "--memory", "m", "--from", "en"), b"", "both --from and --to"),
        (("import", "valves.tsv", "--memory", "m", "--from", "en", "--to", "de"), b"", "are: en, fr"),
        (("import", "valves.tsv", "--memory", "m", "--encoding", "klingon"), b"", "not a known"),
        (("export", "--memory", "m", "-o", "out.pdf"), b"", ".tmx, .tsv, .csv"),
        (("export", "--memory", "m", "-o", "absent/out.tmx"), b"", "cannot be written"),
        (("export", "--memory", "other", "-o", "out.tmx"), b"", "memories are: m"),
        ((*MATCH[:-1], "de"), b"", "only en-fr"),
        ((*MATCH[:-1], "French"), b"", "not a language tag"),
        (MATCH, b"caf\xe9\n", "Line 1 of standard input is not UTF-8"),
        (MATCH, "Open".encode("utf-16-le"), "NUL byte"),
        (MATCH, b"a" * 10_001, "Line 1 of standard input: The segment has 10,001"),
        (MATCH, b"a" * (MAX_LINE_BYTES + 1), "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_exits_2_with_one_message(retouche, monkeypatch, tmp_path, arguments, stdin, cause):
    monkeypatch.chdir(tmp_path)
    status, out, err = retouche(*arguments, stdin=stdin)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("option", [("--limit", "0"), ("--min", "0.4"), ("--min", "102")])
def test_options_out_of_range_are_refused(retouche, option):
    with pytest.raises(SystemExit) as refusal:
        retouche(*MATCH, *option)
    assert refusal.value.code == 2

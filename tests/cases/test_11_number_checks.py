"""The check catches what costs a client money, and lets a language write its numbers in its own way."""

from backend.cli.main import main
from tests.cases.commands import CASES, checked


def test_tenfold_and_thousandfold_errors_are_flagged_and_other_spellings_are_not(capsys):
    assert checked(CASES / "num.xlf", capsys) == [(segment, "numbers") for segment in (1, 2, 3, 4)]


def test_each_costly_fault_has_its_finding(tmp_path, capsys):
    units = [
        ("Pay £500.", "Zahlen Sie 500 €.", "units"),
        ("Take 100 µg.", "100 mg einnehmen.", "units"),
        ("If &gt; 30 kg", "Wenn &lt; 30 kg", "units"),
        ("From -25 °C to -15 °C", "Von -25 °C bis 15 °C", "numbers"),
        ("Do not open the door.", "Öffnen Sie die Tür.", "negation"),
        ("Write to help@acme.com.", "Schreiben Sie an hilfe@acme.com.", "addresses"),
        ("Close it (slowly).", "Schließen Sie es (langsam.", "punctuation"),
        ("The tenant pays.", "Der Vermieter zahlt.", "terms"),
    ]
    body = "".join(
        f'<trans-unit id="{at}"><source>{source}</source><target state="final">{target}</target></trans-unit>'
        for at, (source, target, _) in enumerate(units)
    )
    job, terms = tmp_path / "job.xlf", tmp_path / "terms.csv"
    file = f'<file source-language="en" target-language="de"><body>{body}</body></file>'
    job.write_text(f'<xliff version="1.2">{file}</xliff>', "utf-8")
    terms.write_text("en,de\ntenant,Mieter\n", "utf-8")
    assert main(["glossary", "import", str(terms), "--glossary", "lease"]) == 0
    assert checked(job, capsys, "--glossary", "lease") == [*enumerate((code for *_, code in units), 1)]

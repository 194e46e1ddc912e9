"""A named variable is never translated, and the check sees one that is."""

from tests.cases.commands import CASES, checked, pretranslated


def test_pretranslation_keeps_the_sources_variables(tmp_path):
    assert pretranslated(CASES / "variables", tmp_path / "out.xlf") == [
        "Bonjour $customer, votre compte est prêt.",
        "Bonjour @customer, votre compte est prêt.",
        "Bon retour, :customer, votre compte est prêt.",
        "Bonjour { $customer }, votre compte est prêt.",
    ]


def test_a_translated_variable_is_flagged_and_a_moved_one_is_not(capsys):
    assert [segment for segment, _ in checked(CASES / "variables" / "check.xlf", capsys)] == [*range(1, 9)]

"""Numbers, scales, signs, currencies and units, in the ways that each language writes them."""

import pytest

from backend.qa.figures import Figures
from backend.qa.numbers import number_faults, stale_number_faults
from backend.qa.units import unit_faults


def faults(pair, source, target):
    languages = pair.split(">")
    old = Figures(source, languages[0])
    new = Figures(target, languages[1], old)
    return [*number_faults(old, new), *unit_faults(old, new)]


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en>fr", "Add .5 ml.", "Ajoutez 0,5 ml."),
        ("en>fr", "Add 2.500 g, or 1,500 mg.", "Ajoutez 2,5 g, ou 1 500 mg."),
        ("de>en", "Zahlen Sie 2.500 €.", "Pay €2,500."),
        ("en>de", "See Section 2.100 and version 3.10.", "Siehe Abschnitt 2.100 und Version 3.10."),
        ("en>es", "Pay $1,500.", "Pague $1,500."),
        ("en>fr", "In the 19th century", "Au XIXe siècle"),
        ("fr>en", "Au XXIe siècle", "In the 21st century"),
        ("en>fr", "In the 1990s", "Dans les années 90"),
        ("de>en", "In den 80er Jahren", "In the 1980s"),
        ("en>zh", "In the 1990s", "20世纪90年代"),
        ("en>fr", "For 2019-20", "Pour 2019-2020"),
        ("en>fr", "Pay $3 billion.", "Payez 3 milliards de dollars."),
        ("en>fr", "Pay €3 million.", "Payez 3 M€."),
        ("en>fr", "1.5 billion", "1 500 millions"),
        ("en>de", "EUR 3 to 5 billion", "3 bis 5 Mrd. EUR"),
        ("en>de", "2 trillion", "2 Billionen"),
        ("en>de", "A million people", "1.000.000 Menschen"),
        ("en>es", "3 billion", "3 mil millones"),
        ("en>pt", "3 billion", "3 mil milhões"),
        ("en>ru", "With 3 million", "С 3 миллионами"),
        ("en>pl", "EUR 3 million", "3 mln euro"),
        ("en>ja", "150 million yen", "1億5000万円"),
        ("en>ja", "3 million", "3百万"),
        ("en>zh", "3 to 5 million", "300万至500万"),
        ("en>zh", "2 trillion, 5 kg", "2万亿，5千克"),
        ("en>fr", "Pay US$40 or £5.", "Payez 40 dollars ou 5 GBP."),
        ("en>fr-CA", "Pay CAD 40.", "Payez 40 $."),
        ("en>pl", "A fee in the sum of $40", "Opłata w dolarach: 40"),
        ("en>ja", "Pay €500.", "500ユーロを支払う。"),
        ("en>de", "Take 100 mcg in 5 ml.", "100 Mikrogramm in 5 mL einnehmen."),
        ("en>ru", "Take 5 mg/kg.", "Принимайте 5 мг/кг."),
        ("en>fr", "20 square metres, 5 MB, 10 km²", "20 m2, 5 Mo, 10 km2"),
        ("en>fr", "If x > 30 and y >= 5", "Si x dépasse 30 et y ≥ 5"),
        ("en>fr", "File > Save", "Fichier → Enregistrer"),
        ("en>fr", "From -25ºC to -15ºC", "De −25 °C à moins 15 °C"),
        ("en>de", "10-20 mg, COVID-19", "10 bis 20 mg, COVID-19"),
        ("en>ja", "At -5 °C", "マイナス5℃で"),
        ("en>pl", "Remove 2 screws within 30 days.", "Wykręć dwie śruby w ciągu trzydziestu dni."),
        ("en>zh", "Wait 2 days.", "等两天。"),
        ("en>fr", "March 5-6, 2026", "5-6 mars 2026"),
    ],
)
def test_a_quantity_may_be_written_in_the_targets_way(pair, source, target):
    assert faults(pair, source, target) == []


@pytest.mark.parametrize(
    ("pair", "source", "target", "words"),
    [
        ("en>fr", "Add .5 ml now.", "Ajoutez 5 ml.", "has .5, but the target has 5"),
        ("en>de", "Add 25 ml.", "Geben Sie .25 ml zu.", "has 25, but the target has .25"),
        ("en>fr", "Add 1,500 mg.", "Ajoutez 1,500 mg.", "copies 1,500, which is another"),
        ("en>fr", "Add 2.500 g.", "Ajoutez 2 500 g.", "has 2.500, but the target has 2 500"),
        ("en>de", "Add 2.500 g.", "2.500 g zugeben.", "copies 2.500"),
        ("de>en", "2.500 kg", "2.5 kg", "has 2.500"),
        ("en>es", "Add 1,500 mg.", "Añada 1,500 mg.", "copies 1,500"),
        (
            "en>fr",
            "Pay $3 million.",
            "Payez 3 milliards de dollars.",
            "3 million, but the target has 3 milliards",
        ),
        ("en>fr", "Pay 3 million.", "Payez 3 dollars.", "has 3 million"),
        (
            "en>fr",
            "Millions of people",
            "Des milliards de gens",
            "has Millions, but the target has milliards",
        ),
        ("en>de", "Pay 3 billion.", "Zahlen Sie 3 Billionen.", "3 Billionen"),
        ("en>de", "Pay 3 million.", "Zahlen Sie 3 Mrd.", "3 Mrd"),
        ("de>en", "Eine Billion Euro", "One billion euros", "has Billion, but the target has billion"),
        ("en>es", "3 billion", "3 billones", "3 billones"),
        ("en>ja", "3 million", "3万", "3万"),
        ("en>zh", "1.5 billion", "1.5亿", "1.5亿"),
        ("en>zh", "1.5 million", "15万", "15万"),
        ("en>fr", "Pay £500.", "Payez 500 €.", "has £500, but the target has 500 €"),
        ("en>de", "Pay USD 500.", "Zahlen Sie 500 Euro.", "500 Euro"),
        ("en>ja", "Pay £500.", "500ユーロを支払う。", "500ユーロ"),
        ("en>fr", "Pay £\ufffc.", "Payez \ufffc €.", "“£”"),
        ("en>fr", "Pay $40 a month.", "Payez 40 par mois.", "lacks the currency of $40"),
        ("en>fr", "Take 100 µg.", "Prenez 100 mg.", "has 100 µg, but the target has 100 mg"),
        ("en>de", "Take 50 micrograms.", "50 Milligramm einnehmen.", "50 Milligramm"),
        ("en>ru", "Take 100 mcg.", "Принимайте 100 мг.", "100 мг"),
        ("en>fr", "5 mg/kg", "5 mg/g", "5 mg/g"),
        ("en>fr", "5 mg in 10 ml", "10 mg dans 5 ml", "has 5 mg, but the target has 5 ml"),
        ("en>fr", "At 40 °F", "À 40 °C", "40 °C"),
        ("en>fr", "Within 30 days", "Sous 30 mois", "30 mois"),
        ("en>fr", "Cut by 25%.", "Réduisez de 25.", "lacks the unit of 25%"),
        ("en>fr", "20 m²", "20 m³", "20 m³"),
        ("en>fr", "If > 30 ml/min", "Si < 30 ml/min", "has > 30 ml/min, but the target has < 30 ml/min"),
        ("en>ja", "If ≥ 40 kg", "体重≦40 kgの場合", "≦40 kg"),
        ("en>fr", "If a > b", "Si a < b", "has “>”, but the target has “<”"),
        ("en>fr", "From -25 °C to -15 °C", "De -25 °C à 15 °C", "minus sign of -15"),
        ("en>de", "From -20 to 10 °C", "Von 20–10 °C", "minus sign of -20"),
        ("en>de", "Range: -20–-10", "Bereich: -20–10", "minus sign of -10"),
        ("en>de", "From -5 to +5", "Von 5 bis +5", "minus sign of -5"),
        ("en>fr", "At 18 °C", "À -18 °C", "has -18, where"),
        ("en>fr", "5 ± 2 mm", "5 à 2 mm", "sign of ±2"),
        ("en>fr", "By 5 March 2026", "Pour le 5 avril 2026", "5 avril 2026"),
        ("en>fr", "By 2026-03-04", "Pour le 3 avril 2026", "3 avril 2026"),
        ("en>fr", "See Annex II.", "Voir l’annexe III.", "has II, but the target has III"),
        ("en>fr", "In the 19th century", "Au XXe siècle", "19"),
        ("en>fr", "In the 1990s", "Dans les années 80", "80"),
        ("en>pl", "Remove 2 screws.", "Wykręć śruby.", "lacks the source's 2"),
        ("en>xh", "Remove 2 screws.", "Susa izikrufu.", "lacks the source's 2"),
    ],
)
def test_a_changed_quantity_is_named(pair, source, target, words):
    assert words in faults(pair, source, target)[0]


@pytest.mark.parametrize(
    ("source", "target", "old_source", "old_target", "stale"),
    [
        ("Remove the screws.", "Wykręć 2 śruby.", "Remove 2 screws.", "Wykręć 2 śruby.", "2"),
        ("2, 3 and 3", "2, 2 i 3", "2, 2 and 3", "2, 2 i 3", "2"),
        ("Annex 2 over 1", "Załącznik 1 nad 2", "Annex 1 over 2", "Załącznik 1 nad 2", "1, 2"),
        ("Annex 2 over 1", "Załącznik 2 nad 1", "Annex 1 over 2", "Załącznik 1 nad 2", ""),
        ("Take 2 for 3 days.", "2 przez 3 dni.", "Take 2 for 2 days.", "2 przez 2 dni.", ""),
        ("Remove two screws.", "Wykręć 2 śruby.", "Remove 2 screws.", "Wykręć 2 śruby.", ""),
    ],
)
def test_a_number_that_is_left_from_the_match_is_named(source, target, old_source, old_target, stale):
    sides = map(Figures, (source, target, old_source, old_target), ["en", "pl"] * 2)
    assert [*stale_number_faults(*sides)] == [f"The target still has the match's {stale}."] * bool(stale)

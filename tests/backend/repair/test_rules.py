"""Each case is a pair, the match's source and target, the new source, and the target that it should get."""

# ruff: noqa: E501

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.repair.rules import apply_rules, localise
from tm_store.text.languages import Pair
from tm_store.text.segment import Code, Segment
from tm_store.text.term_matching import Term


def segments(matches):
    return [tuple(map(Segment.of, match)) for match in matches]


def patch(pair, old, target, new, *others, **options):
    return apply_rules(Segment.of(new), segments([(old, target), *others]), Pair(*pair.split(">")), **options)


def spaced(text):
    return text.replace("\u00a0", " ").replace("\u202f", " ")


def cases(table):
    return pytest.mark.parametrize(
        "case", [line.split(" | ") for line in table.strip().splitlines()], ids=str
    )


NUMBERS = """
en>fr | Take 2.5 mg. | Prenez 2,5 mg. | Take 1.25 mg. | Prenez 1,25 mg.
en>fr | Take 2.5 mg. | Prenez 2.5 mg. | Take 1.25 mg. | Prenez 1.25 mg.
en>de | Take 5 mg. | Nimm 5 mg. | Take .5 mg. | Nimm 0,5 mg.
en>de | It has 500 IU. | Es hat 500 I.E. | It has 5,000.5 IU. | Es hat 5.000,5 I.E.
en>fr | Pay 1,200 now. | Payez 1200. | Pay 2,400 now. | Payez 2400.
en>fr | Pay 12000 now. | Payez 12 000. | Pay 24000 now. | Payez 24 000.
fr>en | Soit 12 500,00 EUR. | EUR 12,500.00. | Soit 4 750,50 EUR. | EUR 4,750.50.
en>fr | Added in 3.12 | Ajouté dans 3.12 | Added in 3.13 | Ajouté dans 3.13
en>fr | See section 4 now | Voir la section 4 | See section 4.2 now | Voir la section 4.2
en>fr | Use 1.2.10 | Avec 1.2.10 | Use 1.3 | Avec 1.3
en>ar | Wait 12 turns | انتظر ١٢ دورة | Wait 45 turns | انتظر ٤٥ دورة
en>ja | Use 12 bolts | ボルト１２本 | Use 8 bolts | ボルト８本
fa>en | صفحه ۱۲ | Page 12 | صفحه ۴۵ | Page 45
en>hi | Pay ₹1,500,000 | ₹15,00,000 दें | Pay ₹12,500,000 | ₹1,25,00,000 दें
en>fr | Store at 25 °C. | Conserver à 25 °C. | Store at -25 °C. | Conserver à -25 °C.
en>de | From -20 to +8 °C | Von −20 bis +8 °C | From 2 to -4 °C | Von 2 bis -4 °C
en>de | At -20 °C | Bei −20 °C | At -70 °C | Bei −70 °C
en>fr | A loss of $5 | Une perte de 5 $ | A loss of -$7 | Une perte de -7 $
en>de | Take 1-2 g. | Nimm 1 bis 2 g. | Take 2-4.5 g. | Nimm 2 bis 4,5 g.
en>de | In 5 days | In 5 Tagen | In 5-10 days | In 5-10 Tagen
en>fr | Take 5–10 mg. | Prenez 5–10 mg. | Take 7.5 mg. | Prenez 7,5 mg.
en>fr | Articles 5, 6 and 9 | Les articles 5, 6 et 9 | Articles 4, 5, 6 and 9 | Les articles 4, 5, 6 et 9
en>fr | Schedule 1 over Schedule 2 | L’annexe 1 sur l’annexe 2 | Schedule 2 over Schedule 1 | L’annexe 2 sur l’annexe 1
en>fr | For 2 days, take 2 pills | 2 pilules pendant 2 jours | For 7 days, take 2 pills | 2 pilules pendant 7 jours
en>ja | Take 1 mg once a day | 1日1回1 mg | Take 2 mg once a day | 1日1回2 mg
en>fr | Size 4 by 4 | Taille 4 sur 4 | Size 5 by 6 | Taille 5 sur 6
fr>en | Le 1er essai | The 1st test | Le 22e essai | The 22nd test
en>fr | The 1st test | Le 1er essai | The 3rd test | Le 3e essai
en>de | The 2nd test | Der 2. Test | The 3rd test | Der 3. Test
en>fr | See Article 1 | Voir l’article 1er | See Article 2 | Voir l’article 2
en>fr | See Article 1 | Voir l’article premier | See Article 2 | Voir l’article 2
en>de | On the second try | Beim zweiten Versuch | On the third try | Beim dritten Versuch
en>fr | Wait five minutes | Attendez cinq minutes | Wait ten minutes | Attendez dix minutes
en>ja | Wait five minutes | 5分間待つ | Wait ten minutes | 10分間待つ
en>fr | Use 2 bolts | Mettez deux boulons | Use 16 bolts | Mettez 16 boulons
en>fr | In thirty (30) days | Dans trente (30) jours | In forty-five (45) days | Dans quarante-cinq (45) jours
en>de | In thirty (30) days | In dreißig (30) Tagen | In one hundred and twenty (120) days | In einhundertzwanzig (120) Tagen
en>ru | In thirty (30) days | В течение 30 (тридцати) дней | In forty-five (45) days | В течение 45 (сорока пяти) дней
en>es | In 30 days | En treinta (30) días | In 45 days | En cuarenta y cinco (45) días
en>zh | In thirty (30) days | 三十（30）天内 | In sixty (60) days | 六十（60）天内
en>ru | It takes 2 days | Нужно 2 дня | It takes 5 days | Нужно 5 дней
en>fr | Wait 1 day | Attendez 1 jour | Wait 3 days | Attendez 3 jours
en>fr | Pay €3 million | Payez 3 millions d’euros | Pay £1.5 billion | Payez 1,5 milliard de livres
en>ja | Pay $1.5 million | 150万ドルを払う | Pay $300 million | 3億ドルを払う
en>zh | Pay €500,000 | 支付50万欧元 | Pay £750,000 | 支付75万英镑
en>ja | Pay €500,000 | 500,000ユーロ | Pay £500,000 | 500,000ポンド
en>es | Pay €40 | Pague 40 euros | Pay $1 | Pague 1 dólar
fr>en | Payez 40 € | Pay €40 | Payez 50 CHF | Pay CHF 50
en>de | Pay EUR 40 | Zahle 40 € | Pay GBP 40 | Zahle 40 £
en>fr | A fee of 5% | Des frais de 5 % | A fee of €40 | Des frais de 40 €
en>de | Has 100 mg | Hat 100 mg | Has 100 µg | Hat 100 µg
en>ru | Has 100 mg/kg | Есть 100 мг/кг | Has 100 mcg/kg | Есть 100 мкг/кг
en>fr | Has 5 milligrams | A 5 milligrammes | Has 5 micrograms | A 5 microgrammes
fr>en | A 50 mg | Has 50 mg | A 50 microgrammes | Has 50 micrograms
en>fr | Needs 512 MB | Exige 512 Mo | Needs 2 GB | Exige 2 Go
en>de | Add 5 mmol | Gib 5 mmol | Add 5 µmol | Gib 5 µmol
en>pl | Grade < 2 | Stopień < 2 | Grade ≥ 1 | Stopień ≥ 1
en>de | If it is 30 ml | Wenn es 30 ml ist | If it is > 30 ml | Wenn es > 30 ml ist
"""
DATES = """
en>fr | By 03/04/2025. | Le 04/03/2025. | By 05/11/2026. | Le 11/05/2026.
en>fr | By 03/04/2025. | Le 03/04/2025. | By 05/11/2026. | Le 05/11/2026.
en>de | By 03/03/2025. | Am 03.03.2025. | By 05/11/2026. | Am 11.05.2026.
en-GB>de | By 03/03/2025. | Am 3.3.2025. | By 05/11/2026. | Am 5.11.2026.
fr>en | Le 03/04/2025. | By 03/04/2025. | Le 25/12/2026. | By 25/12/2026.
en>fr | By 03/04/25. | Le 3 avril 2025. | By 01/08/26. | Le 1er août 2026.
en>de | On 2025-01-31 | Am 31.01.2025 | On 2026-02-03 | Am 03.02.2026
fr>en | Le 1er janvier 2025 | On January 1st, 2025 | Le 23 mars 2026 | On March 23rd, 2026
en>ru | On 1 January 2025 | 1 января 2025 г. | On 15 May 2026 | 15 мая 2026 г.
en>pl | In March 2025 | W marcu 2025 r. | In February 2026 | W lutym 2026 r.
en>ru | Opens in March | Откроется в марте | Opens in April | Откроется в апреле
en>fr | The end of March | La fin de mars | The end of April | La fin d’avril
en>es | On May 5, 2025 | El 5 de mayo de 2025 | On June 30, 2027 | El 30 de junio de 2027
en>fr | On 5 Jan. 2025 | Le 5 janv. 2025 | On 6 Dec. 2025 | Le 6 déc. 2025
en>ja | On 1 January 2025 | 2025年1月1日に | On 15 March 2026 | 2026年3月15日に
zh>en | 于2025年1月1日 | On 1 January 2025 | 于2026年3月15日 | On 15 March 2026
en>fr | On 5 March | Le 5 mars | On 6 April 2026 | Le 6 avril 2026
en>de | On Monday, 3 March | Am Montag, 3. März | On Friday, 4 April | Am Freitag, 4. April
en>ja | On Monday, 3 March | 3月3日（月）に | On Friday, 4 April | 4月4日（金）に
en>ru | Come on Monday | Приходите в понедельник | Come on Friday | Приходите в пятницу
en>fr | At 2:30 p.m. | À 14 h 30 | At 9:15 a.m. | À 9 h 15
en>fr | At 5 pm | À 17 h | At 6:30 pm | À 18 h 30
de>en | Um 9 Uhr | At 9 am | Um 14.30 Uhr | At 2:30 pm
en>ja | At 3 pm | 午後3時に | At 10:30 am | 午前10時30分に
"""
OTHERS = """
fr>en | Ne prenez pas Cardiovex ici | Do not take Cardiovex here | Ne prenez pas Tensoril ici | Do not take Tensoril here
en>ja | With Acme Ltd and Halvorsen Marine AS. | Acme LtdとHalvorsen Marine ASとの間 | With Acme Ltd and Blue River Inc. | Acme LtdとBlue River Incとの間
en>de | Call Mr Smith now | Herrn Smith anrufen | Call Mr Miller now | Herrn Miller anrufen
en>fr | The book of Bob here | Le livre de Bob | The book of Alice here | Le livre d’Alice
en>de | Fit the XR-200 pump | Die XR-200-Pumpe einbauen | Fit the ZT-350B pump | Die ZT-350B-Pumpe einbauen
en>fr | Edit setup.cfg first | Modifiez setup.cfg | Edit /etc/hosts first | Modifiez /etc/hosts
en>fr | See https://a.org/x. | Voir https://a.org/x. | See https://b.org/y1. | Voir https://b.org/y1.
en>fr | See Annex II here | Voir l’annexe II | See Annex IV here | Voir l’annexe IV
en>fr | Paragraphs (1)(e) and (f) | Les alinéas (1)e) et f) | Paragraphs (1)(c) and (d) | Les alinéas (1)c) et d)
en>de | Under Article 5a | Nach Artikel 5a | Under Article 6b | Nach Artikel 6b
en>fr | Price in € | Prix en € | Price in £ | Prix en £
en>de | Dose (mg) | Dosis (mg) | Dose (µg) | Dosis (µg)
en>fr | The courts of Paris decide | Les tribunaux de Paris | The courts of London decide | Les tribunaux de Londres
en>fr | Hello {name}, %d new | %d nouveaux, {name} | Hello {user}, %s new | %s nouveaux, {user}
en>fr | Click <b>here</b> now | Cliquez <b>ici</b> | Click <i>here</i> now | Cliquez <i>ici</i>
en>fr | Click <b>here</b> now | Cliquez <b>ici</b> | Click here now | Cliquez ici
en>fr | Click here | Cliquez ici | <b>Click here</b> | <b>Cliquez ici</b>
en>fr | Take 2.5 mg now | Prenez 2,5 mg | Take <b>1.5 mg</b> now | Prenez <b>1,5 mg</b>
en>fr | Scope ........ 4 | Portée ........ 4 | Scope ..... 12 | Portée ..... 12
en>fr | File name | Nom du fichier | File name: | Nom du fichier :
en>fr | File name: | Nom du fichier : | File name... | Nom du fichier...
en>ja | Close the file | ファイルを閉じる | Close the file. | ファイルを閉じる。
en>es | Delete the file | Borrar el archivo | Delete the file? | ¿Borrar el archivo?
en>de | Open the valve | Ventil öffnen | OPEN THE VALVE | VENTIL ÖFFNEN
en>fr | OPEN THE USB PORT | OUVREZ LE PORT USB | Open the USB port | Ouvrez le port USB
en>fr | Open the file | Ouvrir le fichier | open the file | ouvrir le fichier
en>fr | Save Current Page | Enregistrer la page | Save current page | Enregistrer la page
en>fr | Don't go | Restez | Don’t go | Restez
en>fr | Open tab 3 | Ouvrir l’onglet 3 | _Open tab 4 | _Ouvrir l’onglet 4
"""
KEYS = """
en>fr | Open | Ouvrir | _Open | _Ouvrir
en>ru | Open | Открыть | &Open | &Открыть
en>ja | Open... | 開く... | _Open... | 開く(_O)...
en>zh | _Open | 打开(_O) | Open | 打开
"""


def assert_settled(case, stop):
    *arguments, expected = case
    patched = patch(*arguments)
    assert spaced(patched.target.text) == expected
    assert (patched.source.text, patched.warnings, patched.stop) == (arguments[-1], [], stop)


@cases(NUMBERS + DATES.lstrip())
def test_values_are_written_as_the_target_writes_them(case):
    assert_settled(case, "numbers")


@cases(OTHERS)
def test_what_the_match_copied_is_copied_and_its_form_follows_the_source(case):
    assert_settled(case, "rules")


@cases(KEYS)
def test_an_access_key_is_carried_over(case):
    assert_settled(case, "access_key")


@cases("""
en>fr | Click Options to start | Cliquez sur Options | Click Settings to start
en>fr | Ask the Commission first | Demandez à la Commission | Ask the Council first
en>fr | The solution is ready | La solution est prête | The tablet is ready
en>de | Format the page | Format der Seite | Size the page
en>fr | Page Setup | Mise en Page | Print Setup
de>en | Den Server neu starten | Restart Server | Den Drucker neu starten
en>fr | For 7 days take 2 pills | 2 pilules pendant 7 jours | Take 2 pills for 7 days
""")
def test_words_and_moved_numbers_are_left_alone(case):
    assert patch(*case)[:3] == (Segment.of(case[1]), Segment.of(case[2]), [])


@cases("""
en>fr | Walk 5 miles | Marchez 8 km | Walk 6 miles | Marchez 8 km
en>ja | Weight ≥ 40 kg | 体重40 kg以上 | Weight ≤ 40 kg | 体重40 kg以上
en>fr | Wait 15 days | Attendez une quinzaine | Wait 20 days | Attendez une quinzaine
en>cs | In thirty (30) days | Do třiceti (30) dnů | In forty-five (45) days | Do třiceti (45) dnů
en>de | Take it once a day | Einmal täglich | Take it twice a day | Einmal täglich
en>fr | Pay $5 now | Payez 5 balles | Pay €5 now | Payez 5 balles
en>tr | Due on 5 March | Ay başında | Due on 9 June | Ay başında
""")
def test_what_nothing_can_supply_is_flagged(case):
    patched = patch(*case[:4])
    assert (patched.target.text, [warning.code for warning in patched.warnings]) == (
        case[4],
        ["not_repaired"],
    )
    assert patched.source.text != case[3]


@cases("""
en>fr | Every 4 hours | Toutes les 4 heures | Every 4 days | Toutes les 4 jours
en>fr | The courts of Paris decide | Les tribunaux de Paris | The courts of Geneva decide | Les tribunaux de Geneva
en>fr | Use 2 bolts for each 2 nuts | 2 vis pour ces 2 écrous | Use 3 bolts for each 2 nuts | 3 vis pour ces 2 écrous
""")
def test_a_doubtful_change_is_made_with_a_warning_or_left_to_the_model(case):
    patched = patch(*case[:4])
    assert (patched.target.text, [warning.code for warning in patched.warnings]) == (case[4], ["unsure_rule"])
    assert patch(*case[:4], for_model=True)[:3] == (Segment.of(case[1]), Segment.of(case[2]), [])


def test_a_noun_that_may_need_another_ending_is_flagged():
    patched = patch("en>pl", "Take 2 tablets", "Weź 2 tabletki", "Take 5 tablets")
    assert (patched.target.text, [w.code for w in patched.warnings]) == ("Weź 5 tabletki", ["unsure_rule"])


def test_values_are_settled_where_words_have_changed_too():
    patched = patch(
        "en>de", "Open valve 4 by 2.5 mm", "Ventil 4 um 2,5 mm öffnen", "Close valve 7 by 1.5 cm."
    )
    assert (patched.source.text, patched.target.text) == (
        "Open valve 7 by 1.5 cm.",
        "Ventil 7 um 1,5 cm öffnen.",
    )


@pytest.mark.parametrize("length", [15, 100, 1500])
def test_a_long_row_keeps_its_order(length):
    old, new = ([f"{(at * step) % 7}.{at % 3}" for at in range(length)] for step in (2, 3))
    patched = patch("en>fr", " ".join(old), " ".join(old).replace(".", ","), " ".join(new))
    assert (patched.target.text, patched.warnings) == (" ".join(new).replace(".", ","), [])


def test_other_matches_show_what_the_first_does_not():
    dates = patch(
        "en>fr", "By 03/03/2025", "Le 03/03/2025", "By 05/11/2026", ("On 25/12/2024", "Le 25/12/2024")
    )
    numbers = patch("en>fr", "Take 5 mg", "Prenez 5 mg", "Take 1.5 mg", ("Add 2.5 ml", "Ajoutez 2.5 ml"))
    assert (dates.target.text, numbers.target.text) == ("Le 05/11/2026", "Prenez 1.5 mg")


def test_the_memory_tells_a_name_from_a_word():
    case = "en>de", "Now click Layout here", "Auf Layout klicken", "Now click Size here"
    assert patch(*case, copied={"Size": False}.get).target.text == "Auf Layout klicken"
    case = "en>de", "Made by Bayer today", "Von Bayer", "Made by Pfizer today"
    assert patch(*case, copied=lambda _: True).target.text == "Von Pfizer"


def test_edge_spaces_follow_the_source():
    assert patch("en>fr", "Cancel", "Annuler", " Cancel ")[:2] == (
        Segment.of(" Cancel "),
        Segment.of(" Annuler "),
    )


def test_a_term_takes_the_place_of_a_term():
    terms = [Term("valve", source="vanne"), Term("inlet pump", source="pompe"), Term("tap", True, "pompe")]
    patched = patch("fr>en", "Ouvrez une vanne", "Open a valve", "Ouvrez une pompe", terms=terms)
    assert patched[:3] == (Segment.of("Ouvrez une pompe"), Segment.of("Open an inlet pump"), [])


def test_inline_codes_come_out_as_the_sources():
    bold, end, line = Code("1", "open", "<b>"), Code("1", "close", "</b>"), Code("2", "standalone", "<br/>")
    source = Segment((bold, "Take 4 pills now", end))
    match = Segment(("Take 2 pills", line, "now")), Segment(("Prenez 2 pilules", line, "ici"))
    patched = apply_rules(source, [match], Pair("en", "fr"))
    assert patched[:2] == (source, Segment((bold, "Prenez 4 pilules ici", end)))


@pytest.mark.parametrize(
    ("pair", "text", "matches", "expected"),
    [
        ("en>fr", "$1,250.50 or 5%", [], "1 250,50 $ or 5 %"),
        ("en>de", "-2.5 µg on March 5, 2026", [], "-2,5 µg on 5. März 2026"),
        ("en>ja", "15 March 2026", [], "2026年3月15日"),
        ("en>de", "05/11/2026, 2:30 pm", [], "11.05.2026, 14:30"),
        ("fr>en", "5 mars 2026", [("le 1er mai 2020", "on 1 May 2020")], "5 March 2026"),
        ("en>de", "EUR 7.5", [("EUR 5", "EUR 5")], "EUR 7,5"),
        ("en>fr", "section 4.2, 2026-03-05", [], "section 4.2, 2026-03-05"),
    ],
)
def test_new_values_are_localised(pair, text, matches, expected):
    assert spaced(localise(text, segments(matches), Pair(*pair.split(">")))) == expected


BITS = [
    *"125 ,.:-/()€%_<年月時\n",
    "10",
    "2025",
    "May",
    "mai",
    "two",
    "un",
    "mg",
    "million",
    "pm",
    "er",
    "Acme",
    "<b>",
    "</b>",
    "%s",
]
TEXTS = st.lists(st.sampled_from(BITS), max_size=12).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS, TEXTS, TEXTS, st.sampled_from(["en>fr", "fr>en", "en>ja"]))
def test_where_the_target_is_its_source_no_mark_of_the_rules_is_left(head, old, new, tail, pair):
    patched = patch(pair, head + old + tail, head + old + tail, head + new + tail)
    assert all(character < "\ue000" for character in patched.source.text + patched.target.text)


def test_every_revision_of_a_value_or_a_name_is_right_or_flagged(shared):
    kinds = (
        "date",
        "currency",
        "number",
        "dose",
        "sign",
        "unit",
        "amount",
        "name",
        "brand",
        "cross-ref",
        "jurisd",
        "storage",
    )
    with (shared / "cases" / "revisions.tsv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    for pair, old, target, new, reference, change in rows:
        patched = patch(pair.replace("-", ">"), old, target, new)
        if not any(kind in change for kind in kinds):
            assert patched.target.text == target
        elif change == "real: storage":
            assert "(entre -25°C et -15°C)" in patched.target.text
        elif spaced(patched.target.text) != spaced(reference):
            assert patched.warnings and change in ("jurisdiction", "number word", "real: dose and frequency")

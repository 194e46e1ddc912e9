"""A job as an agency sends it, from last year's translation to the delivery, in a pair with no model."""

import random
from zipfile import ZipFile

from playwright.sync_api import expect

from tests import leases
from tests.backend.projects.jobs import unzipped
from tests.leases import sentence
from tests.processes import open_store
from tests.tm_store.formats.office import test_pptx, word
from tests.tm_store.workbooks import workbook
from tests.ui.conftest import watched_page
from tests.ui.editor_page import EditorPage
from tests.ui.workbench import Workbench
from tm_store.db.keys import Keys

OLD = random.Random(1).sample(leases.UNITS, 100)
NEW, OTHER, THIRD = leases.HELD_OUT[3], leases.HELD_OUT[9], leases.HELD_OUT[15]
LONGER = tuple(
    side.replace("30", "45")
    for side in sentence("The guarantor", "shall pay", "the water bill", "within 30 days.")
)
JOINED = "Read it. Sign it.", "Léalo y fírmelo."
CORRECTED = "Léalo y firme."


def docx(path, *paragraphs):
    return word.save_document(path, "".join(map(word.paragraph, paragraphs)))


def signed_in(page, url, key):
    page.request.post(f"{url}/sign-in", form={"key": key})
    return EditorPage(page, url)


def align(editor, folder):
    editor.button("Align an old translation").click()
    sources, targets = map(list, zip(*OLD, strict=True))
    editor.dialog.get_by_label("Source file").set_input_files(docx(folder / "en.docx", *sources))
    editor.dialog.get_by_label("Translated file").set_input_files(docx(folder / "es.docx", *targets, "Fin."))
    for label, value in (("Source language", "en"), ("Target language", "es"), ("Memory", "leases")):
        editor.dialog.get_by_label(label).fill(value)
    editor.button("Align").click()
    expect(editor.dialog.get_by_label("Pairs")).to_be_focused()
    editor.press("Delete", "Ctrl+Enter")
    expect(editor.toast).to_contain_text("to “leases”")


def open_job(editor, folder):
    (folder / "rents.xlsx").write_bytes(workbook([[THIRD[0], 30, "=B1*2"]]))
    files = [
        docx(folder / "lease.docx", OLD[5][0], NEW[0], JOINED[0], LONGER[0].replace("45", "40")),
        test_pptx.save(folder / "slides.pptx", test_pptx.shape(NEW[0]) + test_pptx.shape(OTHER[0])),
        folder / "rents.xlsx",
    ]
    editor.press("Alt+n")
    editor.dialog.get_by_label("File").set_input_files(files)
    editor.dialog.get_by_label("leases").check()
    editor.button("Open").click()
    expect(editor.page.locator("tr.project")).to_contain_text("3 files · 9 segments")


def test_a_whole_job(browser, started, tmp_path):
    with open_store(started.home) as store:
        keys = [Keys(store.database).create(name, {("memory", "leases"): "write"}) for name in ("ana", "bo")]

    with watched_page(browser) as page:
        editor, bench = signed_in(page, started.url, keys[0]), Workbench(page, started.url)
        align(editor, tmp_path)
        open_job(editor, tmp_path)

        page.get_by_role("link", name="Analyse lease and 2 more").click()
        expect(bench.row("Repetitions").get_by_role("cell").nth(1)).to_have_text("1")
        expect(bench.row("Total").get_by_role("cell").nth(1)).to_have_text("9")
        bench.press("Pre-translate")
        bench.says("Filled 6 segments")

        page.goto(started.url)
        page.get_by_role("link", name="lease.docx").click()
        expect(editor.target).to_be_focused()
        editor.go_to(3)
        editor.press("Alt+Shift+J")
        expect(editor.source).to_have_text(JOINED[0])
        editor.translate(JOINED[1])
        editor.go_to(2)
        expect(editor.target).to_have_text(NEW[1])
        editor.press("Ctrl+Enter")
        expect(page.locator(".saved")).to_have_text("Saved")

        editor.press("Alt+Shift+N")
        second = docx(tmp_path / "v2.docx", OLD[5][0], NEW[0], JOINED[0], LONGER[0])
        editor.dialog.get_by_label("File").set_input_files(second)
        expect(editor.dialog).to_contain_text("3 unchanged, 1 changed, 0 new, 0 removed")
        editor.press("Ctrl+Enter")
        # The dialog closes before the document has been opened anew.
        expect(page.get_by_role("gridcell", name=LONGER[0])).to_be_visible()
        expect(editor.target).to_be_focused()
        editor.go_to(4)
        expect(editor.target).to_have_text(LONGER[1])

    with watched_page(browser) as page:
        editor = signed_in(page, started.url, keys[1])
        page.get_by_role("link", name="lease.docx").click()
        expect(editor.target).to_be_focused()
        editor.go_to(3)
        editor.retype(CORRECTED)
        editor.press("Alt+Shift+Enter")
        editor.expect_open(4)
        editor.go_to(3)
        expect(editor.desk).to_contain_text("Approvedby bo")
        expect(editor.desk).to_contain_text("Changed since ana left it")

        editor.to_library()
        with page.expect_download() as download:
            editor.button("Export lease and 2 more").click()
        with ZipFile(download.value.path()) as delivery:
            files = {name: b"".join(unzipped(delivery.read(name)).values()) for name in delivery.namelist()}

    wanted = {
        "lease.docx": [OLD[5][1], NEW[1], CORRECTED, LONGER[1]],
        "slides.pptx": [NEW[1], OTHER[1]],
        "rents.xlsx": [THIRD[1], "B1*2"],
    }
    assert {name: [t for t in wanted[name] if t.encode() in files[name]] for name in files} == wanted
    with open_store(started.home) as store:
        units = {(unit.source.text, unit.target.text) for unit in store.units("leases")}
    assert units - {*OLD} == {NEW, (JOINED[0], CORRECTED)}
    assert len(units) >= 0.95 * len(OLD)

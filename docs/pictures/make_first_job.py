"""Follow docs/translators/first-job.md in the real product, and take its pictures.

Run it from the repository's root, with the test extra and Chromium installed:

    python -m docs.pictures.make_first_job

It prints each suggestion and the exported file, which the page quotes.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator, Page, expect

from tests.processes import RETOUCHE, running, wait_for_model
from tests.ui.chromium import chromium
from tests.ui.editor_page import EditorPage
from tests.ui.workbench import Workbench

HERE = Path(__file__).parent
MEMORY = HERE.parents[1] / "backend/demo/memory.tmx"
DOCUMENT = HERE.parents[1] / "examples/first-job/manual.txt"
WINDOW = {"width": 1180, "height": 720}


def save_picture(part: Page | Locator, name: str) -> None:
    image = Image.open(io.BytesIO(part.screenshot(style=".toasts { display: none }"))).convert("RGB")
    small = image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(HERE / f"first-job-{name}.png", optimize=True)


def import_memory(pages: Workbench) -> None:
    pages.visit("Memories")
    pages.press("New memory")
    pages.fill(Name="pumps")
    pages.attach(MEMORY.name, MEMORY.read_bytes())
    pages.press("Create")
    pages.shows_figures(Added=40)
    pages.settle()
    save_picture(pages.page, "memory")


def open_document(editor: EditorPage) -> None:
    editor.press("Alt+n")
    editor.dialog.get_by_label("File").set_input_files(DOCUMENT)
    editor.dialog.get_by_role("checkbox", name="pumps", exact=True).check()
    for side, language in (("Source", "en"), ("Target", "fr")):
        editor.dialog.get_by_label(f"{side} language").fill(language)
    save_picture(editor.dialog, "document")
    editor.button("Open").click()
    expect(editor.page.locator(".toolbar h1")).to_have_text(DOCUMENT.name)


def translate(editor: EditorPage) -> None:
    for number, _ in enumerate(DOCUMENT.read_text("utf-8").splitlines(), 1):
        editor.expect_open(number)
        editor.settle()
        print(number, editor.repair.inner_text().replace("\n", " "))
        if number == 3:
            save_picture(editor.page, "repair")
        editor.press("Ctrl+Enter")
    expect(editor.page.locator(".saved")).to_have_text("Saved")


def deliver(editor: EditorPage) -> None:
    editor.press("Alt+q")
    expect(editor.page.get_by_text("No problems found")).to_be_visible()
    name, file = editor.export()
    print(name, file.read_text("utf-8"), sep="\n")
    save_picture(editor.page, "check")


def quote(pages: Workbench) -> None:
    pages.page.get_by_text("Analyse", exact=True).click()
    expect(pages.row("Total")).to_be_visible()
    pages.says("Against pumps.")
    pages.settle()
    expect(pages.page.get_by_test_id("stSkeleton")).to_have_count(0)
    save_picture(pages.page, "analysis")


def main() -> None:
    start = (*RETOUCHE, "start", "--demo", "--port", "0", "--no-browser")
    with (
        tempfile.TemporaryDirectory() as home,
        running(*start, home=Path(home)) as product,
        chromium() as browser,
    ):
        wait_for_model(product.url)
        page = browser.new_page(viewport=WINDOW, reduced_motion="reduce")
        editor, pages = EditorPage(page, product.url), Workbench(page, product.url)

        def back_to_editor() -> None:
            page.get_by_test_id("stTopNavLink").filter(has_text="Editor").click()
            expect(editor.desk).to_be_visible()

        import_memory(pages)
        back_to_editor()
        open_document(editor)
        quote(pages)
        back_to_editor()
        translate(editor)
        deliver(editor)


if __name__ == "__main__":
    main()

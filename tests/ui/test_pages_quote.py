"""The analysis page: the quote that it saves, and the files that it is given."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import watched_page
from tests.ui.workbench import Workbench


@pytest.fixture(scope="module")
def bench(browser, product):
    with watched_page(browser) as page:
        yield Workbench(page, product.url)


def analyse(bench, text, *memories):
    pasted = {"name": "Job", "from": "en", "to": "fr", "memories": memories, "text": text}
    number = bench.api("POST", "/documents/pasted", json=pasted)["id"]
    bench.page.goto(f"{bench.url}/analysis?document={number}")
    expect(bench.row("Total")).to_be_visible()


def test_the_csv_is_the_table_on_screen(bench):
    def saves(total):
        file = bench.download(bench.page.get_by_role("button", name="CSV"))
        saved = [
            [float(cell or 0) for cell in row[1:]] for row in [*csv.reader(io.StringIO(file.decode()))][1:]
        ]
        expect(bench.row("Total").get_by_role("cell").last).to_have_text(total)
        rows = (row.get_by_role("cell").all_inner_texts() for row in bench.main.get_by_role("row").all()[1:])
        assert saved == [[float(cell.strip("%") or 0) for cell in row[1:]] for row in rows]

    bench.confirm("quoted", "Close the valve.", "Fermez la vanne.")
    analyse(bench, "Close the valve.\nWear gloves!", "quoted")
    bench.page.get_by_role("button", name="Weights").click()
    bench.page.get_by_role("spinbutton", name="New").fill("33.3")
    saves("1.57")
    bench.confirm("quoted", "Wear gloves!", "Portez des gants !")
    saves("1.57")


def test_a_memory_of_another_pair_is_refused_and_a_deleted_one_is_left_out(bench):
    bench.confirm("Deutsch", "Stop.", "Halt.", to="de")
    bench.confirm("Short-lived", "Stop.", "Halte.")
    analyse(bench, "Stop.", "demo", "Short-lived")
    bench.api("DELETE", "/memories", params={"name": "Short-lived"})
    bench.visit("Analysis")
    bench.says("The memory Short-lived has been deleted, and is left out.")
    bench.says("Against demo.")

    bench.press("Upload a document")
    bench.attach("a.txt", b"Stop.")
    bench.choose("Memories", "Deutsch")
    bench.dialog.get_by_text("Upload a document").click()
    bench.press("Analyse")
    expect(bench.alert).to_contain_text("Give the source and the target language.")
    bench.fill(Source_language="en", Target_language="fr")
    bench.press("Analyse")
    expect(bench.alert).to_contain_text("no en-fr in Deutsch, only en-de")


def test_a_task_that_ends_leaves_the_file_input_in_place(bench):
    analyse(bench, "\n".join(f"Nobody has seen crate {n} since {'then ' * n}." for n in range(30)), "demo")
    bench.main.get_by_text("Machine-translate the rest").click()
    bench.press("Pre-translate")
    expect(bench.main.get_by_text("Pre-translating").or_(bench.main.get_by_text("Filled 30"))).to_be_visible()
    bench.press("Upload a document")
    chooser = bench.page.locator("input[type=file]").element_handle()
    bench.says(re.compile("Pre-translating… 100%|Filled 30"))
    assert chooser.evaluate("input => input.isConnected")
    bench.attach("next.txt", b"Stop.")
    expect(bench.dialog).to_contain_text("next.txt")
    bench.page.keyboard.press("Escape")
    bench.says("Filled 30 segments")
    expect(bench.dialog).to_have_count(0)

"""A key that may only read is offered nothing that it cannot do."""

from playwright.sync_api import expect

from tests.processes import RETOUCHE, open_store, running
from tests.ui.workbench import Workbench
from tm_store.db.keys import Keys


def test_a_reader_is_offered_only_what_it_can_use(page, tmp_path):
    def offered():
        bench.settle()
        return {name.strip() for name in bench.main.locator("button:visible").all_inner_texts()}

    with running(*RETOUCHE, "start", "--port", "0", "--no-browser", home=tmp_path) as started:
        bench, pair = Workbench(page, started.url), {"from": "en", "to": "eo"}
        bench.confirm("acme", "Open the red valve.", "Malfermu la valvon.", to="eo")
        bench.api("POST", "/terms", json={"glossary": "acme", "source": "valve", "target": "valvo", **pair})
        bench.api(
            "POST", "/documents/pasted", json={"name": "Job", "memories": ["acme"], "text": "Go.", **pair}
        )
        with open_store(tmp_path) as store:
            key = Keys(store.database).create(
                "reader", {("memory", "acme"): "read", ("glossary", "acme"): "read"}
            )
        page.request.post(f"{started.url}/sign-in", form={"key": key})
        changing = (
            "New",
            "Edit",
            "Add",
            "Delete",
            "Import",
            "Create",
            "Upload",
            "Pre-translate",
            "Set aside",
            "Share",
        )
        for name, shown in (
            ("Memories", "Malfermu"),
            ("Glossaries", "valvo"),
            ("Analysis", "Against acme."),
            ("Models", "en → eo"),
        ):
            bench.visit(name)
            bench.says(shown)
            assert [label for label in offered() if label.startswith(changing)] == []
        page.goto(f"{started.url}/memories?new=1")
        expect(bench.row("Malfermu")).to_be_visible()

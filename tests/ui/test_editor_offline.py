"""The editor when its backend is killed under it."""

from playwright.sync_api import expect

from tests.processes import RETOUCHE, free_port, running
from tests.ui.editor_page import Backend, EditorPage
from tests.ui.test_app import STREAMLIT

NOTE_A_BOX = """void new MutationObserver((changes) => {
  const added = changes.flatMap(({ addedNodes }) => [...addedNodes]);
  window.boxed ||= added.some((node) => node.dataset?.testid === "stDialog");
}).observe(document.body, { childList: true })"""


def test_from_an_empty_home_through_a_killed_backend(page, home, tmp_path):
    serve = (*RETOUCHE, "serve", "--port", str(free_port()))
    with (
        running(*serve, home=home) as backend,
        running(*STREAMLIT, home=tmp_path, cwd=tmp_path, RETOUCHE_BACKEND_URL=backend.url) as process,
    ):
        editor = EditorPage(page, process.url)
        editor.backend = Backend(process.url, "demo")
        expect(page.get_by_text("Nothing to translate yet")).to_be_visible()
        editor.button("Open the demo").click()
        editor.settle()
        editor.translate("Ouvrez le robinet.")
        editor.saved()

        editor.go_to(12)
        expect(editor.difference).to_contain_text("No match")
        backend.kill()
        expect(editor.banners).to_contain_text("offline")
        editor.retype("Tenez les enfants à l’écart.")
        editor.press("Alt+ArrowUp")
        editor.translate("Débranchez tout.")
        expect(editor.row(11)).to_have_attribute("data-status", "waiting")
        expect(page.locator(".saved")).to_have_text("2 segments not saved yet")

        with running(*serve, home=home):
            expect(editor.banners).not_to_contain_text("offline")
            assert [(row["state"], row["target"]) for row in editor.saved() if row["target"]] == [
                ("confirmed", "Ouvrez le robinet."),
                ("confirmed", "Débranchez tout."),
                ("draft", "Tenez les enfants à l’écart."),
            ]
            assert editor.backend.stored("Open the valve.") == ["Ouvrez le robinet."]

        # With its own server gone too, Streamlit puts up a box that must not take a single key.
        page.evaluate(NOTE_A_BOX)
        editor.retype("[]")
        editor.press("ArrowLeft")
        process.kill()
        typed = ""
        while not page.evaluate("window.boxed"):
            assert len(typed) < 600, "Streamlit has no such box any more, so connection-box.js can go"
            editor.type("a", delay=100)
            typed += "a"
        editor.type(" b")
        expect(editor.target).to_have_text(f"[{typed} b]")

"""The editor as a translator sees and works it."""

import re
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.processes import http
from tests.ui.chromium import PATIENCE_MS

# Notes each state that the live repair is ever drawn in, however briefly.
_WATCH = """live => {
  window.watcher?.disconnect();
  window.seen = [];
  const texts = (tag) => [...live.querySelectorAll(tag)].map((node) => node.textContent);
  const state = () => ({ deleted: texts("del"), inserted: texts("ins"), slots: texts(".slot").length });
  window.watcher = new MutationObserver(() => seen.push(state()));
  watcher.observe(live, { childList: true });
}"""

FINISHED = re.compile("exact|repaired|copied|scratch|none")


def bold(before, inside, after, code="1"):
    return [
        before,
        {"code": code, "kind": "open", "native": "<b>"},
        inside,
        {"code": code, "kind": "close", "native": "</b>"},
        after,
    ]


class Backend:
    """The REST routes, to lay a job out and to see what was really stored."""

    def __init__(self, url, memory):
        self.url, self.memory = url, memory

    def call(self, method, path, body=None, data=None, **query):
        answer = http.request(method, f"{self.url}/api/v1/{path}", json=body, data=data, params=query)
        assert answer.ok, answer.text
        return answer.json()

    def remember(self, source, target, to="fr", **more):
        unit = {"memory": self.memory, "from": "en", "to": to, "source": source, "target": target}
        return self.call("POST", "units", unit | more)

    def add_term(self, source, target, **more):
        term = {"glossary": self.memory, "from": "en", "to": "fr", "source": source, "target": target}
        self.call("POST", "terms", term | more)

    def stored(self, source):
        """The exact matches that the memory holds for a source, best first."""
        asked = {"source": source, "from": "en", "to": "fr", "memories": [self.memory], "min": 100}
        return [match["target"] for match in self.call("POST", "matches", asked)["matches"]]

    def add_document(self, rows, to="fr", glossaries=()):
        """A row is a source, or a dictionary with its target."""
        rows = [row if isinstance(row, dict) else {"source": row} for row in rows]
        pasted = {"name": self.memory, "from": "en", "to": to, "memories": [self.memory], "rows": rows}
        return self.call("POST", "documents/pasted", pasted | {"glossaries": [*glossaries]})

    def rows(self, document):
        return self.call("GET", f"documents/{document}/rows")["rows"]


class EditorPage:
    def __init__(self, page, url):
        self.page, self.url, self.backend = page, url, None
        self.desk = page.locator(".desk")
        self.source = page.locator(".desk .source .text")
        self.target = page.get_by_label("Target", exact=True)
        self.ghost = page.locator(".ghost")
        self.difference = page.get_by_role("region", name="Source difference")
        self.repair = page.get_by_role("region", name="Suggestion")
        self.live = page.locator(".live")
        self.edits = page.locator(".edits li")
        self.matches = page.locator(".match")
        self.rows = page.locator(".canvas .row")
        self.banners = page.locator(".banners")
        self.toast = page.locator(".toasts")
        self.dialog = page.get_by_role("dialog")
        self.type = page.keyboard.type
        page.goto(url)
        expect(page.locator(".library, .desk")).to_be_visible()

    def press(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord.replace("Ctrl", "ControlOrMeta"))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def row(self, number):
        return self.page.locator(f".canvas [aria-rowindex='{number + 1}']")

    @property
    def document(self):
        return int(re.search(r"document=(\d+)", self.page.url)[1])

    def reset(self):
        """Undo what a test may have left for the next: a dialog, settings and mocked answers."""
        self.page.unroute_all()
        self.page.evaluate("""async () => {
          document.querySelector(".retouche dialog")?.close();
          (await import("/editor/preferences.js")).prefer({ speed: null, decoder: "" });
        }""")

    @contextmanager
    def holding(self, url):
        """Hold back requests to `url` until the block ends. Yields a call that waits for the first."""
        held, holding = [], True

        def wait():
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not held:
                assert time.monotonic() < deadline, "the page has made no such request"
                self.page.wait_for_timeout(20)

        # The route stays until `reset`, as Chromium can lose a request that is made while interception stops.
        self.page.route(url, lambda route: held.append(route) if holding else route.continue_())
        try:
            yield wait
        finally:
            holding = False
            for route in held:
                route.continue_()

    def to_library(self):
        shown = self.page.locator(".library, .sheet").element_handle()
        self.press("Alt+o")
        shown.wait_for_element_state("hidden")

    def work_on(self, *rows, **options):
        """Open a new document of these rows."""
        name = self.backend.add_document(rows, **options)["name"]
        self.to_library()
        self.page.get_by_role("link", name=name, exact=True).first.click()
        expect(self.target).to_be_focused()

    def upload(self, name, contents):
        """Open a file through the form, with this test's memory."""
        self.press("Alt+n")
        given = {"name": name, "mimeType": "application/octet-stream", "buffer": contents.encode()}
        self.dialog.get_by_label("File").set_input_files(given)
        self.dialog.get_by_label("Source language").fill("en")
        self.dialog.get_by_label("Target language").fill("fr")
        self.dialog.get_by_label("New memory").fill(self.backend.memory)
        self.button("Open").click()

    def export(self):
        with self.page.expect_download() as download:
            self.press("Alt+x")
        return download.value.suggested_filename, Path(download.value.path())

    def expect_open(self, number):
        expect(self.desk).to_have_attribute("aria-rowindex", str(number + 1))

    def go_to(self, number):
        self.press("Ctrl+g")
        self.type(f"{number}\n")
        self.expect_open(number)

    def animate(self, speed):
        self.page.get_by_label("Animation").select_option(speed)

    def settle(self):
        expect(self.repair).to_have_attribute("data-state", FINISHED)

    def saved(self):
        expect(self.page.locator(".saved")).to_have_text("Saved")
        return self.backend.rows(self.document)

    def retype(self, text):
        self.target.focus()
        self.press("Ctrl+a")
        self.page.keyboard.insert_text(text)

    def translate(self, text):
        self.retype(text)
        self.press("Ctrl+Enter")

    def watch(self):
        self.live.evaluate(_WATCH)

    def seen(self):
        return self.page.evaluate("seen")

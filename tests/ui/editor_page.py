"""The editor as a translator sees and works it."""

import re

from playwright.sync_api import expect

from tests.processes import http

# Notes each state that the live repair is ever drawn in, however briefly.
_WATCH = """live => {
  window.watcher?.disconnect();
  window.seen = [];
  const texts = (tag) => [...live.querySelectorAll(tag)].map((node) => node.textContent);
  window.watcher = new MutationObserver(() => seen.push({ deleted: texts("del"), inserted: texts("ins") }));
  watcher.observe(live, { childList: true });
}"""


class EditorPage:
    def __init__(self, page, url):
        self.page, self.url, self.memory = page, url, None
        self.source = page.locator(".source")
        self.match = page.get_by_role("region", name="Match")
        self.repair = page.get_by_role("region", name="Suggestion")
        self.target = page.get_by_role("textbox", name="Target")
        self.rows = page.locator(".document li")
        self.press = page.keyboard.press
        page.goto(url)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def missing_tag(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, label, value):
        self.page.get_by_role("combobox", name=label).select_option(value)

    def start_over(self, memory):
        """The demo document with no drafts, and its first suggestion from `memory`."""
        self.button("Clear…").click()
        self.page.get_by_role("dialog").get_by_role("button", name="Clear").click()
        self.button("Open the demo").click()
        expect(self.source).to_be_visible()
        self.choose("Decoder", "")
        self.choose("Memory", memory)
        self.memory = memory
        expect(self.match).to_contain_text(memory)
        self.settle()

    def open(self, text):
        self.rows.filter(has_text=text).click()
        expect(self.source).to_contain_text(text)

    def add(self, *sources):
        self.button("Add segments").click()
        self.page.get_by_label("one segment a line").fill("\n".join(sources))
        self.page.get_by_role("button", name="Add", exact=True).click()

    def settle(self):
        expect(self.repair).to_have_attribute("data-state", re.compile("exact|repaired|copied|scratch|none"))

    def retype(self, text):
        self.target.click()
        self.press("ControlOrMeta+a")
        self.page.keyboard.type(text)

    def watch(self):
        self.page.locator(".live").evaluate(_WATCH)

    def seen(self):
        return self.page.evaluate("seen")

    def stored(self, source):
        """The exact matches that the memory holds for a source, newest first."""
        asked = {"source": source, "from": "en", "to": "fr", "memories": [self.memory], "min": 100}
        return [
            match["target"] for match in http.post(f"{self.url}/api/v1/matches", json=asked).json()["matches"]
        ]

"""The pages beside the editor, as a translator works them."""

from playwright.sync_api import expect

from tests.processes import http

#: Each part would be something else if it were read as Markdown or HTML. No name can hold a line break.
HOSTILE = "<img src=x onerror=alert(1)> ![i](data:,) **b** :red[c] $x^2$ :smile: www.example.com -> &amp;"
#: A file's name has fewer signs to choose from.
HOSTILE_FILE = "__b__ ![i](x) $x$ `c`"


class Workbench:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.main = page.get_by_test_id("stMain")
        self.dialog = page.get_by_role("dialog")
        self.alert = page.locator(".notice.error")

    def api(self, method, path, **options):
        answer = http.request(method, f"{self.url}/api/v1{path}", **options)
        assert answer.ok, answer.text
        return answer.json()

    def confirm(self, memory, source, target, to="fr", **more):
        unit = {"memory": memory, "source": source, "target": target, "from": "en", "to": to, **more}
        return self.api("POST", "/units", json=unit)

    def visit(self, name):
        """Comes from another page, so that it reads its data again."""
        if not self.page.url.startswith(self.url):
            self.page.goto(f"{self.url}/{name.lower()}")
        elif f"/{name.lower()}" in self.page.url:
            self.visit("Memories" if name == "Glossaries" else "Glossaries")
            return self.visit(name)
        else:
            self.page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
        expect(self.page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        return self.settle()

    def settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def open(self, name, tab=None):
        item = self.page.locator(".resources button").filter(has_text=name)
        # Pressing the open one changes nothing to wait for, and its run would swallow the next press.
        if item.get_attribute("aria-current") != "true":
            item.click()
        expect(item).to_have_attribute("aria-current", "true")
        expect(self.page.get_by_role("heading", name=name)).to_be_visible()
        self.settle()  # The heading is drawn before the last one's table is replaced.
        if tab:
            self.tab(tab)

    def tab(self, name):
        self.settle()
        self.page.get_by_role("tab", name=name).click()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def fill(self, **values):
        for label, value in values.items():
            self.page.get_by_role("textbox", name=label.replace("_", " "), exact=True).fill(value)

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option[:20])
        self.page.get_by_role("option").filter(has_text=option).click()

    def attach(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        for chip in self.page.get_by_test_id("stFileChipDeleteBtn").all():
            chip.click()
        with self.page.expect_response(lambda answer: answer.request.method == "PUT") as put:
            self.page.locator("input[type=file]").set_input_files(file)
        assert put.value.ok

    def download(self, control):
        with self.page.expect_download() as started:
            control.click()
        return started.value.path().read_bytes()

    def row(self, text):
        return self.main.get_by_role("row").filter(has_text=text)

    def says(self, text):
        expect(self.main).to_contain_text(text)

    def shows_figures(self, **figures):
        for name, value in figures.items():
            figure = self.page.locator(f".figures div:has(dt:text-is('{name.replace('_', ' ')}')) dd")
            expect(figure).to_have_text([str(value)])

    def shows_as_text(self, within=None):
        expect(within or self.main).to_contain_text(HOSTILE)
        made = "img, .katex, a[href*='example.com'], strong:text-is('b'), [data-testid=stException]"
        assert (within or self.main).locator(made).count() == 0

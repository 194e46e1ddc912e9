// The list of documents.

import { askToChange } from "../dialogs/document.js";
import { askToDelete } from "../dialogs/small.js";
import { button, el, fill, iconButton } from "../dom.js";
import { icon } from "../icons.js";
import { forgetDrafts, unsavedCount } from "../job/drafts.js";
import { count, day, pairLabel } from "../labels.js";
import { progressBar, share } from "../progress.js";
import { mayWrite, mayWriteAny } from "../server/rights.js";
import { exportListed } from "../workbench/outcomes.js";

const DEMO_MEMORY = "demo";
const HEADINGS = ["Document", "Languages", "Memories and glossaries", "Progress", "Changed", "Actions"];

export class Library {
  #element = el("div.library", { onkeydown: (event) => this.#arrow(event) });
  nodes = { top: [], body: [this.#element] };
  commands = {};
  #app;

  /** `app` has catalogue, toast, run(command), open(id), openDemo() and showLibrary(). */
  constructor(documents, app) {
    this.#app = app;
    const writer = mayWriteAny();
    const create =
      writer &&
      button([icon("add"), "New document"], () => app.run("newDocument"), { command: "newDocument", look: "primary" });
    const demo = mayWrite(DEMO_MEMORY);
    const keys = iconButton("keyboard", "Keys", () => app.run("help"), "help");
    const settings = iconButton("settings", "Settings", () => app.run("settings"), "settings");
    const list = el(
      "table",
      {},
      el(
        "thead",
        {},
        el(
          "tr",
          {},
          HEADINGS.map((heading) => el("th", { scope: "col" }, heading)),
        ),
      ),
      el(
        "tbody",
        {},
        documents.map((document) => this.#row(document)),
      ),
    );
    const served = app.catalogue.served.map(pairLabel).join(", ");
    const welcome = el(
      "div.welcome",
      {},
      icon("file"),
      el("h1", {}, "Nothing to translate yet"),
      el(
        "p.quiet",
        {},
        writer
          ? "Open an XLIFF, PO, Word or text file, drop one on this page, or paste some text."
          : "This key may only read, and none of its memories has a document.",
        demo && " Or try the demo: a small English–French memory and document.",
      ),
      el("footer", {}, create, demo && button("Open the demo", () => app.openDemo())),
      writer && el("p.hint", {}, "Bring your own memory on the ", el("a", { href: "/memories" }, "Memories"), " page."),
      served && el("p.hint", {}, `Your memory repairs matches in any pair. A model helps it in ${served}.`),
    );
    const listing = () => [
      el("header", {}, el("h1", {}, "Documents"), keys, settings, create),
      list,
      writer && el("p.hint", {}, "Drop a file anywhere on this page to open it."),
    ];
    fill(this.#element, el("div.page", {}, documents.length ? listing() : welcome));
  }

  start() {
    (this.#element.querySelector("tbody a") ?? this.#element.querySelector(".primary"))?.focus();
  }

  close() {}

  keyPressed() {}

  render() {
    return [];
  }

  reload() {
    return this.#app.showLibrary();
  }

  #arrow(event) {
    const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    const link = sibling && event.target.closest("tbody tr")?.[sibling]?.querySelector("a");
    if (!link) return;
    event.preventDefault();
    link.focus();
  }

  #row(document) {
    const { id, name, progress, memories, glossaries, changed, writable } = document;
    const { catalogue, toast } = this.#app;
    const reload = () => toast.attempt(() => this.reload());
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#app.open(id);
    };
    const download = () => exportListed(document, unsavedCount(document), toast);
    const unsaved = unsavedCount(document);
    const size = `${count(progress.total.segments, "segment")} · ${count(progress.total.words, "word")}`;
    const cells = [
      [
        el("a", { href: `/?document=${id}`, onclick }, name),
        el("p.remarks", {}, size, unsaved > 0 && el("span.badge.fair", {}, `${unsaved} not saved: open it`)),
      ],
      pairLabel(document),
      [el("p", {}, memories.join(", ")), el("p.remarks", {}, glossaries.join(", "))],
      el("div.group", {}, progressBar(progress), `${share(progress)}%`),
      day(changed),
      el(
        "div.tools",
        {},
        iconButton("download", `Export ${name}`, () => toast.attempt(download)),
        writable && [
          iconButton("settings", `Memories and glossaries of ${name}`, () => askToChange(document, catalogue, reload)),
          iconButton("delete", `Delete ${name}`, () => askToDelete(document, () => (forgetDrafts(document), reload()))),
        ],
      ),
    ];
    return el(
      "tr",
      {},
      cells.map((content) => el("td", {}, content)),
    );
  }
}

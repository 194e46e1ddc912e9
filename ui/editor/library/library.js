// The list of documents.

import { ask } from "../dialogs/dialog.js";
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

/** The projects, and the documents that are in none of them, in the order of `documents`. */
const grouped = (documents, projects) => [
  ...new Set(documents.map((document) => projects.find(({ id }) => id === document.project) ?? document)),
];

function showPassedOver({ name, passed_over: files }) {
  const row = (file) => el("tr", {}, el("td", {}, file.name), el("td", {}, file.reason));
  ask({ title: `Not opened, of ${name}`, look: "wide", fields: el("table.kept", {}, el("tbody", {}, files.map(row))) });
}

export class Library {
  #element = el("div.library", { onkeydown: (event) => this.#arrow(event) });
  nodes = { top: [], body: [this.#element] };
  commands = {};
  #app;

  /** `app` has catalogue, toast, run(command), open(id), openDemo() and showLibrary(). */
  constructor(documents, projects, app) {
    this.#app = app;
    const writer = mayWriteAny();
    const create =
      writer &&
      button([icon("add"), "New document"], () => app.run("newDocument"), { command: "newDocument", look: "primary" });
    const demo = mayWrite(DEMO_MEMORY);
    const align = writer && button("Align an old translation", () => app.run("align"), { command: "align" });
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
        grouped(documents, projects).map((one) => [
          this.#row(one),
          one.documents?.map((document) => this.#row(document, true)),
        ]),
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
          ? "Open the files of a job, drop them on this page, or paste some text."
          : "This key may only read, and none of its memories has a document.",
        demo && " Or try the demo: a small English–French memory and document.",
      ),
      el("footer", {}, create, demo && button("Open the demo", () => app.openDemo())),
      align,
      writer && el("p.hint", {}, "Bring your own memory on the ", el("a", { href: "/memories" }, "Memories"), " page."),
      served && el("p.hint", {}, `Your memory repairs matches in any pair. A model helps it in ${served}.`),
    );
    const listing = () => [
      el("header", {}, el("h1", {}, "Documents"), keys, settings, align, create),
      list,
      writer && el("p.hint", {}, "Drop files or a folder anywhere on this page to open them."),
    ];
    fill(this.#element, el("div.page", {}, documents.length ? listing() : welcome));
  }

  start() {
    (this.#element.querySelector("tbody tr:not(.project) a") ?? this.#element.querySelector(".primary"))?.focus();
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

  /** Of a document, or of a project. `within` is for a document that stands under its project. */
  #row(document, within = false) {
    const { id, name, progress, memories, glossaries, changed, writable, documents, folder } = document;
    const members = documents ?? [document];
    const { catalogue, toast } = this.#app;
    const reload = () => toast.attempt(() => this.reload());
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#app.open(id);
    };
    const unsavedNow = () => members.reduce((sum, member) => sum + unsavedCount(member), 0);
    const download = () => exportListed(document, unsavedNow(), toast);
    const unsaved = unsavedNow();
    const passed = document.passed_over?.length > 0 && button(`${count(document.passed_over.length, "file")} passed over`, () => showPassedOver(document), { look: "subtle" });
    const size = `${count(progress.total.segments, "segment")} · ${count(progress.total.words, "word")}`;
    const cells = [
      [
        documents
          ? el("a", { href: `/analysis?project=${id}`, title: "Analysis and pre-translation" }, name)
          : el("a", { href: `/?document=${id}`, onclick }, folder ? `${folder}/${name}` : name),
        el("p.remarks", {}, documents && `${count(documents.length, "file")} · `, size, unsaved > 0 && el("span.badge.fair", {}, `${unsaved} not saved: open it`)),
        passed,
      ],
      !within && pairLabel(document),
      !within && [el("p", {}, memories.join(", ")), el("p.remarks", {}, glossaries.join(", "))],
      el("div.group", {}, progressBar(progress), `${share(progress)}%`),
      day(changed),
      el(
        "div.tools",
        {},
        documents && el("a.button.subtle", { href: `/analysis?project=${id}`, ariaLabel: `Analyse ${name}` }, "Analyse"),
        iconButton("download", `Export ${name}`, () => toast.attempt(download)),
        writable && [
          iconButton("settings", `Memories and glossaries of ${name}`, () => askToChange(document, catalogue, reload)),
          iconButton("delete", `Delete ${name}`, () => askToDelete(document, () => (members.forEach(forgetDrafts), reload()))),
        ],
      ),
    ];
    return el(
      documents ? "tr.project" : within ? "tr.member" : "tr",
      {},
      cells.map((content) => el("td", {}, content)),
    );
  }
}

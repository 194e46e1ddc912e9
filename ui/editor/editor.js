// The whole page: the bar, the document and the desk, and the connection that they share.

import * as api from "./api.js";
import { Catalogue } from "./catalogue.js";
import { Desk } from "./desk.js";
import { askForMemory, askForSegments, askToClear } from "./dialogs.js";
import { button, el, fill } from "./dom.js";
import { Job } from "./job.js";
import { same } from "./segment.js";
import { SegmentList } from "./segment-list.js";
import { EditStream } from "./stream.js";
import { Toolbar } from "./toolbar.js";

const MODEL_POLL_MS = 1000;
const OFFLINE =
  "Retouche is offline. Your drafts are kept, and this page reconnects by itself. " +
  "If it does not, start Retouche again, and look at what its terminal says.";
const UNSAVED = "This browser will not store your drafts. Confirm them before you close the page.";
const KEYS = [
  ["Alt+↑ ↓", "previous, next segment"],
  ["Ctrl+I", "copy the source"],
  ["Ctrl+Z", "undo"],
  ["Esc", "skip the animation"],
];

export class Editor {
  #notices = el("div.notices", { role: "status" });
  #faults = { storage: null, request: null };
  #job = new Job(() => this.#report("storage", UNSAVED));
  #catalogue = new Catalogue();
  #stream = new EditStream({ onConnect: () => this.#connected(), onDisconnect: () => this.#disconnected() });
  #toolbar = new Toolbar({ choose: (settings) => this.#choose(settings), newMemory: () => this.#newMemory() });
  #list = new SegmentList(this.#job, {
    open: (position) => this.#open(position),
    add: () => this.#addSegments(),
    clear: () => askToClear(this.#root, () => this.#clear()),
  });
  #desk = new Desk(this.#job, this.#stream, {
    decoder: () => this.#decoder(),
    saved: (segment) => this.#list.update(segment),
    confirmed: (moveOn) => this.#confirmed(moveOn),
    needMemory: () => this.#newMemory(),
  });
  #keys = el("p.keys.quiet", {}, KEYS.map(([keys, does]) => el("span", {}, el("kbd", {}, keys), does)));
  #columns = el("div.columns", { hidden: true }, this.#list.element, el("main", {}, this.#desk.element, this.#keys));
  #welcome = el(
    "div.welcome.card",
    { hidden: true },
    el("h3", {}, "Nothing to translate yet"),
    el("p", {}, "Add your own segments, or try the demo: a small English–French memory and document."),
    el(
      "footer",
      {},
      button("Add segments…", () => this.#addSegments()),
      button("Open the demo", () => this.#openDemo(api.loadDemo)),
    ),
    el("p.quiet", {}, "To bring a memory of your own: ", el("code", {}, "retouche import FILE.tmx --memory NAME")),
  );
  #root = el("div.retouche", {}, this.#toolbar.element, this.#notices, this.#columns, this.#welcome);
  #closing = new AbortController();
  #poll = setInterval(() => this.#watchModel(), MODEL_POLL_MS);
  /** Null until the first attempt to connect has ended, one way or the other. */
  #online = null;

  constructor(parent) {
    parent.append(this.#root);
    const { signal } = this.#closing;
    document.addEventListener("keydown", (event) => this.#key(event), { signal });
    // Coming back from a terminal, where a memory may have been imported.
    window.addEventListener("focus", () => this.#online && this.#refresh(), { signal });
  }

  close() {
    clearInterval(this.#poll);
    this.#closing.abort();
    this.#desk.close();
    this.#stream.close();
    this.#root.remove();
  }

  async #connected() {
    const first = this.#online === null;
    this.#online = true;
    await this.#refresh();
    if (this.#job.firstVisit && this.#catalogue.memory("demo")) await this.#openDemo(api.demo);
    else if (first) this.#showDocument();
    else this.#desk.cameOnline();
  }

  #disconnected() {
    const first = this.#online === null;
    this.#online = false;
    this.#renderStatus();
    if (first) this.#showDocument();
    else this.#desk.wentOffline();
  }

  async #refresh() {
    try {
      await this.#catalogue.refresh();
    } catch (error) {
      return this.#report("request", error.message);
    }
    const { memory, from, to } = this.#job.settings;
    const fitted = this.#catalogue.fit({ memory, from, to });
    if (!same(fitted, { memory, from, to })) this.#choose(fitted);
    else if (this.#desk.decoder !== undefined && this.#desk.decoder !== this.#decoder()) this.#desk.ask();
    this.#report("request", null);
  }

  #watchModel() {
    const state = this.#catalogue.model(this.#job.pair)?.state;
    const changing = state === "loading" || (state === "idle" && this.#desk.decoder !== "copy" && this.#job.current);
    if (this.#online && changing) this.#refresh();
  }

  /** While the model loads, which the first time means a download, the plain match need not wait for it. */
  #decoder() {
    const loading = this.#catalogue.model(this.#job.pair)?.state === "loading";
    return loading ? "copy" : this.#job.settings.decoder || null;
  }

  #choose(settings) {
    this.#job.choose({ ...settings, ...this.#catalogue.fit({ ...this.#job.settings, ...settings }) });
    this.#renderStatus();
    this.#showDocument();
  }

  #showDocument() {
    const { length } = this.#job.segments;
    this.#columns.hidden = length === 0;
    this.#welcome.hidden = length > 0;
    this.#list.render();
    if (length) this.#open(Math.min(this.#job.settings.position, length - 1));
    else this.#desk.close();
  }

  #open(position) {
    if (!this.#job.segments[position]) return;
    this.#job.choose({ position });
    this.#list.markCurrent();
    this.#desk.open(this.#job.current);
  }

  #confirmed(moveOn) {
    // The last segment opens again, and so shows itself found in the memory.
    if (moveOn) this.#open(Math.min(this.#job.settings.position + 1, this.#job.segments.length - 1));
    this.#refresh();
  }

  #addSegments() {
    askForSegments(this.#root, (sources) => {
      this.#job.add(sources);
      this.#showDocument();
    });
  }

  #clear() {
    this.#job.clear();
    this.#showDocument();
  }

  #newMemory() {
    askForMemory(this.#root, this.#job.pair, api.createMemory, async ({ name, from, to }) => {
      await this.#refresh();
      this.#choose({ memory: name, from, to });
    });
  }

  async #openDemo(fetchDemo) {
    try {
      const { segments, ...settings } = await fetchDemo();
      await this.#refresh();
      // A second click may have got here first.
      if (!this.#job.segments.length) this.#job.add(segments);
      this.#choose(settings);
    } catch (error) {
      this.#report("request", error.message);
    }
  }

  #key(event) {
    if (!this.#job.current || event.isComposing || event.shiftKey || event.target.closest("dialog, select")) return;
    // AltGr arrives as Ctrl+Alt, and so matches nothing here. On a French keyboard the 1 key types "&".
    const modifiers = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}`;
    const { position } = this.#job.settings;
    const action = {
      "Ctrl+Enter": () => event.repeat || this.#desk.confirm(),
      "Ctrl+1": () => this.#desk.takeRawMatch(),
      "Ctrl+i": () => this.#desk.copySource(),
      "Alt+Enter": () => this.#desk.continueTyped(),
      "Alt+ArrowUp": () => this.#open(position - 1),
      "Alt+ArrowDown": () => this.#open(position + 1),
      Escape: () => this.#desk.skipAnimation(),
    }[modifiers + (event.code === "Digit1" ? "1" : event.key)];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #report(kind, fault) {
    this.#faults[kind] = fault;
    this.#renderStatus();
  }

  #renderStatus() {
    this.#toolbar.render(this.#job.settings, this.#catalogue, this.#online);
    const faults = [this.#online ? this.#faults.request : OFFLINE, this.#faults.storage].filter(Boolean);
    const caveat = this.#online && !this.#faults.request && this.#catalogue.caveat(this.#job.pair);
    // A screen reader would read the same notice out again at each poll.
    if (this.#notices.textContent === faults.join("") + (caveat || "")) return;
    fill(
      this.#notices,
      faults.map((fault) => el("p.notice.error", {}, fault)),
      caveat && el("p.notice.warning", {}, caveat),
    );
  }
}

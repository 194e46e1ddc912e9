// The whole page: which screen it shows, the list of documents or an open one, and the connection that they share.

import { askToAlign } from "./dialogs/align.js";
import { askForDocument } from "./dialogs/document.js";
import { droppedFiles } from "./dialogs/files.js";
import { askForSettings, showKeys } from "./dialogs/small.js";
import { el, fill } from "./dom.js";
import { Job } from "./job/job.js";
import { keptApartFrom, keptFor } from "./job/kept.js";
import { volatile } from "./job/records.js";
import { keptBanners } from "./kept-text.js";
import { commandOf } from "./keys.js";
import { count } from "./labels.js";
import { Library } from "./library/library.js";
import { Banners, Toast } from "./messages.js";
import { loadPreferences, prefer, preferences } from "./preferences.js";
import * as api from "./server/api.js";
import { Catalogue } from "./server/catalogue.js";
import { learnRights, mayWriteAny } from "./server/rights.js";
import { storeAs } from "./storage.js";
import { EditStream } from "./stream.js";
import { Workbench } from "./workbench/workbench.js";

const POLL_MS = 2000;
const ADDRESS_EVERY_MS = 300;
const OFFLINE =
  "Retouche is offline. What you type and confirm is kept in this browser, and is sent when it is back. " +
  "If it does not come back, start Retouche again.";

/** The document and the row that the page's address names, if it does. */
function addressed() {
  const query = new URLSearchParams(location.search);
  const number = (name) => (/^[1-9]\d{0,8}$/.test(query.get(name)) ? Number(query.get(name)) : undefined);
  return { id: number("document"), position: number("row") && number("row") - 1 };
}

export class Editor {
  catalogue = new Catalogue();
  toast = new Toast();
  stream = new EditStream({ onConnect: () => this.#connected(), onDisconnect: (cause) => this.#disconnected(cause) });
  /** Null until the first attempt to connect has ended, one way or the other. */
  online = null;
  /** The name of the key in use, which signs the work of someone who has set no name. Null without keys. */
  signedInAs;
  /** "DOCUMENT@TIME" after `retouche start --demo`. Each browser follows it once, and then keeps its own place. */
  opening = null;
  #banners = new Banners();
  element = el("div.retouche", {}, this.#banners.element, this.toast.element);
  #screen = null;
  /** Counts changes of screen, so that a slow one never replaces a later one. */
  #turn = 0;
  #polling = false;
  #reopening = false;
  /** The banners about text that the browser keeps apart. */
  #kept = [];
  /** How many segments of the open document have drafts that a closed tab left since it was opened. */
  #abandoned = 0;
  #addressTimer = null;
  #addressed = 0;
  #commands = {
    documents: () => this.toast.attempt(() => this.showLibrary()),
    newDocument: () => this.#newDocument(),
    align: () => mayWriteAny() && this.toast.attempt(() => this.#align()),
    settings: () =>
      this.toast.attempt(async () => {
        if (this.signedInAs === undefined) await this.#identify();
        askForSettings(() => (this.render(), this.#bench && this.#resume()));
      }),
    help: () => showKeys(this.#bench?.job.document.writable ?? mayWriteAny()),
  };

  constructor() {
    document.addEventListener("keydown", (event) => this.#shown && this.#key(event));
    window.addEventListener("beforeunload", (event) => volatile() && event.preventDefault());
    window.addEventListener("pagehide", () => this.#bench?.job.close());
    document.addEventListener("visibilitychange", () => document.hidden || this.#poll());
    this.element.addEventListener(
      "dragover",
      (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
    );
    this.element.addEventListener("drop", (event) => this.#dropped(event));
    setInterval(() => this.#poll(), POLL_MS);
  }

  /** The editor has been put in the page: at first, or on coming back from another page. */
  entered() {
    const { id, position } = addressed();
    this.#resume();
    if (id === undefined || id === this.#bench?.job.document.id) this.#bench?.entered(position);
  }

  /** Returns false if the command has nothing to do just now. */
  run = (name, index) => {
    const command = this.#commands[name] ?? this.#screen?.commands[name];
    return command !== undefined && command(index) !== false;
  };

  render() {
    if (this.#bench?.job.ended) this.#reopenEnded();
    const abandoned = this.#abandoned > 0 && [
      "warning",
      `A tab that is closed has left unsent text in ${count(this.#abandoned, "segment")}.`,
      ["Take it over", () => this.#reopen()],
    ];
    const banners = [...(this.#screen?.render() ?? []), ...this.#kept, abandoned].filter(Boolean);
    this.#banners.show(
      this.online === false ? [["error", OFFLINE], ...banners.filter(([tone]) => tone === "error")] : banners,
    );
  }

  open(id, position) {
    return this.toast.attempt(() => this.#openDocument(id, position));
  }

  openDemo() {
    return this.toast.attempt(async () => this.#openDocument((await api.loadDemo()).document));
  }

  async showLibrary() {
    const turn = ++this.#turn;
    await Promise.all([this.#identify(), this.#bench?.job.sync()]);
    const [documents, projects] = await Promise.all([api.documents(), api.projects(), this.catalogue.refresh()]);
    if (turn !== this.#turn) return;
    prefer({ document: null });
    this.#show(new Library(documents, projects, this), keptApartFrom(documents));
    this.#setAddress("");
  }

  /** The workbench has opened this row. */
  moved(position) {
    const { id } = this.#bench.job.document;
    prefer({ document: id, places: { ...preferences.places, [id]: position } });
    this.#setAddress(`?document=${id}&row=${position + 1}`);
    this.render();
  }

  get #bench() {
    return this.#screen instanceof Workbench ? this.#screen : null;
  }

  get #shown() {
    return this.element.isConnected;
  }

  #connected() {
    const first = this.online === null;
    this.online = true;
    this.render();
    // The first screen was asked for without waiting for the socket.
    if (!first) this.#resume({ byAddress: !this.#screen });
  }

  #disconnected(cause) {
    if (cause?.code === "unauthorised") api.signIn();
    if (this.#bench) this.#bench.job.interrupted = true;
    this.online = false;
    this.render();
  }

  /** Shows what the address names, and brings it up to date. */
  async #resume({ byAddress = true } = {}) {
    if (!this.#shown) return;
    const { id, position } = byAddress ? addressed() : {};
    try {
      if (!this.#screen) await this.#begin(id, position);
      else if (id !== undefined && id !== this.#bench?.job.document.id) await this.#openDocument(id, position);
      else await this.#reload();
    } catch (error) {
      // The open document is gone, and its job sees to that.
      if (error.code === "unknown_document" && this.#bench?.job.ended) return;
      if (error.code === "unknown_document" || !(this.#screen || api.isPassing(error.code))) this.run("documents");
      // Being offline has its banner, and coming back online leads here again.
      if (error.code !== "backend_unreachable")
        this.toast.show(error.message, ["Try again", () => this.#resume()], "error");
    }
  }

  async #reload() {
    // First, or another document that has taken this one's number would pass for it.
    await this.#bench?.job.sync();
    if (!this.#bench?.job.ended) await this.#screen.reload();
  }

  /** Asks what the key may do. Its name is taken once: a page lasts no longer than the sign-in that opened it. */
  async #identify() {
    const me = await api.me();
    learnRights(me);
    if (this.signedInAs !== undefined) return;
    this.signedInAs = me.name;
    storeAs(me.name);
    loadPreferences();
  }

  /** The document that is asked for; else the one that was open last; else the list. */
  async #begin(id, position) {
    await this.#identify();
    const { opening } = this;
    if (opening && opening !== preferences.opening) prefer({ opening, document: Number.parseInt(opening, 10) });
    if (id !== undefined) return this.#openDocument(id, position);
    const documents = await api.documents();
    const last = documents.find((document) => document.id === preferences.document);
    return last ? this.#openDocument(last.id) : this.showLibrary();
  }

  async #openDocument(id, position) {
    const turn = ++this.#turn;
    await Promise.all([this.#identify(), this.#bench?.job.sync()]);
    const [document, rows] = await Promise.all([api.readDocument(id), api.rows(id), this.catalogue.refresh()]);
    if (!rows.rows.length) throw new Error(`“${document.name}” has nothing to translate.`);
    const job = new Job(document, rows);
    const again = this.#bench?.job.document.id === id;
    await job.drafts.callRoll();
    if (!again && turn === this.#turn) {
      job.adopt();
      // Several tabs have left text in one segment. Once the first is saved, the next shows as a conflict with it.
      if (job.drafts.contested) await job.save();
    }
    if (turn !== this.#turn) return job.close();
    // Nothing is awaited from here on, so that no keystroke falls between the old job and the new.
    const former = again ? this.#bench.job : null;
    const place = former ? former.positionIn(job.rows, preferences.places[id]) : preferences.places[id];
    former?.close();
    job.adopt();
    this.#show(new Workbench(job, this), keptFor(job), position ?? place);
    job.save();
  }

  /** Shows the open document anew, or the list. */
  #reopen() {
    const { job } = this.#bench ?? {};
    if (!job || job.ended === "gone") return this.toast.attempt(() => this.showLibrary());
    return this.open(job.document.id);
  }

  async #reopenEnded() {
    if (this.#reopening || !this.#shown || document.hidden || !this.online) return;
    const { job } = this.#bench;
    this.#reopening = true;
    await this.#reopen();
    this.#reopening = false;
    if (job === this.#bench?.job) return;
    if (job.ended === "restored") this.toast.show("A backup was restored. This is the document as it is now.");
    if (job.ended === "gone") this.toast.show(`“${job.document.name}” is no longer there.`, null, "warning");
  }

  #show(screen, kept, position) {
    const { job } = this.#bench ?? {};
    Promise.resolve(this.#screen?.close()).then(() => job?.close());
    this.#screen = screen;
    this.#kept = keptBanners(kept, this.#bench?.job.document, () => this.#reopen());
    this.#abandoned = 0;
    // A banner with the same words as before would keep its old action.
    this.#banners.show([]);
    fill(this.element, screen.nodes.top, this.#banners.element, screen.nodes.body, this.toast.element);
    screen.start(position);
    this.render();
  }

  /** Put off if it has just changed: browsers limit how often it may, and a held key moves through many rows a second. */
  #setAddress(search) {
    clearTimeout(this.#addressTimer);
    const set = () => {
      this.#addressed = performance.now();
      if (this.#shown) history.replaceState(history.state, "", location.pathname + search);
    };
    const wait = this.#addressed + ADDRESS_EVERY_MS - performance.now();
    if (wait > 0 && location.search.split("&")[0] === search.split("&")[0]) this.#addressTimer = setTimeout(set, wait);
    else set();
  }

  async #poll() {
    const bench = this.#bench;
    const seen = this.#shown && !document.hidden;
    if (!bench || this.#polling) return;
    this.#polling = true;
    await (seen ? bench.job.sync() : bench.job.save());
    if (seen) this.#countAbandoned(bench.job);
    if (this.#shown && this.online && ["idle", "loading"].includes(this.catalogue.model(bench.job.document)?.state)) {
      await this.catalogue.refresh().catch(() => {});
      this.render();
      if (bench === this.#bench) bench.decoderMayHaveChanged();
    }
    this.#polling = false;
  }

  async #countAbandoned(job) {
    await job.drafts.callRoll();
    if (job !== this.#bench?.job) return;
    this.#abandoned = job.drafts.abandoned.length;
    this.render();
  }

  #newDocument(file) {
    if (!mayWriteAny()) return this.toast.show("This key may only read.");
    return this.toast.attempt(async () => {
      await this.catalogue.refresh();
      askForDocument(this.catalogue, file, ({ id, documents }) => (documents ? this.run("documents") : this.open(id)));
    });
  }

  async #align() {
    await this.catalogue.refresh();
    askToAlign(this.catalogue, this.toast, () => this.#resume({ byAddress: false }));
  }

  #dropped(event) {
    if (!event.dataTransfer.files.length) return;
    // Otherwise the browser would leave the page to show the file.
    event.preventDefault();
    if (!event.target.closest("dialog")) this.#newDocument(droppedFiles(event.dataTransfer));
  }

  #key(event) {
    // On coming from another page, the focus is still on the link in the bar.
    const ours = event.target.matches("body, a") || this.element.contains(event.target);
    if (!ours || event.defaultPrevented || this.element.querySelector("dialog[open]")) return;
    const command = commandOf(event);
    this.#screen?.keyPressed(event, command);
    // Held down, Ctrl+Enter would confirm segments that nobody has read.
    const held = event.repeat && ["confirm", "nextUntranslated", "approve", "join"].includes(command?.name);
    if (command && (held || this.run(command.name, command.index))) event.preventDefault();
  }
}

// The whole page: which screen it shows, the list of documents or an open one, and the connection that they share.

import { askForDocument } from "./dialogs/document.js";
import { askForSettings, showKeys } from "./dialogs/small.js";
import { el, fill } from "./dom.js";
import { Job } from "./job/job.js";
import { commandOf } from "./keys.js";
import { Library } from "./library/library.js";
import { bringOver } from "./library/released.js";
import { Banners, Toast } from "./messages.js";
import { prefer, preferences } from "./preferences.js";
import * as api from "./server/api.js";
import { Catalogue } from "./server/catalogue.js";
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
  /** The name of the key in use on a team server, which signs the work of someone who has set no name. */
  signedInAs = null;
  #banners = new Banners();
  element = el("div.retouche", {}, this.#banners.element, this.toast.element);
  #screen = null;
  /** Counts changes of screen, so that a slow one never replaces a later one. */
  #turn = 0;
  #polling = false;
  #addressTimer = null;
  #addressed = 0;
  #commands = {
    documents: () => this.toast.attempt(() => this.showLibrary()),
    newDocument: () => this.#newDocument(),
    settings: () => askForSettings(() => (this.render(), this.#bench && this.#resume())),
    help: showKeys,
  };

  constructor() {
    document.addEventListener("keydown", (event) => this.#shown && this.#key(event));
    window.addEventListener("beforeunload", (event) => this.#bench?.job.drafts.volatile && event.preventDefault());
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
    const banners = this.#screen?.render() ?? [];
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
    await this.#bench?.job.save();
    const [documents] = await Promise.all([api.documents(), this.catalogue.refresh()]);
    if (turn !== this.#turn) return;
    prefer({ document: null });
    this.#show(new Library(documents, this));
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
      else await this.#screen.reload();
    } catch (error) {
      if (error.code === "unknown_document" || !(this.#screen || api.isPassing(error.code))) this.run("documents");
      // Being offline has its banner, and coming back online leads here again.
      if (error.code !== "backend_unreachable")
        this.toast.show(error.message, ["Try again", () => this.#resume()], "error");
    }
  }

  /** The document that is asked for; else the one that was open last; else the list. */
  async #begin(id, position) {
    this.signedInAs = (await api.me()).name;
    const brought = await bringOver().catch((error) => {
      if (api.isPassing(error.code)) throw error;
      this.toast.show(
        `The segments that this browser holds could not be made a document. ${error.message}`,
        null,
        "error",
      );
      return [];
    });
    if (brought.length)
      this.toast.show(`The segments and drafts that this browser held are now the document “${brought[0].name}”.`);
    if (id !== undefined || brought.length) return this.#openDocument(id ?? brought[0].id, position);
    const documents = await api.documents();
    const last = documents.find((document) => document.id === preferences.document);
    return last ? this.#openDocument(last.id) : this.showLibrary();
  }

  async #openDocument(id, position = preferences.places[id]) {
    const turn = ++this.#turn;
    await this.#bench?.job.save();
    const [document, rows] = await Promise.all([api.readDocument(id), api.rows(id), this.catalogue.refresh()]);
    if (turn !== this.#turn) return;
    if (!rows.rows.length) throw new Error(`“${document.name}” has nothing to translate.`);
    this.#show(new Workbench(new Job(document, rows), this), position);
    this.#bench.job.save();
  }

  #show(screen, position) {
    this.#screen?.close();
    this.#screen = screen;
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
    if (!bench || this.#polling) return;
    this.#polling = true;
    if (this.#shown && !document.hidden) await bench.job.sync();
    else await bench.job.save();
    if (this.#shown && this.online && ["idle", "loading"].includes(this.catalogue.model(bench.job.document)?.state)) {
      await this.catalogue.refresh().catch(() => {});
      this.render();
      if (bench === this.#bench) bench.decoderMayHaveChanged();
    }
    this.#polling = false;
  }

  #newDocument(file) {
    return this.toast.attempt(async () => {
      const [[latest]] = await Promise.all([api.documents(), this.catalogue.refresh()]);
      const { from, to } = latest ?? this.catalogue.memories[0]?.pairs[0] ?? { from: "en", to: "fr" };
      askForDocument(this.catalogue, { from, to }, file, ({ id }) => this.open(id));
    });
  }

  #dropped(event) {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    // Otherwise the browser would leave the page to show the file.
    event.preventDefault();
    if (!event.target.closest("dialog")) this.#newDocument(file);
  }

  #key(event) {
    // On coming from another page, the focus is still on the link in the bar.
    const ours = event.target.matches("body, a") || this.element.contains(event.target);
    if (!ours || event.defaultPrevented || this.element.querySelector("dialog[open]")) return;
    const command = commandOf(event);
    this.#screen?.keyPressed(event, command);
    // Held down, Ctrl+Enter would confirm segments that nobody has read.
    const held = event.repeat && ["confirm", "nextUntranslated"].includes(command?.name);
    if (command && (held || this.run(command.name, command.index))) event.preventDefault();
  }
}

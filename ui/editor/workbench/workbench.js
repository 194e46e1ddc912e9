// An open document: the grid with the desk in it, what stands beside them, and moving from segment to segment.

import { Desk } from "../desk/desk.js";
import { copySelection } from "../desk/target.js";
import { askForRow } from "../dialogs/small.js";
import { askToChange } from "../dialogs/document.js";
import { button, el, emptyState, fill } from "../dom.js";
import { Grid } from "../grid/grid.js";
import { RowDrawer } from "../grid/row.js";
import { filtered, repetitions } from "../job/filters.js";
import { Findings } from "../job/findings.js";
import { Lookahead } from "../job/lookahead.js";
import { keysOf } from "../keys.js";
import { count } from "../labels.js";
import * as api from "../server/api.js";
import { Side } from "../side/side.js";
import { commandsOf } from "./commands.js";
import { Finder } from "./finder.js";
import { table, toolbarNodes } from "./layout.js";
import { StatusBar } from "./status.js";
import { troubles } from "./troubles.js";

const PREFETCHED = 2;
const RETRY_MS = 2000;

export class Workbench {
  #toolbar = el("div.toolbar");
  #nothing = el("div.nothing");
  /** The rows that the grid lists. They stay as they are until the filter changes, however they are edited. */
  #positions = [];
  /** Counts look-ups, so that the answer to an earlier one is never shown. */
  #turn = 0;
  #confirming = null;
  #decoder;
  #app;
  #known;
  #lookahead;
  #drawer;
  #desk;
  #grid;
  #side;
  #finder;
  #status;

  /** `app` has catalogue, stream, toast, online, signedInAs, run(command, index), render() and moved(position). */
  constructor(job, app) {
    this.job = job;
    this.#app = app;
    const findings = new Findings(job, (positions) => (this.#redraw(positions), this.#side.findingsChanged()));
    this.#known = { findings, repeated: repetitions(job.rows) };
    this.#lookahead = new Lookahead(job, app.catalogue, app.stream);
    this.#drawer = new RowDrawer(job, this.#known, (position) => this.open(position, { inPlace: true }));
    const host = {
      run: app.run,
      lookUp: () => this.lookUp(),
      toast: (...shown) => app.toast.show(...shown),
      attempt: (work) => app.toast.attempt(work),
    };
    this.#desk = new Desk(job, {
      ...host,
      known: this.#known,
      marks: (side) => this.#drawer.marks(side),
      steered: (steering) => this.#lookahead.steered(this.#desk.position, steering),
    });
    this.#side = new Side(job, {
      ...host,
      findings,
      open: (position) => this.open(position),
      insert: (text) => this.#desk.field.insert(text),
      resources: () => this.#lookahead.resources,
      reload: () => this.reload(),
    });
    this.#finder = new Finder(job, {
      ...host,
      changed: () => this.#refilter(),
      step: (by) => this.step(by, { focus: false, around: true }),
      positions: () => this.#positions,
      position: () => this.#desk.position,
      replaced: () => this.#desk.adopt(),
    });
    this.#grid = new Grid(this.#drawer, this.#desk.element);
    this.#status = new StatusBar(app.run);
    this.commands = commandsOf(this, { desk: this.#desk, side: this.#side, finder: this.#finder, toast: app.toast });
    const sheet = table(job.document, job.rows.length, this.#grid.element, this.#nothing);
    sheet.addEventListener("copy", copySelection);
    this.nodes = {
      top: [this.#toolbar, this.#finder.element],
      body: [el("div.columns", {}, sheet, this.#side.element), this.#status.element],
    };
    fill(this.#toolbar, toolbarNodes(job.document, this.#finder, app.run));
    job.onChange = (change) => this.#changed(change);
  }

  /** To be called once the nodes are in the page. With no position, it opens the first segment that is left to do. */
  start(position) {
    this.#list();
    const left = this.#positions.find((other) => !["confirmed", "locked"].includes(this.job.view(other).status));
    this.open(this.job.conflicts[0] ?? (this.job.rows[position] ? position : (left ?? 0)));
  }

  /** The page is shown again, after another. */
  entered() {
    this.#desk.field.focus();
    this.#app.moved(this.#desk.position);
  }

  close() {
    this.#turn += 1;
    this.#desk.offer.clear("");
    this.#lookahead.keepOnly([]);
    this.job.onChange = () => {};
    return this.job.save();
  }

  /** Updates the status bar, and returns the banners that the document calls for. */
  render() {
    const { catalogue, run } = this.#app;
    this.#status.render(this.job, this.#app);
    return troubles(this.job, catalogue, this.#desk.position, { open: (position) => this.open(position), run });
  }

  /** Fetches again all that another page or person may have changed, and repairs the open segment with it. */
  async reload() {
    const [document] = await Promise.all([
      api.readDocument(this.job.document.id),
      this.#app.catalogue.refresh(),
      this.job.sync(),
    ]);
    Object.assign(this.job.document, document);
    fill(this.#toolbar, toolbarNodes(document, this.#finder, this.#app.run));
    this.#lookahead.keepOnly([]);
    this.#desk.refresh();
    this.#app.render();
    this.lookUp();
  }

  /** The model has loaded, or another decoder is chosen. */
  decoderMayHaveChanged() {
    if (this.#decoder !== this.#lookahead.decoder) this.lookUp();
  }

  keyPressed(event, command) {
    if (this.#desk.position !== null) this.#desk.keyPressed(event, command);
    if (event.target === this.#desk.field.element && event.key.length === 1) this.#grid.revealDesk();
  }

  open(position, { focus = true, inPlace = false } = {}) {
    if (!this.#positions.includes(position)) this.#finder.clear();
    this.#desk.open(position);
    this.#grid.open(position, { inPlace });
    this.#side.moved();
    if (focus) this.#desk.field.focus();
    this.#app.moved(position);
    this.lookUp();
  }

  step(by, { focus = true, around = false } = {}) {
    const index = this.#positions.indexOf(this.#desk.position) + by;
    const position = around ? this.#positions.at(index % this.#positions.length) : this.#positions[index];
    if (position !== undefined) this.open(position, { focus });
  }

  confirm(next = (position) => this.#following(position, ({ locked }) => !locked)) {
    const { position } = this.#desk;
    if (!this.#desk.confirm()) return;
    // The translator moves on at once. Only the next look-up waits for the memory to have this segment.
    const confirming = (this.#confirming = this.job.save().then(() => this.#confirmed(position, confirming)));
    const [following] = next(position);
    this.open(following ?? position);
    if (following === undefined) confirming.then(() => this.#reportEnd());
  }

  nextUntranslated() {
    const untranslated = (position) => {
      const empty = ({ status }) => status === "empty";
      return [...this.#following(position, empty), ...this.#following(-1, empty)].filter((other) => other !== position);
    };
    if (this.#desk.touched && this.#desk.row.state !== "empty") return this.confirm(untranslated);
    const [position] = untranslated(this.#desk.position);
    return position === undefined ? this.#app.toast.show("No other segment is untranslated.") : this.open(position);
  }

  /** Back to the target. From there, it hides the grey suggestion, and then ends a search. */
  escape() {
    const { field, offer } = this.#desk;
    const typing = document.activeElement === field.element;
    if (typing ? !offer.continuation.showing && !this.#desk.skipped : !this.#positions.length) this.#finder.clear();
    if (typing) offer.continuation.dismiss();
    field.focus();
    this.#grid.revealDesk();
  }

  askForRow() {
    askForRow(this.job.rows.length, (position) => this.open(position));
  }

  askForResources() {
    askToChange(this.job.document, this.#app.catalogue, () => this.#app.toast.attempt(() => this.reload()));
  }

  export() {
    return this.#app.toast.attempt(async () => {
      await this.job.save();
      const unsaved = this.job.drafts.size;
      if (unsaved)
        throw new Error(`Not exported: the file would lack your text in ${count(unsaved, "unsaved segment")}.`);
      await api.exportDocument(this.job.document);
      const { empty, draft } = this.job.progress;
      const left = empty.segments + draft.segments;
      this.#app.toast.show(left ? `Exported, with ${count(left, "segment")} not confirmed.` : "Exported.");
    });
  }

  async lookUp() {
    const turn = ++this.#turn;
    const current = () => turn === this.#turn;
    // Coming back online looks it up again by itself.
    const retry = ({ code }) =>
      api.isPassing(code) && setTimeout(() => current() && this.#app.online && this.lookUp(), RETRY_MS);
    const { position, source, locked } = this.#desk.row;
    const ahead = this.#following(position, ({ status }) => status !== "locked", PREFETCHED);
    this.#decoder = this.#lookahead.decoder;
    this.#desk.offer.clear(source);
    this.#lookahead.keepOnly([position, ...ahead]);
    await this.#confirming;
    const references = current() && (await this.#lookahead.references(position).catch((error) => ({ error })));
    if (!current()) return;
    if (references.error) {
      this.#side.matches.fail(references.error.message);
      this.#desk.offer.panel.fail(references.error);
      return retry(references.error);
    }
    this.#desk.references = references;
    this.#side.matches.show(references.matches, source);
    this.#side.terms.show(references.terms);
    if (locked) return;
    const recording = this.#lookahead.repair(position, references);
    this.#desk.offer.play(recording);
    await recording.ended;
    if (recording.error) return retry(recording.error);
    await this.#lookahead.prefetch(ahead, current);
  }

  /** The first listed rows after `position` that pass a test. */
  #following(position, passes, limit = 1) {
    const found = [];
    for (const other of this.#positions) {
      if (other > position && passes(this.job.view(other)) && found.push(other) === limit) break;
    }
    return found;
  }

  #confirmed(position, confirming) {
    if (this.#confirming === confirming) this.#confirming = null;
    if (this.job.view(position).status === "conflict" && !this.#desk.touched) this.open(position);
    this.#side.confirmed();
  }

  #reportEnd() {
    const { empty, draft } = this.job.progress;
    const left = empty.segments + draft.segments;
    if (this.job.drafts.size) return;
    if (left)
      this.#app.toast.show(
        `That was the last one here. ${count(left, "segment is", "segments are")} not confirmed yet.`,
      );
    else
      this.#app.toast.show(
        `Every segment is confirmed. ${keysOf("checks")} checks the document, and ${keysOf("export")} exports it.`,
      );
  }

  #changed({ positions, replaced, findings }) {
    const underUs = replaced.get(this.#desk.position);
    if (underUs) this.#desk.replaced(underUs);
    if (findings) this.#known.findings.set(...findings);
    const filled = [...replaced.values()].filter(({ byUs }) => byUs).length;
    if (findings?.[1].length) {
      const [position, [{ message }]] = findings;
      this.#app.toast.show(
        `Segment ${position + 1} is confirmed, with a warning. ${message}`,
        ["Go back", () => this.open(position)],
        "warning",
      );
    } else if (filled) {
      this.#app.toast.show(`Filled in ${count(filled, "repetition")}.`);
    }
    this.#redraw(positions);
    this.#app.render();
  }

  #redraw(positions) {
    const { position } = this.#desk;
    if (position !== null && (!positions || positions.includes(position))) this.#desk.render();
    if (!positions || positions.some((other) => other !== position)) this.#grid.redraw(positions);
  }

  #list() {
    this.#drawer.search = this.#finder.search;
    this.#positions = filtered(this.job, this.#finder.filter, this.#drawer.search, this.#known);
    this.#finder.showCount(this.#positions.length);
    const showAll = button("Show all segments", () => (this.#finder.clear(), this.escape()), { command: "escape" });
    fill(
      this.#nothing,
      !this.#positions.length && emptyState("No segment fits", "Change the filter or the search.", showAll),
    );
    this.#grid.show(this.#positions);
  }

  async #refilter() {
    if (this.#finder.filter === "findings") await this.#side.showChecks();
    this.#list();
    const { position } = this.#desk;
    if (this.#positions.length && !this.#positions.includes(position))
      return this.open(this.#positions[0], { focus: false });
    this.#desk.renderSource();
    return this.#grid.open(position);
  }
}

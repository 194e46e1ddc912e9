// An open document: the grid with the desk in it, what stands beside them, and moving from segment to segment.

import { Desk } from "../desk/desk.js";
import { copySelection } from "../desk/target.js";
import { button, el, emptyState, fill } from "../dom.js";
import { Grid } from "../grid/grid.js";
import { RowDrawer } from "../grid/row.js";
import { filtered, repetitions } from "../job/filters.js";
import { Findings } from "../job/findings.js";
import { Lookahead } from "../job/lookahead.js";
import * as api from "../server/api.js";
import { Side } from "../side/side.js";
import { commandsOf } from "./commands.js";
import { Finder } from "./finder.js";
import { table, toolbarNodes } from "./layout.js";
import { LookUp } from "./look-up.js";
import { reportConfirm, reportEnd } from "./outcomes.js";
import { StatusBar } from "./status.js";
import { troubles } from "./troubles.js";

const PREFETCHED = 2;

export class Workbench {
  #toolbar = el("div.toolbar");
  #nothing = el("div.nothing");
  /** The rows that the grid lists. They stay as they are until the filter changes, however they are edited. */
  #positions = [];
  #app;
  #known;
  #lookUp;
  #drawer;
  #desk;
  #grid;
  #side;
  #finder;
  #status;
  /** Whether the last confirm brought a warning, which no other message may then replace. */
  #warned = false;

  /** `app` has catalogue, stream, toast, online, signedInAs, run(command, index), render() and moved(position). */
  constructor(job, app) {
    this.job = job;
    this.#app = app;
    const findings = new Findings(job, (positions) => (this.#redraw(positions), this.#side.findingsChanged()));
    this.#known = { findings, repeated: repetitions(job.rows) };
    const lookahead = new Lookahead(job, app.catalogue, app.stream);
    this.#drawer = new RowDrawer(job, this.#known, (position) => this.open(position, { inPlace: true }));
    const host = {
      run: app.run,
      lookUp: () => this.#lookUp.run(),
      toast: (...shown) => app.toast.show(...shown),
      attempt: (work) => app.toast.attempt(work),
      resources: () => lookahead.resources,
    };
    this.#desk = new Desk(job, {
      ...host,
      known: this.#known,
      marks: (side) => this.#drawer.marks(side),
      steered: (steering) => lookahead.steered(this.#desk.position, steering),
    });
    this.#side = new Side(job, {
      ...host,
      findings,
      open: (position) => this.open(position),
      insert: (text) => this.#desk.field.insert(text),
      reload: () => this.reload(),
      corrected: () => this.#desk.renew(),
    });
    this.#finder = new Finder(job, {
      ...host,
      changed: () => this.#refilter(),
      step: (by) => this.step(by, { focus: false, around: true }),
      positions: () => this.#positions,
      position: () => this.#desk.position,
      replaced: () => this.#desk.adopt(),
    });
    this.#lookUp = new LookUp(lookahead, this.#desk, this.#side, {
      ahead: () => this.#following(this.#desk.position, ({ locked }) => !locked, PREFETCHED),
      online: () => app.online,
      refreshCatalogue: () => app.catalogue.refresh().then(() => app.render()),
    });
    this.#grid = new Grid(this.#drawer, this.#desk.element);
    this.#status = new StatusBar(app.run);
    this.commands = commandsOf(this, { desk: this.#desk, side: this.#side, finder: this.#finder }, app);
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

  /** The page is shown again, after another, perhaps by a link to a row. */
  entered(position) {
    this.open(this.job.rows[position] ? position : this.#desk.position);
  }

  close() {
    this.#lookUp.stop();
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
    this.#lookUp.stop();
    this.#desk.refresh();
    this.#app.render();
    this.#lookUp.run();
  }

  /** The model has loaded, or another decoder is chosen. */
  decoderMayHaveChanged() {
    if (this.#lookUp.outdated) this.#lookUp.run();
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
    this.#lookUp.run();
  }

  step(by, { focus = true, around = false } = {}) {
    const index = this.#positions.indexOf(this.#desk.position) + by;
    const position = around ? this.#positions.at(index % this.#positions.length) : this.#positions[index];
    if (position !== undefined) this.open(position, { focus });
  }

  confirm(next = (position) => this.#following(position, ({ locked }) => !locked)) {
    const { position } = this.#desk;
    if (!this.#positions.length || !this.#desk.confirm()) return;
    this.#warned = false;
    const confirming = this.job.save().then(() => this.#confirmed(position));
    this.#lookUp.waitFor(confirming);
    const [following] = next(position);
    this.open(following ?? position);
    if (following === undefined) confirming.then(() => this.#warned || reportEnd(this.job, this.#app.toast));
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

  /** The first listed rows after `position` that pass a test. */
  #following(position, passes, limit = 1) {
    const found = [];
    for (const other of this.#positions) {
      if (other > position && passes(this.job.view(other)) && found.push(other) === limit) break;
    }
    return found;
  }

  #confirmed(position) {
    if (this.job.view(position).status === "conflict" && !this.#desk.touched) this.open(position);
    this.#side.confirmed();
  }

  #changed({ positions, replaced, findings, differing }) {
    const underUs = replaced.get(this.#desk.position);
    if (underUs) this.#desk.replaced(underUs);
    this.#known.findings.forget(replaced.keys());
    if (findings) this.#known.findings.set(...findings);
    const open = (position) => this.open(position);
    if (reportConfirm({ findings, replaced, differing }, this.#app.toast, open)) this.#warned = true;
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
    this.#desk.showHits();
    return this.#grid.open(position);
  }
}

// An open document: the server's rows, the translator's unsaved text on top of them, and the traffic between the two.

import { preferences } from "../preferences.js";
import { isBlank, same, textOf } from "../segment.js";
import * as api from "../server/api.js";
import { own } from "../storage.js";
import { Drafts } from "./drafts.js";
import { keep } from "./kept.js";
import { placeOf } from "./records.js";

const SAVE_AFTER_MS = 400;
const ROWS_A_SAVE = 100;
const UNKNOWN_VERSION = -1;

/** Whether a draft is to end up confirmed: by a confirm, or by the undo of a replacement. */
const confirming = (draft) => Boolean(draft.confirm || draft.details.confirmed);

export class Job {
  /**
   * Called with {positions, replaced, findings, differing}. `replaced` maps each row that was rewritten under us to its
   * old self. After a confirm, `differing` is {position, positions} if confirmed repetitions have other text.
   */
  onChange = () => {};
  /** Why the last exchange with the server failed, or null. */
  fault = null;
  /**
   * Why this job has ended, and the document must be opened anew, or null: a backup was "restored", the document is
   * "gone", its rows were "recut", or the drafts are "released" to other tabs. It then sends nothing more.
   */
  ended = null;
  /** Whether the connection was lost, after which the same address may serve another database. */
  interrupted = false;
  #revision;
  #layout;
  /** The version that each row got from our own last save of it. */
  #saved = new Map();
  #server;
  /** The server's {message, code} for each draft that it will not take. */
  #refusals = new Map();
  /** Calls go one at a time, so that a poll never mistakes our own save for a colleague's. */
  #traffic = Promise.resolve();
  #timer = null;

  constructor(document, { revision, restored, layout, progress, rows }, server = api) {
    Object.assign(this, { document, progress, restored, rows, drafts: new Drafts(document, rows) });
    this.#revision = revision;
    this.#layout = layout;
    this.#server = server;
  }

  /** Takes over the drafts that other tabs have left, as far as `drafts.callRoll()` has found them gone. */
  adopt() {
    for (const position of this.drafts.adopt()) {
      // After a restore a version can stand for another text, so only the texts say whether the row has changed.
      this.drafts.set(position, { ...this.drafts.get(position), version: UNKNOWN_VERSION });
      this.#rebase(position);
    }
  }

  /** Leaves what is unsent to the next tab that opens the document. */
  close() {
    this.ended ??= "released";
    this.drafts.close();
  }

  /** A row as the translator sees it. Its `status` is a state, or locked, waiting (to be confirmed), refused or conflict. */
  view(position) {
    const [row, draft] = [this.rows[position], this.drafts.get(position)];
    if (!draft) return { ...row, status: row.locked ? "locked" : row.state };
    const state = isBlank(draft.target) ? "empty" : "draft";
    const trouble = this.#inConflict(position) ? "conflict" : this.#refusals.has(position) && "refused";
    const standing = same(draft.target, row.target) && !confirming(draft) ? row.warnings : [];
    const { origin = row.origin, score = row.score, warnings = standing } = draft.details;
    return {
      ...row,
      target: draft.target,
      state,
      origin,
      score,
      warnings,
      status: trouble || (confirming(draft) ? "waiting" : state),
    };
  }

  /** Whether a row is confirmed, or will be once its draft is sent. */
  isConfirmed(position) {
    const [row, draft] = [this.rows[position], this.drafts.get(position)];
    if (draft && confirming(draft)) return true;
    // Saving the text that a row has already leaves it confirmed.
    return row.state === "confirmed" && same(row.target, (draft ?? row).target);
  }

  get conflicts() {
    return this.drafts
      .entries()
      .map(([position]) => position)
      .filter((position) => this.#inConflict(position));
  }

  /** [position, message, code] for each draft that the server will not take. */
  get refusals() {
    return [...this.#refusals].map(([position, { message, code }]) => [position, message, code]);
  }

  context(position) {
    const text = (row) => (row ? textOf(row.source) : "");
    return {
      before: text(this.rows[position - 1]),
      after: text(this.rows[position + 1]),
      key: this.rows[position].key,
    };
  }

  /** `details` go to the server with the text. `seen` is the row that the translator started from, if not the latest. */
  edit(position, target, { details = {}, confirm = false, seen = this.rows[position] } = {}) {
    this.editMany([{ position, target, details, confirm, seen }]);
  }

  editMany(edits) {
    for (const { position, target, details = {}, confirm = false, seen = this.rows[position] } of edits) {
      const begun = this.drafts.get(position) ?? { version: seen.version, base: seen.target };
      this.drafts.set(position, { ...begun, target, details, confirm });
      this.#refusals.delete(position);
      this.#rebase(position);
    }
    this.#changed(edits.map((edit) => edit.position));
    // Not put off by each keystroke, or someone who types without a pause would never be saved.
    this.#timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  /** Ends a conflict: the draft is sent over the other text, or is dropped for it. */
  resolve(position, keepMine) {
    const { version, target } = this.rows[position];
    if (keepMine) this.drafts.set(position, { ...this.drafts.get(position), version, base: target });
    else this.drafts.delete(position);
    this.#changed([position]);
    return this.save();
  }

  retry() {
    this.#refusals.clear();
    return this.save();
  }

  /** Resolves when the server has been offered every draft, whether it took them or not. */
  save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    return this.#inTurn(() => this.#push());
  }

  /** The same, and then fetches what others have changed. */
  sync() {
    return this.#inTurn(() => this.#push().then(() => this.#pull()));
  }

  /** Saves all text, for a request about what the server has. It throws unless these rows' text has got there. */
  async settle(positions) {
    await this.sync();
    if (this.fault) throw this.fault;
    if (this.ended) throw new Error("The segments have just been changed. Look at them again.");
    const unsaved = positions.find((position) => this.drafts.get(position));
    if (unsaved !== undefined) throw new Error(`Segment ${unsaved + 1} has text that is not saved yet.`);
  }

  /** Holds saves and polls back during a request that recuts the rows, which would end the job half-way through it. */
  withoutTraffic(request) {
    const answer = this.#traffic.then(request);
    this.#traffic = answer.catch(() => {});
    return answer;
  }

  /** Where one of this job's rows is among later ones; or if it is gone, the row after its nearest that is not. */
  positionIn(rows, position) {
    const now = (at) => placeOf(this.rows[at]?.id ?? at, rows);
    if (!this.rows[position] || now(position) !== undefined) return this.rows[position] && now(position);
    const before = this.rows.slice(0, position).findLastIndex((_, at) => now(at) !== undefined);
    const after = this.rows.findIndex((_, at) => at > position && now(at) !== undefined);
    return Math.max(0, Math.min(before < 0 ? 0 : now(before) + 1, (after < 0 ? rows.length : now(after)) - 1));
  }

  #inTurn(work) {
    const ended = (fault) => {
      if (fault && !(fault instanceof api.Refusal)) reportError(fault);
      this.fault = fault;
      this.#changed([]);
    };
    const failed = (fault) => (fault.code === "unknown_document" ? (this.#end("gone"), ended(null)) : ended(fault));
    return (this.#traffic = this.#traffic.then(work).then(() => ended(null), failed));
  }

  async #push() {
    if (!this.#holds(this.drafts.entries().map(([position]) => position))) return;
    if (this.fault || this.interrupted) {
      const { created } = await this.#server.readDocument(this.document.id);
      if (created !== this.document.created) this.#end("gone");
      // The last save may have got through with its answer lost, and must be known for ours before another is sent.
      await this.#pull();
      this.interrupted = false;
    }
    const ready = this.drafts
      .entries()
      .filter(([position]) => !this.#inConflict(position) && !this.#refusals.has(position));
    const positions = (confirm) => ready.filter(([, draft]) => draft.confirm === confirm).map(([position]) => position);
    const drafts = positions(false);
    for (const position of positions(true)) await this.#send([position]);
    for (let at = 0; at < drafts.length; at += ROWS_A_SAVE) await this.#send(drafts.slice(at, at + ROWS_A_SAVE));
  }

  async #send(wanted) {
    const positions = wanted.filter((position) => this.drafts.get(position) && !this.#inConflict(position));
    if (!positions.length || !this.#holds(positions)) return;
    for (const position of positions)
      this.drafts.set(position, { ...this.drafts.get(position), sent: this.drafts.get(position).target });
    const sent = new Map(positions.map((position) => [position, this.drafts.get(position)]));
    let answer;
    try {
      answer = await this.#put(sent);
    } catch (error) {
      return this.#refused(positions, error);
    }
    if (this.ended) return;
    for (const [position, draft] of sent) {
      // The translator may have typed on, or confirmed, meanwhile.
      const now = this.drafts.get(position);
      const confirmed = draft.confirm ? sent.size === 1 : confirming(draft) && !now?.confirm;
      if (now && same(now.target, draft.target) && (confirmed || !confirming(now))) this.drafts.delete(position);
    }
    this.#merge(answer, sent);
  }

  /** Whether the drafts of these rows are still this tab's to send. */
  #holds(positions) {
    if (positions.some((position) => this.drafts.taken(position))) this.ended ??= "released";
    return !this.ended;
  }

  #put(sent) {
    const signed = { author: preferences.name || undefined, restored: this.restored };
    const saves = [...sent].map(([position, { target, version, details }]) => ({
      position,
      target,
      version,
      ...details,
    }));
    const [[position, { confirm }]] = sent;
    if (!confirm || sent.size > 1) return this.#server.saveRows(this.document.id, { rows: saves, ...signed });
    return this.#server.saveRow(this.document.id, position, { ...saves[0], position: undefined, confirm, ...signed });
  }

  async #refused(positions, error) {
    const ofTheRows = error instanceof api.Refusal && !api.isPassing(error.code) && error.code !== "unknown_document";
    if (!ofTheRows) throw error;
    if (error.code === "conflict") {
      const before = this.#revision;
      await this.#pull();
      if (this.ended || this.#revision !== before) return this.#send(positions);
    }
    // One bad row refuses all that were sent with it.
    if (positions.length > 1 && error.code !== "forbidden") {
      for (const position of positions) await this.#send([position]);
      return undefined;
    }
    for (const position of positions) this.#refusals.set(position, error);
    return this.#changed(positions);
  }

  async #pull() {
    if (this.ended) return;
    const answer = await this.#server.rows(this.document.id, this.#revision);
    if (this.ended) return;
    // A data folder that was copied back has no new token, but an older revision.
    if (answer.restored !== this.restored || answer.revision < this.#revision) return this.#rolledBack();
    this.#revision = answer.revision;
    this.#merge(answer);
  }

  async #rolledBack() {
    const { id } = this.document;
    const [{ created }, { rows, layout }] = await Promise.all([this.#server.readDocument(id), this.#server.rows(id)]);
    const sources = (all) => all.map(({ source }) => source);
    const alike = layout !== this.#layout || same(sources(rows), sources(this.rows));
    if (created === this.document.created && alike) this.#end("restored", rows);
    else this.#end("gone");
  }

  /** Keeps the translator's saved work that the server has lost. `rows` are what it has instead. */
  #end(reason, rows = []) {
    if (this.ended) return;
    this.ended = reason;
    const author = preferences.name || own.name;
    const worked = ({ origin, state }) => origin === "typed" || (state === "confirmed" && origin !== "file");
    const ours = (row) => this.#saved.get(row.position) === row.version || (worked(row) && row.author === author);
    const undone = (row, now) =>
      !same(row.target, now?.target) || (row.state === "confirmed" && now.state !== row.state);
    const saved = this.rows.filter((row) => !isBlank(row.target) && !this.drafts.get(row.position));
    const lost = saved.filter((row) => ours(row) && undone(row, rows[placeOf(row.id ?? row.position, rows)]));
    keep(this.document, lost, rows);
  }

  /** With `sent`, the answer is to our own save: its other rows are repetitions that our confirm filled in. */
  #merge({ rows, layout, progress, findings, differing }, sent) {
    if (layout !== this.#layout) return void (this.ended ??= "recut");
    const newer = rows.filter((row) => row.version > this.rows[row.position].version);
    const replaced = new Map();
    for (const row of newer) {
      if (!sent?.has(row.position)) replaced.set(row.position, { row: this.rows[row.position], byUs: Boolean(sent) });
      else this.#saved.set(row.position, row.version);
      this.rows[row.position] = row;
      this.#rebase(row.position, Boolean(sent));
    }
    this.progress = progress;
    const positions = [...new Set([...newer.map((row) => row.position), ...(sent?.keys() ?? [])])];
    this.#changed(positions, {
      replaced,
      findings: findings && [rows[0].position, findings],
      differing: differing?.length ? { position: rows[0].position, positions: differing } : undefined,
    });
  }

  /** A newer row is no conflict if its text is ours, or is the one that we started from. */
  #rebase(position, ours = false) {
    const [row, draft] = [this.rows[position], this.drafts.get(position)];
    if (!draft || draft.version === row.version) return;
    if (ours || [draft.base, draft.sent, draft.target].some((text) => same(text, row.target))) {
      this.drafts.set(position, { ...draft, version: row.version, base: row.target });
    }
  }

  #inConflict(position) {
    return this.drafts.get(position).version !== this.rows[position].version;
  }

  #changed(positions, more) {
    this.onChange({ positions, replaced: new Map(), ...more });
  }
}

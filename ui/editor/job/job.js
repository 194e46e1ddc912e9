// An open document: the server's rows, the translator's unsaved text on top of them, and the traffic between the two.

import { preferences } from "../preferences.js";
import { isBlank, same, textOf } from "../segment.js";
import * as api from "../server/api.js";
import { Drafts } from "./drafts.js";

const SAVE_AFTER_MS = 400;
const ROWS_A_SAVE = 100;

export class Job {
  /** Called with {positions, replaced, findings}. `replaced` maps each row that was rewritten under us to its old self. */
  onChange = () => {};
  /** Why the last exchange with the server failed, or null. */
  fault = null;
  #revision;
  #server;
  /** The server's reason for each draft that it will not take. */
  #refusals = new Map();
  /** Calls go one at a time, so that a poll never mistakes our own save for a colleague's. */
  #traffic = Promise.resolve();
  #timer = null;

  constructor(document, { revision, progress, rows }, server = api) {
    Object.assign(this, { document, progress, rows, drafts: new Drafts(document) });
    this.#revision = revision;
    this.#server = server;
    for (const [position] of this.drafts.entries()) {
      if (rows[position]) this.#rebase(position);
      else this.drafts.delete(position);
    }
  }

  /** A row as the translator sees it. Its `status` is a state, or locked, waiting (to be confirmed), refused or conflict. */
  view(position) {
    const [row, draft] = [this.rows[position], this.drafts.get(position)];
    if (!draft) return { ...row, status: row.locked ? "locked" : row.state };
    const state = isBlank(draft.target) ? "empty" : "draft";
    const trouble = this.#inConflict(position) ? "conflict" : this.#refusals.has(position) && "refused";
    const { origin = row.origin, score = row.score } = draft.details;
    return {
      ...row,
      target: draft.target,
      state,
      origin,
      score,
      status: trouble || (draft.confirm ? "waiting" : state),
    };
  }

  get conflicts() {
    return this.drafts
      .entries()
      .map(([position]) => position)
      .filter((position) => this.#inConflict(position));
  }

  /** [position, message] for each draft that the server will not take. */
  get refusals() {
    return [...this.#refusals];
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

  #inTurn(work) {
    const ended = (fault) => {
      if (fault && !(fault instanceof api.Refusal)) reportError(fault);
      this.fault = fault;
      this.#changed([]);
    };
    return (this.#traffic = this.#traffic.then(work).then(() => ended(null), ended));
  }

  async #push() {
    // The last save may have got through with its answer lost, and must be known for ours before another is sent.
    if (this.fault && this.drafts.size) await this.#pull();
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
    if (!positions.length) return;
    for (const position of positions)
      this.drafts.set(position, { ...this.drafts.get(position), sent: this.drafts.get(position).target });
    const sent = new Map(positions.map((position) => [position, this.drafts.get(position)]));
    let answer;
    try {
      answer = await this.#put(sent);
    } catch (error) {
      return this.#refused(positions, error);
    }
    for (const [position, draft] of sent) {
      // The translator may have typed on, or confirmed, meanwhile.
      const now = this.drafts.get(position);
      if (now && same(now.target, draft.target) && (!now.confirm || (draft.confirm && sent.size === 1)))
        this.drafts.delete(position);
    }
    this.#merge(answer, sent);
  }

  #put(sent) {
    const author = preferences.name || undefined;
    const saves = [...sent].map(([position, { target, version, details }]) => ({
      position,
      target,
      version,
      ...details,
    }));
    const [[position, { confirm }]] = sent;
    if (!confirm || sent.size > 1) return this.#server.saveRows(this.document.id, { rows: saves, author });
    return this.#server.saveRow(this.document.id, position, { ...saves[0], position: undefined, confirm, author });
  }

  async #refused(positions, error) {
    if (!(error instanceof api.Refusal) || api.isPassing(error.code)) throw error;
    if (error.code === "conflict") {
      const before = this.#revision;
      await this.#pull();
      if (this.#revision !== before) return this.#send(positions);
    }
    // One bad row refuses all that were sent with it.
    if (positions.length > 1 && error.code !== "forbidden") {
      for (const position of positions) await this.#send([position]);
      return undefined;
    }
    for (const position of positions) this.#refusals.set(position, error.message);
    return this.#changed(positions);
  }

  async #pull() {
    const answer = await this.#server.rows(this.document.id, this.#revision);
    this.#revision = answer.revision;
    this.#merge(answer);
  }

  /** With `sent`, the answer is to our own save: its other rows are repetitions that our confirm filled in. */
  #merge({ rows, progress, findings }, sent) {
    const newer = rows.filter((row) => row.version > this.rows[row.position].version);
    const replaced = new Map();
    for (const row of newer) {
      if (!sent?.has(row.position)) replaced.set(row.position, { row: this.rows[row.position], byUs: Boolean(sent) });
      this.rows[row.position] = row;
      this.#rebase(row.position, Boolean(sent));
    }
    this.progress = progress;
    const positions = [...new Set([...newer.map((row) => row.position), ...(sent?.keys() ?? [])])];
    this.#changed(positions, { replaced, findings: findings && [rows[0].position, findings] });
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

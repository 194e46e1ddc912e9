// Text that the server does not have yet. It is in the browser's storage from the keystroke until the server's answer.
// A stored draft names its holder, the one tab that shows and sends it. Another takes it over once that tab is gone.

import { own } from "../storage.js";
import { fits, newKey, placed, recordOf, records, volatile } from "./records.js";
import { RollCall } from "./roll-call.js";

export const unsavedCount = (document) => records(document).filter(({ record }) => !record.kept).length;

export const forgetDrafts = (document) => records(document).forEach(({ key }) => own.write(key, null));

/** A draft is {target, version, base, sent?, confirm?, details}: `base` is the text that the row had at `version`. */
export class Drafts {
  #drafts = new Map();
  #keys = new Map();
  #takenKeys = new Set();
  #rollCall = new RollCall((keys) => keys.forEach((key) => this.#takenKeys.add(key)));
  #holder = this.#rollCall.name;
  #absent = new Set();
  #document;
  #rows;

  constructor(document, rows) {
    this.#document = document;
    this.#rows = rows;
  }

  get size() {
    return this.#drafts.size;
  }

  get volatile() {
    return volatile();
  }

  get closed() {
    return this.#holder === null;
  }

  entries() {
    return [...this.#drafts];
  }

  get(position) {
    return this.#drafts.get(position);
  }

  set(position, draft) {
    if (!this.#keys.has(position) || this.taken(position)) this.#keys.set(position, newKey(this.#document, position));
    this.#drafts.set(position, draft);
    const record = recordOf(draft, this.#document, this.#rows[position]);
    own.write(this.#keys.get(position), { ...record, holder: this.#holder });
  }

  delete(position) {
    if (this.#keys.has(position) && !this.taken(position)) own.write(this.#keys.get(position), null);
    this.#drafts.delete(position);
    this.#keys.delete(position);
  }

  /** Whether another tab has taken this draft over, as this one was frozen and did not answer. */
  taken(position) {
    const key = this.#keys.get(position);
    const record = own.read(key);
    // A record is also gone when the browser's data has been cleared, and then this is the only copy.
    return record ? record.holder !== this.#holder : this.#takenKeys.has(key);
  }

  /** Finds out which of the other tabs with drafts of this document are gone. */
  async callRoll() {
    const holders = this.closed ? [] : this.#others().map(({ record }) => record.holder);
    this.#absent = await this.#rollCall.absent(holders.filter(Boolean));
  }

  /** Whether a tab that is gone has left text for a row that has a draft here. */
  get contested() {
    return this.#unheld().some(({ position }) => this.#drafts.has(position));
  }

  /** The records that no tab holds, for rows with no draft here. Of several for one row, it is the latest. */
  get abandoned() {
    const inOrder = this.#unheld()
      .filter(({ position }) => !this.#drafts.has(position))
      .sort((one, other) => (one.record.time ?? 0) - (other.record.time ?? 0));
    return [...new Map(inOrder.map((found) => [found.position, found])).values()];
  }

  /** Takes over the abandoned drafts, and returns their positions. */
  adopt() {
    const found = this.abandoned;
    for (const { key, position, record } of found) {
      own.write(key, { ...record, holder: this.#holder });
      this.#keys.set(position, key);
      this.#drafts.set(position, record);
    }
    if (found.length) this.#rollCall.announceTaken(found.map(({ key }) => key));
    return found.map(({ position }) => position);
  }

  /** Leaves the drafts to whichever tab next opens the document. */
  close() {
    for (const [position, key] of this.#keys) {
      const record = own.read(key);
      if (record && !this.taken(position)) own.write(key, { ...record, holder: null });
    }
    this.#holder = null;
    this.#rollCall.close();
  }

  #unheld() {
    return this.#others().filter(({ record: { holder } }) => !holder || this.#absent.has(holder));
  }

  #others() {
    return placed(records(this.#document), this.#rows).filter(
      (found) => found.record.holder !== this.#holder && !found.record.kept && fits(found, this.#rows),
    );
  }
}

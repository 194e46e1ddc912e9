// Text that the server does not have yet. It is in the browser's storage from the keystroke until the server's answer.

import { same } from "../segment.js";
import { keysUnder, read, write } from "../storage.js";

// The date tells a document from one that had its number in another database behind the same address.
const prefixOf = ({ id, created }) => `unsaved.${id}@${created}.`;

export const unsavedCount = (document) => keysUnder(prefixOf(document)).length;

export const forgetDrafts = (document) => keysUnder(prefixOf(document)).forEach((key) => write(key, null));

/** A draft is {target, version, base, sent?, confirm?, details}: `base` is the text that the row had at `version`. */
export class Drafts {
  /** Whether the browser has refused to store one, which then lasts only as long as the tab. */
  volatile = false;
  #drafts = new Map();
  #prefix;

  constructor(document) {
    this.#prefix = prefixOf(document);
    // One key a segment: a keystroke writes little, and two tabs do not undo each other's work.
    for (const key of keysUnder(this.#prefix)) {
      const draft = read(key);
      if (draft?.target !== undefined) this.#drafts.set(Number(key.slice(this.#prefix.length)), draft);
    }
  }

  get size() {
    return this.#drafts.size;
  }

  entries() {
    return [...this.#drafts];
  }

  get(position) {
    return this.#drafts.get(position);
  }

  set(position, draft) {
    this.#drafts.set(position, draft);
    if (!write(this.#prefix + position, draft)) this.volatile = true;
  }

  delete(position) {
    const stored = read(this.#prefix + position);
    // What another tab has stored there since is that tab's to send.
    if (this.volatile || same(stored?.target, this.#drafts.get(position)?.target)) write(this.#prefix + position, null);
    this.#drafts.delete(position);
    this.volatile &&= this.#drafts.size > 0;
  }
}

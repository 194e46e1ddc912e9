// Rebuild a target from the events of an edit stream. backend/replay.py is the same in Python.

import { fromTokens, trimmed } from "./segment.js";

export class BrokenStreamError extends Error {}

export class Replay {
  /** In reading order. Deleted tokens stay in place, marked, so that they can be shown struck out. */
  tokens = [];
  #byId = new Map();
  #applied = 0;

  apply(event) {
    if (event.seq !== this.#applied) {
      throw new BrokenStreamError(`expected event ${this.#applied}, got ${event.seq}`);
    }
    this.#applied += 1;
    switch (event.type) {
      case "start":
        this.tokens = event.tokens.map(({ id, text, code }) => this.#claim({ id, text, code }));
        break;
      case "delete":
        for (const { id } of event.tokens) this.#living(id).deleted = true;
        break;
      case "open":
        for (const { after, ids } of event.gaps) {
          const at = after === null ? 0 : this.tokens.indexOf(this.#living(after)) + 1;
          const slots = ids.map((id) => this.#claim({ id, text: "", inserted: true, empty: true }));
          this.tokens.splice(at, 0, ...slots);
        }
        break;
      case "fill":
        for (const { id, text, code } of event.tokens) {
          const slot = this.#living(id);
          if (!slot.empty) throw new BrokenStreamError(`token ${id} is not an empty slot`);
          Object.assign(slot, { text, code, empty: false });
        }
        break;
      case "done":
        if (this.tokens.some((token) => token.empty && !token.deleted)) {
          throw new BrokenStreamError("a slot was neither filled nor deleted");
        }
    }
  }

  /** The tokens joined, without white space at the ends. */
  target() {
    return trimmed(fromTokens(this.tokens.filter((token) => !token.deleted)));
  }

  #claim(token) {
    if (this.#byId.has(token.id)) throw new BrokenStreamError(`token id ${token.id} is used twice`);
    this.#byId.set(token.id, token);
    return token;
  }

  #living(id) {
    const token = this.#byId.get(id);
    if (!token || token.deleted) throw new BrokenStreamError(`there is no token ${id}`);
    return token;
  }
}

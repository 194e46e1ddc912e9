// Looking the open segment up, and then the next ones. The answer to an earlier look-up is never shown.

import { same } from "../segment.js";
import { isPassing } from "../server/api.js";

const RETRY_MS = 2000;

export class LookUp {
  #turn = 0;
  #saving = null;
  #decoder;
  #lookahead;
  #desk;
  #side;
  #host;

  /** `host` has ahead(), the positions to fetch next, online() and refreshCatalogue(). */
  constructor(lookahead, desk, side, host) {
    this.#lookahead = lookahead;
    this.#desk = desk;
    this.#side = side;
    this.#host = host;
  }

  /** Whether the model has loaded, or another decoder has been chosen, since the last one. */
  get outdated() {
    return this.#decoder !== this.#lookahead.decoder;
  }

  /** The translator moves on at once after a confirm. Only the look-up waits for the memory to have it. */
  waitFor(saving) {
    this.#saving = saving;
  }

  stop() {
    this.#turn += 1;
    this.#desk.offer.clear("");
    this.#lookahead.keepOnly([]);
  }

  async run() {
    const turn = ++this.#turn;
    const current = () => turn === this.#turn;
    const { position, source, locked } = this.#desk.row;
    const ahead = this.#host.ahead();
    this.#decoder = this.#lookahead.decoder;
    this.#desk.offer.clear(source);
    this.#lookahead.keepOnly([position, ...ahead]);
    await this.#saving;
    const references = current() && (await this.#lookahead.references(position).catch((error) => ({ error })));
    if (!current()) return;
    if (references.error) {
      if (await this.#lostResource(references.error)) return current() && this.run();
      if (!current()) return;
      this.#side.matches.fail(references.error.message);
      this.#side.terms.clear();
      this.#desk.offer.panel.fail(references.error);
      return this.#retry(references.error, current);
    }
    this.#desk.references = references;
    this.#side.matches.show(references, source);
    this.#side.terms.show(references.terms);
    if (locked) return;
    const recording = this.#lookahead.repair(position, references);
    this.#desk.offer.play(recording);
    await recording.ended;
    return recording.error ? this.#retry(recording.error, current) : this.#lookahead.prefetch(ahead, current);
  }

  /** Whether a memory or a glossary turns out to have been deleted. The next look-up does without it. */
  async #lostResource({ code }) {
    if (!["unknown_memory", "unknown_glossary"].includes(code)) return false;
    const { resources } = this.#lookahead;
    await this.#host.refreshCatalogue().catch(() => {});
    return !same(resources, this.#lookahead.resources);
  }

  /** Coming back online looks it up again by itself. */
  #retry({ code }, current) {
    if (isPassing(code)) setTimeout(() => current() && this.#host.online() && this.run(), RETRY_MS);
  }
}

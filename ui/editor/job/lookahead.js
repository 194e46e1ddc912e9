// Everything that the backend has to say about a segment, fetched ahead for the next ones.

import { preferences } from "../preferences.js";
import { Recording } from "../repair/recording.js";
import * as api from "../server/api.js";

export class Lookahead {
  /** By position: {basis, recording, priority}. */
  #repairs = new Map();
  #job;
  #catalogue;
  #stream;

  constructor(job, catalogue, stream) {
    this.#job = job;
    this.#catalogue = catalogue;
    this.#stream = stream;
  }

  /** While the model loads, which the first time means a download, the memory repairs the match. */
  get decoder() {
    return this.#catalogue.model(this.#job.document)?.state === "loading" ? "memory" : preferences.decoder || null;
  }

  /** The languages of the document, and those of its memories and glossaries that exist. */
  get resources() {
    const { document } = this.#job;
    const [memories, glossaries] = ["memories", "glossaries"].map((kind) => this.#catalogue.present(document, kind));
    return { from: document.from, to: document.to, memories, glossaries };
  }

  /** {matches, fragments, terms, placeholders}. These are quick, so they are always fetched anew. */
  async references(position) {
    const { source, context, memories, glossaries, from, to } = this.#fields(position);
    const [matches, terms, [placeholders]] = await Promise.all([
      memories.length ? api.matches({ source, context, memories, from, to }) : [],
      glossaries.length ? api.findTerms({ source, glossaries, from, to }) : [],
      api.placeholders([source]),
    ]);
    const fragments = memories.length && !matches.length ? await api.fragments({ source, memories, from, to }) : [];
    return { matches, fragments, terms, placeholders };
  }

  /**
   * A repair follows from its matches and terms. One made earlier is used only if they are still the same, so it
   * is dropped by just those confirms, edits and terms that bear on it, whoever made them. One that is
   * still being fetched ahead when the segment opens is asked for again, so that it waits behind no prefetch.
   */
  repair(position, references, priority = "interactive") {
    const fields = this.#fields(position);
    const basis = JSON.stringify([fields, references]);
    const earlier = this.#repairs.get(position);
    const lagging = priority === "interactive" && earlier?.priority === "prefetch" && !earlier.recording.done;
    if (earlier?.basis === basis && !earlier.recording.error && !lagging) return earlier.recording;
    earlier?.recording.cancel();
    const recording = new Recording(this.#stream, { ...fields, priority });
    this.#repairs.set(position, { basis, recording, priority });
    return recording;
  }

  /** A request of the translator's own, with a `prefix`, `pinned` edits or another `match`. */
  steered(position, steering) {
    return new Recording(this.#stream, { ...this.#fields(position), ...steering });
  }

  /** One at a time, and after all that a translator is waiting for. Ends early when `wanted()` turns false. */
  async prefetch(positions, wanted) {
    for (const position of positions) {
      // A failure here is met again, and shown, when the segment is opened.
      const references = wanted() && (await this.references(position).catch(() => null));
      if (!references || !wanted()) return;
      await this.repair(position, references, "prefetch").ended;
    }
  }

  /** Cancels and forgets all other repairs. */
  keepOnly(positions) {
    for (const [position, { recording }] of this.#repairs) {
      if (positions.includes(position)) continue;
      recording.cancel();
      this.#repairs.delete(position);
    }
  }

  #fields(position) {
    const { source } = this.#job.rows[position];
    return { ...this.resources, source, context: this.#job.context(position), decoder: this.decoder };
  }
}

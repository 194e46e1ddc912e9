// What the quality checks have found so far: on the whole document, and on each target as it is typed.

import * as api from "../server/api.js";

// Only a check of the whole document finds these.
const ACROSS_ROWS = ["inconsistent"];

export class Findings {
  /** Whether the whole document has been checked. */
  complete = false;
  #byPosition = new Map();
  #job;
  #onChange;

  /** `onChange` gets the positions whose findings have changed, or nothing if any may have. */
  constructor(job, onChange) {
    this.#job = job;
    this.#onChange = onChange;
  }

  /** In the document's order. */
  get all() {
    return [...this.#byPosition].sort(([one], [other]) => one - other).flatMap(([, findings]) => findings);
  }

  /** An empty target is plain to see, and is no reason to flag its row. */
  at(position) {
    return (this.#byPosition.get(position) ?? []).filter(({ code }) => code !== "empty");
  }

  set(position, findings) {
    const codes = findings.map(({ code }) => code);
    const kept = this.at(position).filter(({ code }) => ACROSS_ROWS.includes(code) && !codes.includes(code));
    this.#byPosition.set(position, [...findings, ...kept]);
    this.#onChange([position]);
  }

  async checkAll() {
    await this.#job.save();
    this.#byPosition = Map.groupBy(await api.checkDocument(this.#job.document.id), ({ position }) => position);
    this.complete = true;
    this.#onChange();
  }
}

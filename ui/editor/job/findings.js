// What the quality checks have found so far: on the whole document, and on each target as it is typed.

import { same } from "../segment.js";
import * as api from "../server/api.js";

const CHECK_AFTER_MS = 600;

export class Findings {
  /** Whether the whole document has been checked. */
  complete = false;
  #byPosition = new Map();
  /** The newest version of any row when the whole document was checked. */
  #checkedAt = -1;
  #timer = null;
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

  /** Takes the findings of one row's own check. Those that only a check of the whole document makes are kept. */
  set(position, findings) {
    const unedited = this.#job.view(position).version <= this.#checkedAt && !this.#job.drafts.get(position);
    const stands = ({ code }) => code === "inconsistent" || (code === "unchanged" && unedited);
    const kept = this.at(position).filter((old) => stands(old) && !findings.some(({ code }) => code === old.code));
    this.#byPosition.set(position, [...findings, ...kept]);
    this.#onChange([position]);
  }

  /** These rows have other text by now. */
  forget(positions) {
    for (const position of positions) this.#byPosition.delete(position);
  }

  /** Checks a row's target once the typing has paused. */
  checkSoon(position) {
    const { target } = this.#job.view(position);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      // Offline, the page already says why nothing is checked.
      const findings = await api.checkRow(this.#job.document.id, position, target).catch(() => null);
      if (findings && same(target, this.#job.view(position).target)) this.set(position, findings);
    }, CHECK_AFTER_MS);
  }

  async checkAll() {
    await this.#job.save();
    this.#checkedAt = this.#job.rows.reduce((newest, { version }) => Math.max(newest, version), 0);
    this.#byPosition = Map.groupBy(await api.checkDocument(this.#job.document.id), ({ position }) => position);
    this.complete = true;
    this.#onChange();
  }
}

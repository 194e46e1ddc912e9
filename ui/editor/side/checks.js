// The findings of the quality checks, each a jump to its segment.

import { button, el, emptyState, fill, notice, select } from "../dom.js";
import { keysOf } from "../keys.js";
import { count } from "../labels.js";

const LISTED = 200;
const KINDS = {
  tags: "Tags",
  placeholders: "Placeholders",
  numbers: "Numbers",
  units: "Units and signs",
  negation: "Negation",
  addresses: "Addresses",
  terms: "Terms",
  limit: "Length limit",
  layout: "Lines and tabs",
  punctuation: "Brackets and quotes",
  spacing: "Spacing",
  empty: "Empty",
  unchanged: "Unchanged draft",
  untranslated: "Same as the source",
  inconsistent: "Inconsistent",
};
const kindLabel = (code) => KINDS[code] ?? code;

export class CheckList {
  #kind = select("Kind of problem", [], () => this.render());
  #results = el("div.listing");
  element = el(
    "div.stack",
    {},
    el(
      "div.controls",
      {},
      this.#kind,
      button("Check again", () => this.check(), { command: "checks" }),
    ),
    this.#results,
  );
  #findings;
  #open;

  constructor(findings, open) {
    this.#findings = findings;
    this.#open = open;
  }

  async check() {
    if (!this.#findings.complete) fill(this.#results, el("p.summary.busy", {}, "Checking"));
    await this.#findings.checkAll().catch((error) => fill(this.#results, notice("error", error.message)));
  }

  /** The positions that the next-problem key goes through: empty targets only when they are asked for, or all that is left. */
  get positions() {
    const listed = this.#listed();
    const others = listed.filter(({ code }) => code !== "empty");
    return (others.length ? others : listed).map(({ position }) => position);
  }

  render() {
    const { all, complete } = this.#findings;
    if (!complete) return;
    const kinds = [...Map.groupBy(all, ({ code }) => code)].map(([code, found]) => [
      code,
      `${kindLabel(code)} (${found.length})`,
    ]);
    const chosen = kinds.some(([code]) => code === this.#kind.value) ? this.#kind.value : "";
    fill(
      this.#kind,
      [["", `All problems (${all.length})`], ...kinds].map(([value, label]) => el("option", { value }, label)),
    );
    this.#kind.value = chosen;
    // An unfinished document's empty targets would bury everything else.
    const listed = this.#listed().sort((one, other) => (one.code === "empty") - (other.code === "empty"));
    if (!listed.length)
      return void fill(
        this.#results,
        emptyState("No problems found", `The document is ready to export (${keysOf("export")}).`),
      );
    const more = listed.length > LISTED ? `, of which the first ${LISTED} are listed` : "";
    const summary = `${count(listed.length, "problem")}${more}. ${keysOf("nextFinding")} goes to the next.`;
    fill(
      this.#results,
      el("p.summary", {}, summary),
      el(
        "ol",
        {},
        listed.slice(0, LISTED).map((finding) => this.#item(finding)),
      ),
    );
  }

  #listed() {
    return this.#findings.all.filter(({ code }) => !this.#kind.value || code === this.#kind.value);
  }

  #item({ position, code, message }) {
    const label = [
      el("span.number", {}, String(position + 1)),
      el("strong", {}, kindLabel(code)),
      el("span.quiet", {}, message),
    ];
    return el(
      "li",
      {},
      button(label, () => this.#open(position), { look: "finding" }),
    );
  }
}

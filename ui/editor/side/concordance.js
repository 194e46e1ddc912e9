// Searching the document's memories for a word or a phrase.

import { el, emptyState, fill, notice, select, textInput } from "../dom.js";
import { count, provenance, writing } from "../labels.js";
import * as api from "../server/api.js";
import { hit } from "../text.js";

const LIMIT = 50;
const RENDERINGS = 8;
const SEARCH_AFTER_MS = 300;
export const SIDES = [
  ["both", "Both sides"],
  ["source", "Source"],
  ["target", "Target"],
];

export class Concordance {
  #text = textInput({
    type: "search",
    ariaLabel: "Search the memories",
    placeholder: "A word or a phrase",
    oninput: () => this.#searchSoon(),
  });
  #side = select("Side to search", SIDES, () => this.#search());
  #results = el("div.listing", { tabIndex: 0, role: "group", ariaLabel: "Concordance results" });
  element = el(
    "div.stack",
    {},
    el("form.controls", { onsubmit: (event) => (event.preventDefault(), this.#search()) }, this.#text, this.#side),
    this.#results,
  );
  #resources;
  #timer = null;
  #turn = 0;

  /** `resources()` gives {from, to, memories}. */
  constructor(resources) {
    this.#resources = resources;
    this.#search();
  }

  /** Searches for whichever of {source, target} the translator had selected, or waits for them to type. */
  open(selected) {
    const [side, text] = Object.entries(selected)[0] ?? [];
    if (text) {
      this.#text.value = text;
      this.#side.value = side === "other" ? "both" : side;
      this.#search();
    }
    this.#text.focus();
    this.#text.select();
  }

  #searchSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#search(), SEARCH_AFTER_MS);
  }

  async #search() {
    clearTimeout(this.#timer);
    const turn = ++this.#turn;
    const nodes = await this.#found(this.#text.value.trim()).catch((error) => notice("error", error.message));
    if (turn === this.#turn) fill(this.#results, nodes);
  }

  async #found(text) {
    if (!text)
      return emptyState(
        "How was it translated before?",
        "Type a word, or select one in the source or the target first.",
      );
    const { from, to, memories } = this.#resources();
    const { units = [], more, renderings } = memories.length
      ? await api.concordance({ text, side: this.#side.value, from, to, memories, limit: LIMIT })
      : {};
    if (!units.length) return emptyState("Not in the memories", "Try fewer words, or both sides.");
    const runNodes = (runs) =>
      runs.map((run) => (run.hit ? hit(run.text) : run.translation ? el("span.rendering", {}, run.text) : run.text));
    const rendering = ({ text, side, units }) =>
      el("li", {}, el("bdi.rendering", writing(side === "source" ? from : to), text), el("span.quiet", {}, `${units}`));
    const item = (unit) =>
      el(
        "li.entry",
        {},
        el("p.text.quiet", writing(from), runNodes(unit.source_runs)),
        el("p.text", writing(to), runNodes(unit.target_runs)),
        el("p.remarks", {}, provenance(unit)),
      );
    const summary = more ? `The first ${LIMIT}. Add a word to narrow the search.` : count(units.length, "unit");
    return [
      el("p.summary", { role: "status" }, summary),
      el("ul.renderings", { ariaLabel: "Translations" }, renderings.slice(0, RENDERINGS).map(rendering)),
      el("ol", {}, units.map(item)),
    ];
  }
}

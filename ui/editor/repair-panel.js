// The repair as it is made, and then what to make of it: its kind, confidence, edits and warnings.

import { button, el, fill, heading, marked, segmentNodes } from "./dom.js";

const KINDS = {
  exact: ["good", "Exact match, not edited"],
  repaired: ["close", "Repaired match"],
  copied: ["fair", "Raw match, not repaired"],
  scratch: ["fair", "Machine translation"],
  none: ["plain", "No suggestion"],
};

// "100%" is what translators call an exact match, so no estimate is ever shown as that.
const percent = (confidence) => `${Math.min(99, Math.round(confidence * 100))}%`;

export class RepairPanel {
  #header = el("div");
  #live = el("p.text.live", { dir: "auto" });
  #details = el("div.details", { ariaLive: "polite" });
  element = el("section.repair", { ariaLabel: "Suggestion" }, this.#header, this.#live, this.#details);
  #actions;

  /** `actions` has reject(edit), restore() and retry(). */
  constructor(actions) {
    this.#actions = actions;
  }

  clear(language) {
    this.#title("waiting");
    fill(this.#live).lang = language;
    fill(this.#details);
  }

  start({ match }) {
    this.#title("working", el("span.badge.plain.busy", {}, match ? "Repairing" : "Machine translation"));
  }

  runs(runs) {
    fill(this.#live, runs.map(runNodes));
  }

  /** `rejected` is how many edits the translator has turned down so far. */
  done({ kind, confidence, spans, edits, warnings }, rejected) {
    const [tone, label] = KINDS[kind];
    const estimated = confidence !== null && (kind === "repaired" || kind === "scratch");
    this.#title(
      kind,
      el(`span.badge.kind.${tone}`, {}, label),
      estimated && el("span.quiet.aside", {}, `confidence ${percent(confidence)}`),
    );
    const doubts = spans.filter((span) => span.doubtful && span.text.trim());
    const rejectable = kind === "repaired" ? edits : [];
    fill(
      this.#details,
      el("ul.edits", {}, rejectable.map((edit) => this.#editRow(edit))),
      rejected > 0 &&
        el("p.quiet", {}, `${rejected} rejected. `, button("Allow all edits again", this.#actions.restore)),
      doubts.length > 0 &&
        el("p.quiet", {}, "Check: ", doubts.map(({ text }) => [el("bdi.doubtful", {}, text.trim()), " "])),
      warnings.map(({ message }) => el("p.notice.warning", {}, message)),
    );
  }

  error({ message }) {
    this.#title("error");
    fill(this.#live);
    fill(this.#details, el("p.notice.error", {}, message, button("Try again", this.#actions.retry)));
  }

  #title(state, ...beside) {
    this.element.dataset.state = state;
    fill(this.#header, heading("Suggestion", beside));
  }

  #editRow(edit) {
    const reject = button("Reject", () => this.#actions.reject(edit));
    return el(
      "li",
      {},
      el("bdi", {}, runNodes({ deleted: edit.deleted.trim(), inserted: edit.inserted.trim() })),
      edit.confidence !== null && el("span.quiet", { title: "Confidence" }, percent(edit.confidence)),
      reject,
    );
  }
}

function runNodes({ kept, deleted, inserted, waiting }) {
  if (kept !== undefined) return segmentNodes(kept);
  return [marked("del", deleted), marked("ins", inserted), waiting && el("span.slot")];
}

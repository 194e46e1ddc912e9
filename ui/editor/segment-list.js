// The document: each segment with its draft and state.

import { button, el, fill, heading, segmentNodes } from "./dom.js";

const STATES = {
  new: ["○", "Not translated"],
  suggested: ["◌", "Suggested, not confirmed"],
  edited: ["✎", "Edited, not confirmed"],
  confirmed: ["✓", "Confirmed"],
};

export class SegmentList {
  #rows = el("ol");
  #progress = el("span.quiet");
  #bar = el("progress", { ariaLabel: "Confirmed segments" });
  #job;
  #actions;

  /** `actions` has open(position), add() and clear(). */
  constructor(job, actions) {
    this.#job = job;
    this.#actions = actions;
    this.element = el(
      "nav.document.card",
      { ariaLabel: "Document" },
      heading("Document", this.#progress),
      this.#bar,
      this.#rows,
      el("footer", {}, button("Add segments…", actions.add), button("Clear…", actions.clear)),
    );
  }

  render() {
    fill(this.#rows, this.#job.segments.map(() => el("li")));
    this.#job.segments.forEach((_, position) => this.#renderRow(position));
    this.#renderProgress();
  }

  update(segment) {
    const position = this.#job.segments.findIndex(({ id }) => id === segment.id);
    if (position >= 0) this.#renderRow(position);
    this.#renderProgress();
  }

  markCurrent() {
    this.#rows.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.#rows.children[this.#job.settings.position];
    row.ariaCurrent = "true";
    row.scrollIntoView({ block: "nearest" });
  }

  #renderRow(position) {
    const segment = this.#job.segments[position];
    const { target, state } = this.#job.draft(segment);
    const [sign, label] = STATES[state];
    const row = this.#rows.children[position];
    row.dataset.state = state;
    fill(
      row,
      el(
        "button",
        // Alt+Up and Alt+Down move between rows; as tab stops they would stand between the bar and the target.
        { type: "button", tabIndex: -1, onclick: () => this.#actions.open(position) },
        el("span.number", {}, String(position + 1)),
        el("span.row-source", { dir: "auto" }, segmentNodes(segment.source)),
        el("span.state", { title: label, ariaLabel: label, role: "img" }, sign),
        el("span.row-target", { dir: "auto" }, segmentNodes(target)),
      ),
    );
  }

  #renderProgress() {
    const confirmed = this.#rows.querySelectorAll("[data-state=confirmed]").length;
    const total = this.#job.segments.length;
    this.#progress.textContent = `${confirmed} of ${total} confirmed`;
    Object.assign(this.#bar, { max: total || 1, value: confirmed });
  }
}

// One row of the grid, and the cells that it shares with the desk.

import { el } from "../dom.js";
import { icon } from "../icons.js";
import { count, scoreBadge, writing } from "../labels.js";
import { flat } from "../segment.js";
import { hit, segmentNodes } from "../text.js";

const STATUSES = {
  empty: ["empty", "Untranslated"],
  draft: ["edit", "Draft"],
  confirmed: ["check", "Confirmed"],
  locked: ["lock", "Locked"],
  waiting: ["waiting", "Confirmed here, and not yet on the server"],
  refused: ["warning", "Not saved"],
  conflict: ["warning", "Conflict"],
  approved: ["approved", "Approved"],
  rejected: ["close", "Rejected"],
};
/** The decision that a row in each state can have. Text that is still being typed has none. */
const DECISIONS = { confirmed: "approved", draft: "rejected" };
const ORIGINS = { repaired: "repaired", copied: "raw match", machine: "machine", propagated: "repetition" };

// These follow grid.css. They need only be near, since each row is measured once it is drawn.
const LINE_PX = 22;
const PADDING_PX = 15;
const LETTER_PX = 7;
const FIXED_COLUMNS_PX = 200;

const sign = (look, name, label) =>
  el(`span.sign.${look}`, { role: "img", ariaLabel: label, title: label }, icon(name));

export const cell = (look, properties, ...children) =>
  el(`div.cell.${look}`, { role: "gridcell", ...properties }, children);

/** A check may find just what a suggestion was warned of. */
export const messagesOf = (problems) => [...new Set(problems.map(({ message }) => message))];

/** The score of the match that the target began as, its problems, and its state. */
export function statusNodes({ status, score, origin, author, state, review }, problems) {
  const decision = DECISIONS[status] === review?.decision && review?.decision;
  const [name, label] = STATUSES[decision || status];
  const unchanged = status === "draft" && ORIGINS[origin];
  const scored = state !== "empty" && score > 0;
  return [
    problems.length > 0 && sign("problem", "warning", messagesOf(problems).join("\n")),
    review?.comments.length > 0 && sign("comments", "note", review.comments.map(({ text }) => text).join("\n")),
    scored && scoreBadge(score),
    !scored && origin === "machine" && el("span.badge.fair", { title: "Machine translation" }, "MT"),
    sign(
      decision ? `${status}.${decision}` : status,
      origin === "propagated" && unchanged ? "repeat" : name,
      [label, unchanged, decision ? review.reviewer : author].filter(Boolean).join(" · "),
    ),
  ];
}

/** What the file says about a row, and whether its source recurs. */
export const remarkNodes = ({ key, note, limits }, times) => [
  key && el("span.key", { title: "Key" }, key),
  note && el("span.note", { dir: "auto" }, icon("note"), note),
  limits.length > 0 && el("span.limit", {}, limits.join(" · ")),
  times && el("span", {}, icon("repeat"), count(times, "time")),
];

const warningLine = (warnings) =>
  warnings.length > 0 && el("p.remarks.warnings", {}, messagesOf(warnings).join(" "));

export class RowDrawer {
  /** {pattern, side} or null: what to highlight. */
  search = null;
  #job;
  #known;
  #onOpen;
  #writing;

  /** `known` has findings and repeated, as a filter gets them. */
  constructor(job, known, onOpen) {
    this.#job = job;
    this.#known = known;
    this.#onOpen = onOpen;
    this.#writing = { source: writing(job.document.from), target: writing(job.document.to) };
  }

  guess(position, width) {
    const { source, target, key, note, warnings } = this.#job.rows[position];
    const lettersALine = Math.max(10, (width - FIXED_COLUMNS_PX) / 2 / LETTER_PX);
    const lines = Math.ceil(Math.max(1, flat(source).length, flat(target).length) / lettersALine);
    return PADDING_PX + LINE_PX * (lines + (key || note || warnings.length ? 1 : 0));
  }

  marks(side) {
    return this.search && [side, "both"].includes(this.search.side) ? [[this.search.pattern, hit]] : [];
  }

  draw(position) {
    const row = this.#job.view(position);
    const text = (side) => el("p.text", this.#writing[side], segmentNodes(row[side], this.marks(side)));
    const remarks = remarkNodes(row);
    // A drag that selects words, say for the concordance, is no wish to open the row.
    const onclick = () =>
      (getSelection().isCollapsed || !node.contains(getSelection().anchorNode)) && this.#onOpen(position);
    const node = el(
      "div.row",
      { role: "row", ariaRowIndex: position + 2, onclick },
      cell("number", { role: "rowheader" }, String(position + 1)),
      cell("source", {}, text("source"), remarks.some(Boolean) && el("p.remarks", {}, remarks)),
      cell("translation", {}, text("target"), warningLine(row.warnings)),
      cell("status", {}, statusNodes(row, [...row.warnings, ...this.#known.findings.at(position)])),
    );
    node.dataset.status = row.status;
    return node;
  }
}

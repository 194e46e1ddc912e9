// Which rows the grid lists.

import { flat, isText, partsOf } from "../segment.js";

const unfinished = ({ status }) => status !== "confirmed" && status !== "locked";

/** Each is [label, test(row, {findings, repeated})]. */
export const FILTERS = {
  all: ["All segments", () => true],
  unconfirmed: ["Not confirmed", unfinished],
  empty: ["Untranslated", ({ status }) => status === "empty"],
  draft: ["Drafts", (row) => unfinished(row) && row.state === "draft"],
  confirmed: ["Confirmed", ({ status }) => status === "confirmed"],
  locked: ["Locked", ({ locked }) => locked],
  exact: ["From an exact match", ({ score }) => score >= 100],
  fuzzy: ["From a fuzzy match", ({ score }) => score > 0 && score < 100],
  machine: ["Machine translation", ({ origin }) => origin === "machine"],
  repeated: ["Repetitions", ({ position }, { repeated }) => repeated.has(position)],
  warnings: ["Suggestions with warnings", ({ warnings }) => warnings.length > 0],
  findings: ["With problems", ({ position }, { findings }) => findings.at(position).length > 0],
  unreviewed: ["To review", ({ status, review }) => !["empty", "locked"].includes(status) && !review?.decision],
  rejected: ["Rejected", ({ review }) => review?.decision === "rejected"],
  revised: ["Changed since the translator", ({ review }) => Boolean(review?.translated)],
  comments: ["With comments", ({ review }) => review?.comments.length > 0],
  notes: ["With a note", ({ note }) => note !== ""],
};

/** For each row whose source recurs, how many times it is in the document. */
export function repetitions(rows) {
  const groups = [...Map.groupBy(rows, ({ source }) => flat(source)).values()].filter((group) => group.length > 1);
  return new Map(groups.flatMap((group) => group.map(({ position }) => [position, group.length])));
}

/** A code is never searched, and no hit spans one. */
const holds = (segment, pattern) => partsOf(segment).some((part) => isText(part) && part.search(pattern) >= 0);

/** `search` is {pattern, side} or null. Both sides also take in the key and the note. */
export function filtered(job, filter, search, known) {
  const [, passes] = FILTERS[filter];
  const fields = search && (search.side === "both" ? ["source", "target", "key", "note"] : [search.side]);
  return [...job.rows.keys()].filter((position) => {
    const row = job.view(position);
    return passes(row, known) && (!search || fields.some((field) => holds(row[field], search.pattern)));
  });
}

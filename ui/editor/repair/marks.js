// How a repair is drawn. Deleted, inserted and doubtful words differ by their line as well as by their colour.

import { el } from "../dom.js";
import { isText, joined, partsOf } from "../segment.js";
import { chip, marked, segmentNodes } from "../text.js";

const wordsOf = (segment) => partsOf(segment).flatMap((part) => (isText(part) ? part.split(/(\s+)/) : [part]));

/** A frame of the animation. Only what `before`, the frame that it follows, did not have is set in motion. */
export function frameNodes(runs, before = runs) {
  const wasDeleted = new Set(before.map((run) => JSON.stringify(run.deleted)));
  const wasInserted = new Set(before.flatMap((run) => wordsOf(run.inserted ?? "")));
  const hadSlot = before.some((run) => run.waiting);
  const wordNodes = (segment) =>
    wordsOf(segment).map((word) =>
      !isText(word) ? chip(word) : wasInserted.has(word) ? word : el("span.fresh", {}, word),
    );
  return runs.map(({ kept, deleted, inserted, waiting }) => {
    if (kept !== undefined) return segmentNodes(kept);
    return [
      marked(wasDeleted.has(JSON.stringify(deleted)) ? "del" : "del.fresh", deleted),
      marked("ins", inserted, wordNodes),
      waiting && el(hadSlot ? "span.slot" : "span.slot.fresh"),
    ];
  });
}

const runNodes = (runs) =>
  runs.map(({ segment, doubtful, stale }) =>
    doubtful ? marked(stale ? "span.stale" : "span.doubtful", segment) : segmentNodes(segment),
  );

function insertion(tag, runs) {
  const doubt = runs.some((run) => run.doubtful) ? ".doubtful" : "";
  return marked(tag + doubt, joined(...runs.map((run) => run.segment)));
}

/** The finished repair, with what it deleted. */
export const reviewNodes = (review) =>
  review.pieces.map(({ runs, edit }) => {
    if (!edit) return runNodes(runs);
    return edit.verdict === "rejected"
      ? insertion("span.restored", runs)
      : [marked("del", edit.old), insertion("ins", runs)];
  });

/** The same as the target field shows it: its own words only. */
export const targetNodes = (review) =>
  review.pieces.map(({ runs, edit }) =>
    edit && edit.verdict !== "rejected" ? insertion("span.inserted", runs) : runNodes(runs),
  );

/** One edit by itself. */
export const editNodes = ({ old, runs }) => [
  marked("del", old),
  insertion(
    "ins",
    runs.map(({ segment }) => ({ segment })),
  ),
];

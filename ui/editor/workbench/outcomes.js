// What the translator is told when a confirm has reached the server, and when a document is exported.

import { tagRefusal } from "../desk/tags.js";
import { keysOf } from "../keys.js";
import { count } from "../labels.js";
import * as api from "../server/api.js";

const NAMED = 5;

const unconfirmed = ({ progress }) => progress.empty.segments + progress.draft.segments;

function segments(positions) {
  const numbers = positions.slice(0, NAMED).map((position) => position + 1);
  const more = positions.length > NAMED ? ` and ${(positions.length - NAMED).toLocaleString("en")} more` : "";
  return `${positions.length > 1 ? "segments" : "segment"} ${numbers.join(", ")}${more}`;
}

/** Warns of some segments, with a button that goes to each in turn. `message` is given the words that name them. */
function visit(positions, message, toast, open) {
  const [first, ...others] = positions;
  const go = () => (open(first), others.length && visit(others, message, toast, open));
  toast.show(message(segments(positions)), [`Go to segment ${first + 1}`, go], "warning");
}

/**
 * If the change is a confirm, `findings` is [position, its findings], and `differing` may be {position, positions}: the
 * repetitions that are confirmed with another text. Returns whether it warned of anything.
 */
export function reportConfirm({ findings, replaced, differing }, toast, open) {
  const [position, [first]] = findings ?? [null, []];
  const filled = [...replaced.values()].filter(({ byUs }) => byUs).length;
  const warning = first && `Segment ${position + 1} is confirmed, with a warning. ${first.message}`;
  if (differing?.positions.length) {
    const differs = (which) => `The source of segment ${differing.position + 1} is confirmed differently in ${which}.`;
    visit(differing.positions, (which) => [warning, differs(which)].filter(Boolean).join(" "), toast, open);
    return true;
  }
  if (warning) toast.show(warning, ["Go back", () => open(position)], "warning");
  else if (filled) toast.show(`Filled in ${count(filled, "repetition")}.`);
  return Boolean(warning);
}

export function reportEnd(job, toast) {
  const left = unconfirmed(job);
  const unfinished = `That was the last one here. ${count(left, "segment is", "segments are")} not confirmed yet.`;
  const finished = `Every segment is confirmed. ${keysOf("checks")} checks the document, and ${keysOf("export")} exports it.`;
  if (!job.drafts.size) toast.show(left ? unfinished : finished);
}

/** Downloads a document, unless `unsaved` of its segments have text that only this browser holds. */
async function download(document, unsaved) {
  if (unsaved) throw new Error(`Not exported: the file would lack your text in ${count(unsaved, "unsaved segment")}.`);
  await api.exportDocument(document);
}

/** [message, tone] */
function exported({ progress }) {
  const left = unconfirmed({ progress });
  const untranslated = progress.empty.segments ? `, ${progress.empty.segments.toLocaleString("en")} untranslated` : "";
  return left ? [`Exported, with ${count(left, "segment")} not confirmed${untranslated}.`, "warning"] : ["Exported."];
}

export async function exportJob(job, toast, open) {
  await job.sync();
  await download(job.document, job.drafts.size);
  const [message, tone] = exported(job);
  const mended = job.rows
    .filter((row) => row.state === "draft" && row.origin !== "file" && !row.locked)
    .filter(({ source, target }) => tagRefusal(job.document.format, source, target))
    .map(({ position }) => position);
  if (mended.length) visit(mended, (which) => `${message} Misplaced tags were changed in ${which}.`, toast, open);
  else toast.show(message, null, tone);
}

/** A document or a project from the list, whose figures may be old. */
export async function exportListed(listed, unsaved, toast) {
  const document = await api.reread(listed);
  await download(document, unsaved);
  const [message, tone] = exported(document);
  toast.show(message, null, tone);
}

// What the translator is told when a confirm has reached the server, and when a document is exported.

import { keysOf } from "../keys.js";
import { count } from "../labels.js";
import * as api from "../server/api.js";

const unconfirmed = ({ progress }) => progress.empty.segments + progress.draft.segments;

/** `findings` is [position, its findings] if the change is a confirm. */
export function reportConfirm({ findings, replaced }, toast, open) {
  const [position, [first]] = findings ?? [null, []];
  const filled = [...replaced.values()].filter(({ byUs }) => byUs).length;
  if (first) {
    const message = `Segment ${position + 1} is confirmed, with a warning. ${first.message}`;
    toast.show(message, ["Go back", () => open(position)], "warning");
  } else if (filled) {
    toast.show(`Filled in ${count(filled, "repetition")}.`);
  }
}

export function reportEnd(job, toast) {
  const left = unconfirmed(job);
  const unfinished = `That was the last one here. ${count(left, "segment is", "segments are")} not confirmed yet.`;
  const finished = `Every segment is confirmed. ${keysOf("checks")} checks the document, and ${keysOf("export")} exports it.`;
  if (!job.drafts.size) toast.show(left ? unfinished : finished);
}

export async function exportJob(job, toast) {
  await job.save();
  if (job.drafts.size) {
    throw new Error(`Not exported: the file would lack your text in ${count(job.drafts.size, "unsaved segment")}.`);
  }
  await api.exportDocument(job.document);
  const left = unconfirmed(job);
  toast.show(left ? `Exported, with ${count(left, "segment")} not confirmed.` : "Exported.");
}

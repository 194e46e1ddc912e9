// A reviewer's commands. Each first saves what was typed, so that a decision is about the text that the server has.

import { askForComment, askForReviser } from "../dialogs/reviser.js";
import { preferences } from "../preferences.js";
import { same } from "../segment.js";
import * as api from "../server/api.js";

export function reviewingCommands(bench, desk, { toast }) {
  const { job } = bench;

  /** Of the open segment, as the reviewer sees it now. */
  function reviewer(decision) {
    if (decision) desk.keepSuggestion();
    const { position, target } = desk.row;
    return async (comment = "") => {
      await job.settle([position]);
      const row = job.rows[position];
      if (decision && !same(row.target, target)) throw new Error(`Segment ${position + 1} has just changed. Look at it again.`);
      await api.reviewRow(job.document.id, position, { version: row.version, decision, comment, author: preferences.name || undefined });
      await job.sync();
      return () => decision && desk.position === position && bench.step(1);
    };
  }

  const number = () => desk.position + 1;
  return {
    // What has not been seen in the target is never approved.
    approve: () => void (desk.skip() || desk.skipped || toast.attempt(async () => (await reviewer("approved")())())),
    reject: () => askForComment(`Reject segment ${number()}`, "Reject", false, reviewer("rejected")),
    comment: () => askForComment(`Comment on segment ${number()}`, "Add", true, reviewer()),
    reviser: () => toast.attempt(async () => (await job.settle([...job.rows.keys()]), askForReviser(job.document, () => job.sync()))),
  };
}

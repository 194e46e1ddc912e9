// The commands that change a document's segments. Each ends the job, and the editor then opens the document anew.

import { askWhereToSplit } from "../dialogs/cutting.js";
import { askForVersion, outcome } from "../dialogs/version.js";
import { keysOf } from "../keys.js";
import { preferences } from "../preferences.js";
import * as api from "../server/api.js";

/** The rows that this tab's splits and joins have made, as "DOCUMENT.ID". They outlast the job that made them. */
const made = new Set();

export function recuttingCommands(job, desk, { toast, run }) {
  const { id } = job.document;

  /** Resolves to what is left to do once the server has cut the row. */
  async function cut(action, { position, version }, message, more) {
    const asked = { version, restored: job.restored, author: preferences.name || undefined, ...more };
    const { rows } = await job.withoutTraffic(() => api.cutRow(id, position, action, asked));
    if (action !== "undo") rows.forEach((row) => made.add(`${id}.${row.id}`));
    const undo = action !== "undo" && ["Undo", () => run("undoCut", rows[0].id)];
    return () => (toast.show(message, undo), job.sync());
  }

  const undoing = `${keysOf("undoCut")} undoes it.`;
  const undoCut = (rowId = desk.row.id) =>
    toast.attempt(async () => {
      const position = job.rows.findIndex((row) => row.id === rowId);
      if (position < 0) throw new Error("That segment has been split or joined again since.");
      await job.settle([position]);
      (await cut("undo", job.rows[position], "Undone."))();
    });

  // Ctrl+Z goes on to a cut of this tab's own, once the target has no typing left to undo.
  desk.field.element.addEventListener("undone", () => made.has(`${id}.${desk.row.id}`) && undoCut());

  return {
    split() {
      const { position } = desk;
      return toast.attempt(async () => {
        await job.settle([position]);
        const row = job.rows[position];
        askWhereToSplit(job.document, row, (where) => cut("split", row, `The segment is split. ${undoing}`, where));
      });
    },
    join() {
      const { position } = desk;
      return toast.attempt(async () => {
        await job.settle([position, position + 1]);
        (await cut("join", job.rows[position], `The segments are joined. ${undoing}`))();
      });
    },
    undoCut,
    newVersion: () =>
      askForVersion(job.document, async (file, query) => {
        await job.save();
        const decoder = preferences.decoder || undefined;
        const update = await job.withoutTraffic(() => api.updateSource(id, file, { ...query, decoder }));
        return () => (toast.show([`The source is updated. ${outcome(update)}`, ...update.notes].join(" ")), job.sync());
      }),
  };
}

// Find and replace in targets. Codes and placeholders are never changed.

import { anyOf } from "../patterns.js";
import { fromParts, isText, partsOf, same } from "../segment.js";
import * as api from "../server/api.js";

/** Returns {target, count}. The replacement is literal. */
export function replaceIn(segment, pattern, replacement, placeholders) {
  let count = 0;
  const inText = (text) => {
    const guarded = [...text.matchAll(anyOf(placeholders))].map(({ 0: found, index }) => [index, index + found.length]);
    return text.replace(pattern, (found, at) => {
      if (guarded.some(([from, to]) => at < to && at + found.length > from)) return found;
      count += 1;
      return replacement;
    });
  };
  return { target: fromParts(partsOf(segment).map((part) => (isText(part) ? inText(part) : part))), count };
}

/** Replaces in the unlocked rows among `positions`. Returns {count, rows, undo}; `undo` returns how many it spared. */
export async function replaceInRows(job, positions, pattern, replacement) {
  const views = positions.map((position) => job.view(position)).filter((row) => !row.locked);
  const placeholders = await api.placeholders(views.map((row) => row.target));
  const holds = (position, target) => same(job.view(position).target, target);
  const changes = views
    .map((row, index) => ({ row, ...replaceIn(row.target, pattern, replacement, placeholders[index]) }))
    .filter(({ row, target }) => !same(target, row.target) && holds(row.position, row.target))
    .map(({ row: { position }, target, count }) => ({ position, target, count, back: editBack(job, position) }));
  // A replacement is made without reading each row, so it answers no warning.
  job.editMany(changes.map(({ position, target }) => ({ position, target, details: warningsOf(job.view(position)) })));
  // A row that was confirmed since is in the memory, and only another confirmed text can take its place there.
  const undoable = ({ position, target, back }) =>
    holds(position, target) && (!job.isConfirmed(position) || back.confirm || back.details.confirmed);
  return {
    count: changes.reduce((sum, change) => sum + change.count, 0),
    rows: changes.length,
    undo() {
      const undone = changes.filter(undoable);
      job.editMany(undone.map(({ back }) => back));
      return changes.length - undone.length;
    },
  };
}

const warningsOf = ({ warnings }) => (warnings.length ? { warnings } : {});

/** The edit that would make a row what it is now, with a confirm that the server has not had yet. */
function editBack(job, position) {
  const row = job.view(position);
  const { details, confirm } = job.drafts.get(position) ?? {};
  const confirmed = !confirm && job.isConfirmed(position);
  const restored = { origin: row.origin, ...warningsOf(row), ...details, ...(confirmed && { confirmed }) };
  return { position, target: row.target, confirm, details: restored };
}

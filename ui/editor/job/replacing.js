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

/** Replaces in the unlocked rows among `positions`. Returns {count, rows, undo}; `undo` spares rows edited since. */
export async function replaceInRows(job, positions, pattern, replacement) {
  const views = positions.map((position) => job.view(position)).filter((row) => !row.locked);
  const placeholders = await api.placeholders(views.map((row) => row.target));
  const untouched = ({ position }, target) => same(job.view(position).target, target);
  const changes = views
    .map((row, index) => ({ row, ...replaceIn(row.target, pattern, replacement, placeholders[index]) }))
    .filter(({ row, target }) => !same(target, row.target) && untouched(row, row.target));
  job.editMany(changes.map(({ row, target }) => ({ position: row.position, target })));
  const restored = ({ position, target, origin, status }) => ({
    position,
    target,
    details: { origin, ...(status === "confirmed" && { confirmed: true }) },
  });
  return {
    count: changes.reduce((sum, change) => sum + change.count, 0),
    rows: changes.length,
    undo: () =>
      job.editMany(changes.filter(({ row, target }) => untouched(row, target)).map(({ row }) => restored(row))),
  };
}

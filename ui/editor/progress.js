// How far a document is, by words. Locked segments are nobody's work.

import { el } from "./dom.js";

const fraction = ({ total, locked }, part) => {
  const unit = total.words > locked.words ? "words" : "segments";
  return part[unit] / (total[unit] - locked[unit] || 1);
};

/** The confirmed percentage. It is 100 only when nothing is left. */
export function share(progress) {
  const left = progress.empty.segments + progress.draft.segments;
  return left ? Math.min(99, Math.floor(100 * fraction(progress, progress.confirmed))) : 100;
}

export function progressBar(progress) {
  const stretch = (state) => el(`span.${state}`, { style: `width: ${100 * fraction(progress, progress[state])}%` });
  const properties = { role: "progressbar", ariaLabel: "Words confirmed", ariaValueNow: share(progress) };
  return el("div.progress", properties, stretch("confirmed"), stretch("draft"));
}

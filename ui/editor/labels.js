// How languages, numbers, dates and scores are written in the page.

import { el } from "./dom.js";

const RIGHT_TO_LEFT = /^(Arab|Hebr|Thaa|Syrc|Nkoo|Adlm|Rohg)$/;
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export const pairLabel = ({ from, to }) => `${from} → ${to}`;

export function languageName(tag) {
  try {
    return LANGUAGES.of(tag);
  } catch {
    return tag;
  }
}

/** The attributes of text in a language. Its first letter is no guide: Arabic may begin with a Latin name. */
export function writing(lang) {
  try {
    const { script } = new Intl.Locale(lang).maximize();
    return { lang, dir: RIGHT_TO_LEFT.test(script) ? "rtl" : "auto" };
  } catch {
    return { lang, dir: "auto" };
  }
}

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const day = (timestamp) => timestamp && DAY.format(new Date(timestamp));

/** Where a unit comes from: its memory, whether that is read in reverse, its author and its date. */
export const provenance = ({ memory, reversed, author, created, changed }) =>
  [reversed ? `${memory}, reversed` : memory, author, day(changed ?? created)].filter(Boolean).join(" · ");

export const penaltyLabel = ({ penalties }) =>
  penalties.length > 0 && el("span.quiet", {}, `penalty: ${penalties.join(", ").replaceAll("_", " ")}`);

// "100%" is what translators call an exact match, so no estimate is ever shown as that.
export const confidenceLabel = (confidence) => `${Math.min(99, Math.round(confidence * 100))}%`;

export function scoreBadge(score) {
  const band = score >= 100 ? "good" : score >= 75 ? "close" : "fair";
  const title =
    score > 100
      ? "The same source, in the same context"
      : "How alike the match’s source is. It says nothing of a repair.";
  return el(`span.badge.score.${band}`, { title }, `${score}%`);
}

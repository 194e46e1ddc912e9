// Regular expressions for what people type into search boxes, and for phrases to highlight.

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// Scripts written without spaces are left out: in them, a word may end anywhere.
export const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]`;

const asWords = (source) => `(?<!${LETTER})(?:${source})(?!${LETTER})`;

/** Any of these exact phrases, the longest first. */
export function anyOf(phrases, { wholeWords = false } = {}) {
  const source = [...phrases]
    .sort((one, other) => other.length - one.length)
    .map(escaped)
    .join("|");
  return new RegExp(source ? (wholeWords ? asWords(source) : source) : "(?!)", "gu");
}

/** A typed space or apostrophe also finds its typographic kin, which few keyboards have. */
export function searchPattern(text, { matchCase = false, wholeWords = false } = {}) {
  const source = escaped(text).replaceAll(" ", "[ \u00a0\u202f]").replaceAll("'", "['’]");
  return new RegExp(wholeWords ? asWords(source) : source, matchCase ? "gu" : "giu");
}

// The model edits pieces of words; translators read whole ones.

import { LETTER } from "../patterns.js";
import { fromTokens, same } from "../segment.js";

const ENDS_IN_WORD = new RegExp(`${LETTER}$`, "u");
const STARTS_IN_WORD = new RegExp(`^${LETTER}`, "u");

export const endsInWord = (text) => ENDS_IN_WORD.test(text);

export const oneWord = (left, right) => endsInWord(left) && STARTS_IN_WORD.test(right);

function words(tokens) {
  const found = [];
  tokens.forEach((token, at) => {
    if (at > 0 && oneWord(tokens[at - 1].text, token.text)) found.at(-1).push(token);
    else found.push([token]);
  });
  return found;
}

const inMatch = (token) => !token.inserted;
const inTarget = (token) => !token.deleted && !token.empty;

/** The edited tokens, and every token that shares a word with one, in the match or in the target. */
function touchedTokens(tokens) {
  const touched = new Set(tokens.filter((token) => token.inserted || token.deleted));
  const allWords = [...words(tokens.filter(inMatch)), ...words(tokens.filter(inTarget))];
  for (let before = -1; before < touched.size;) {
    before = touched.size;
    for (const word of allWords) {
      if (word.some((token) => touched.has(token))) word.forEach((token) => touched.add(token));
    }
  }
  // A kept space between two edits would split what reads as one.
  tokens.forEach((token, at) => {
    const between = touched.has(tokens[at - 1]) && touched.has(tokens[at + 1]);
    if (between && /^\s+$/.test(token.text)) touched.add(token);
  });
  return touched;
}

/**
 * A replay's tokens as runs of whole words: {kept}, or {deleted, inserted, waiting}, where `waiting`
 * says that a slot is still empty. Words that were deleted and then put back count as kept.
 */
export function wordRuns(replayTokens, finished) {
  const tokens = replayTokens.filter((token) => !(token.inserted && token.deleted));
  const touched = touchedTokens(tokens);
  const runs = [];
  tokens.forEach((token, at) => {
    if (at > 0 && touched.has(token) === touched.has(tokens[at - 1])) runs.at(-1).push(token);
    else runs.push([token]);
  });
  return runs.map((run) => {
    const deleted = fromTokens(run.filter(inMatch));
    const inserted = fromTokens(run.filter(inTarget));
    const waiting = run.some((token) => token.empty);
    if (same(deleted, inserted) && !waiting) return { kept: inserted };
    // What a deletion leaves of a word is a stump. It is shown once it grows, or turns out to be the word.
    const stump = !finished && !run.some((token) => token.inserted && !token.empty);
    return { deleted, inserted: stump ? "" : inserted, waiting };
  });
}

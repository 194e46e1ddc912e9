// A finished repair as edits that can each be accepted or rejected. Rejecting one moves nothing else.

import { flat, fromTokens, isText, joined, partsOf, same, slice, spliced, trimmed } from "../segment.js";

// An edit spells a code as the server does. White space is left out, since a kept word may change its kind.
const weight = (part) => [...(isText(part) ? part : part.native || `⟨${part.code}⟩`).replace(/\s/g, "")].length;
const leadingSpace = (segment) => flat(segment).match(/^\s*/)[0];

/** Cuts a suggestion's spans into stretches of given weights. */
class Spans {
  #letters;
  #at = 0;

  constructor(spans) {
    this.#letters = spans.flatMap(({ text, code, doubtful, stale = false }) =>
      (code ? [code] : [...text]).map((part) => ({ part, doubtful, stale })),
    );
  }

  /** The next stretch, as [{segment, doubtful, stale}]. */
  take(wanted) {
    const runs = [];
    for (let left = wanted; left > 0 && this.#at < this.#letters.length; this.#at += 1) {
      const { part, doubtful, stale } = this.#letters[this.#at];
      if (runs.at(-1)?.doubtful !== doubtful || runs.at(-1).stale !== stale) runs.push({ parts: [], doubtful, stale });
      runs.at(-1).parts.push(part);
      left -= weight(part);
    }
    return runs.map(({ parts, ...marks }) => ({ segment: joined(parts), ...marks }));
  }
}

const whole = (runs) => joined(...runs.map((run) => run.segment));

export class Review {
  /** Each has the fields of the server's edit, `old` (a segment), `runs` and a `verdict`: null, accepted or rejected. */
  edits = [];
  /** The match's target with this segment's tags, or "" if there was no match. */
  raw;
  #kept = [];
  #seen = new Map();

  constructor({ tokens }, { kind, spans, edits }) {
    const unread = new Spans(spans);
    const original = (from, to) => fromTokens(tokens.slice(from, to));
    this.raw = trimmed(original(0));
    let at = 0;
    for (const edit of kind === "repaired" ? edits : []) {
      const old = original(at, edit.start);
      this.#kept.push({ old, runs: unread.take(partsOf(old).reduce((sum, part) => sum + weight(part), 0)) });
      this.edits.push({
        ...edit,
        old: original(edit.start, edit.end),
        runs: unread.take(weight(edit.inserted)),
        verdict: null,
      });
      at = edit.end;
    }
    this.#kept.push({ old: original(at), runs: unread.take(Infinity) });
    this.#note();
  }

  /** In reading order: {runs} for kept words, and {runs, edit, index} for what an edit now puts in the target. */
  get pieces() {
    const pieces = this.#kept.flatMap(({ old, runs }, index) => {
      const edit = this.edits[index];
      const kept = { runs: this.edits[index - 1]?.verdict === "rejected" ? spacedAs(old, runs) : runs };
      if (!edit) return [kept];
      const shown = edit.verdict === "rejected" ? [{ segment: edit.old, doubtful: false }] : edit.runs;
      const settled = shown.map((run) => ({ ...run, doubtful: run.doubtful && !edit.verdict }));
      return [kept, { runs: settled, edit, index }];
    });
    const first = pieces.find((piece) => piece.runs.length && whole(piece.runs) !== "");
    if (first && this.pins.length) first.runs = spacedAs(this.#kept[0].runs[0]?.segment ?? "", first.runs);
    return pieces;
  }

  get target() {
    return whole(this.pieces.flatMap((piece) => piece.runs));
  }

  /** The rejected edits, as a later request names them. */
  get pins() {
    const rejected = this.edits.filter((edit) => edit.verdict === "rejected");
    return rejected.map(({ start, end, inserted }) => ({ start, end, rejected: inserted }));
  }

  judge(index, verdict) {
    this.edits[index].verdict = verdict;
    this.#note();
  }

  judgeAll(verdict) {
    for (const edit of this.edits) edit.verdict = verdict;
    this.#note();
  }

  /** After an undo: takes up the verdicts that once gave this target. Returns whether there were any. */
  recall(target) {
    const verdicts = this.#seen.get(JSON.stringify(target));
    verdicts?.forEach((verdict, index) => (this.edits[index].verdict = verdict));
    return Boolean(verdicts);
  }

  /** Takes an edit as rejected if a target that was written earlier has the match's words in its place. */
  infer(target) {
    const words = wordsOf(target);
    let apart = distance(wordsOf(this.target), words);
    for (const edit of this.edits) {
      if (!apart) break;
      const repaired = this.target;
      edit.verdict = "rejected";
      const [before, after] = [repaired, this.target].map(wordsOf);
      const left = distance(after, words);
      // All of the difference must be gone, and not by chance, in a target that has been rewritten.
      if (apart - left === distance(before, after) && carryOver(target, this.target, repaired) !== null) apart = left;
      else edit.verdict = null;
    }
    this.#note();
  }

  #note() {
    this.#seen.set(
      JSON.stringify(this.target),
      this.edits.map((edit) => edit.verdict),
    );
  }
}

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });

const wordsOf = (text) => [...WORDS.segment(flat(text))].map((word) => word.segment).filter((word) => word.trim());

/** How many words must be deleted or inserted to make one list of the other. */
function distance(one, other) {
  let row = Array.from({ length: other.length + 1 }, (_, at) => at);
  for (const word of one) {
    const next = [row[0] + 1];
    other.forEach((theirs, at) => next.push(word === theirs ? row[at] : 1 + Math.min(row[at + 1], next[at])));
    row = next;
  }
  return row.at(-1);
}

/** `runs`, beginning with the space that `model` begins with. */
function spacedAs(model, [first, ...others]) {
  if (!first) return [];
  const segment = joined(leadingSpace(model), slice(first.segment, leadingSpace(first.segment).length));
  return [{ ...first, segment }, ...others];
}

/** Makes the change from `before` to `after` in `typed`, a rewritten `before`. Null if its place is gone. */
export function carryOver(typed, before, after) {
  if (same(typed, before)) return after;
  const [text, old, changed] = [typed, before, after].map(flat);
  const shorter = Math.min(old.length, changed.length);
  let head = 0;
  while (head < shorter && old[head] === changed[head]) head += 1;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === changed.at(-1 - tail)) tail += 1;
  // The changed letters are looked for with what stood on both sides of them, and then on either side.
  for (const [left, right] of [
    [12, 12],
    [12, 0],
    [0, 12],
    [4, 4],
  ]) {
    const from = Math.max(0, head - left);
    const sought = old.slice(from, old.length - tail + right);
    const found = text.indexOf(sought);
    if (sought && found >= 0 && found === text.lastIndexOf(sought)) {
      const start = found + head - from;
      return spliced(typed, start, start + old.length - tail - head, slice(after, head, changed.length - tail));
    }
  }
  return null;
}

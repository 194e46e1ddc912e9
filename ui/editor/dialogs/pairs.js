// The sentence pairs of an alignment while they are corrected. Each change makes a new list, so undoing is going back.

const isWhole = ({ source, target }) => source.length > 0 && target.length > 0;

/** Whether a pair is one to look at: it was unsure, or a correction has touched it. */
export const isListed = (pair) => !pair.sure || pair.touched === true;

export const importable = (pairs) => pairs.filter((pair) => pair.sure && isWhole(pair));

export const judged = (pairs, at, sure) => pairs.with(at, { ...pairs[at], sure: sure && isWhole(pairs[at]), touched: true });

/** Moves one sentence of a side between a pair and the next: `up` into it, or else out of it. Both are then unsure. */
export function moved(pairs, at, side, up) {
  const [own, next = { source: [], target: [], chance: 0 }] = [pairs[at], pairs[at + 1]];
  const from = up ? pairs.findIndex((pair, place) => place > at && pair[side].length > 0) : at;
  if (from < 0 || !pairs[from][side].length) return pairs;
  const changed = (pair, sentences) => ({ ...pair, [side]: sentences, sure: false, touched: true });
  const result = [...pairs];
  if (up) {
    result[at] = changed(own, [...own[side], pairs[from][side][0]]);
    result[from] = changed(pairs[from], pairs[from][side].slice(1));
  } else {
    const given = own[side].at(-1);
    // It stands by itself first, so that a pair that is right is not spoilt on the way.
    const apart = isWhole(own) || own[side].length > 1;
    const taker = apart ? changed({ source: [], target: [], chance: 0 }, [given]) : changed(next, [given, ...next[side]]);
    result.splice(at, apart ? 1 : 2, changed(own, own[side].slice(0, -1)), taker);
  }
  return result.filter(({ source, target }) => source.length + target.length > 0);
}

/** The pair and the next as one. */
export function merged(pairs, at) {
  const [own, next] = pairs.slice(at);
  if (!next) return pairs;
  const [source, target] = ["source", "target"].map((side) => [...own[side], ...next[side]]);
  return pairs.toSpliced(at, 2, { source, target, chance: 0, sure: false, touched: true });
}

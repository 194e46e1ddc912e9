// Pointing at a word of the source lights it and its translation. The target's own nodes are never touched.

import { isBlank } from "../segment.js";
import * as api from "../server/api.js";

const HIGHLIGHT = "retouche-linked";

/** The ranges of these words, which together are the text of `root`. */
function wordRanges(root, words) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let [node, passed, end] = [walker.nextNode(), 0, 0];
  const place = (offset, ending) => {
    while (node && offset > passed + node.length - (ending ? 0 : 1)) [passed, node] = [passed + node.length, walker.nextNode()];
    return node && [node, offset - passed];
  };
  return words.map((word) => {
    end += word.length;
    const from = word.trim() && place(end - word.trimStart().length, false);
    const to = from && place(end, true);
    const range = new Range();
    if (to) (range.setStart(...from), range.setEnd(...to));
    return range;
  });
}

const isUnder = (range, { clientX: x, clientY: y }) =>
  [...range.getClientRects()].some((box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom);

/** `asked()` gives {source, target, from, to, memories} as they now stand. */
export function lightTranslations(source, target, asked) {
  let [basis, links, pointer] = [null, null, null];
  const clear = () => CSS.highlights.delete(HIGHLIGHT);
  const light = async () => {
    const fields = asked();
    if (isBlank(fields.target) || !fields.memories.length) return clear();
    const now = JSON.stringify(fields);
    // Whatever keeps this from the server is reported by the look-up.
    if (basis !== now) [basis, links] = [now, api.links(fields).catch(() => null)];
    const found = await links;
    if (!found || !pointer || basis !== JSON.stringify(asked())) return clear();
    const [words, translations] = [wordRanges(source, found.source), wordRanges(target, found.target)];
    const at = words.findIndex((range) => isUnder(range, pointer));
    const lit = found.links.filter(([word]) => word === at).map(([, other]) => translations[other]);
    return lit.length ? CSS.highlights.set(HIGHLIGHT, new Highlight(words[at], ...lit)) : clear();
  };
  if (!globalThis.Highlight) return;
  source.addEventListener("pointermove", (event) => ((pointer = event), light()));
  source.addEventListener("pointerleave", () => ((pointer = null), clear()));
  target.addEventListener("input", clear);
}

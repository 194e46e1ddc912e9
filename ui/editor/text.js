// Segments on the page: text nodes, chips for inline codes, and marks on stretches of text.

import { el } from "./dom.js";
import { fromParts, isBlank, isText, partsOf, trimmed } from "./segment.js";

/** An inline code. Its label is drawn by CSS, so that copying the text does not copy the label. */
export function chip(code) {
  const node = el("span.chip", { contentEditable: "false", role: "img", title: code.native });
  node.ariaLabel = `${code.kind} tag ${code.code}`;
  node.dataset.kind = code.kind;
  node.dataset.label = code.code;
  return node;
}

/** Each of `marks` is [pattern, (text) => node]. An earlier one wins where two overlap. */
export const segmentNodes = (segment, marks = []) =>
  partsOf(segment).flatMap((part) => (isText(part) ? highlighted(part, marks) : chip(part)));

function highlighted(text, [mark, ...others]) {
  if (!mark) return [text];
  const [pattern, wrap] = mark;
  const nodes = [];
  let at = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    nodes.push(...highlighted(text.slice(at, index), others), wrap(found));
    at = index + found.length;
  }
  return [...nodes, ...highlighted(text.slice(at), others)];
}

export const hit = (text) => el("mark", {}, text);

/** The space around a word stays outside its mark, unless the space is the whole edit. */
export function marked(tag, segment, inside = segmentNodes) {
  if (segment === "") return null;
  if (isBlank(segment)) return el(tag, {}, segment);
  const parts = partsOf(segment);
  const space = (part, pattern) => isText(part) && part.match(pattern)[0];
  return [space(parts[0], /^\s*/), el(tag, {}, inside(trimmed(segment))), space(parts.at(-1), /\s*$/)];
}

const DIFF_TAGS = { same: "span", removed: "del", new: "ins" };

/** How a match's source differs from `source`. The server spells codes out, so their markup is made chips again. */
export function diffNodes({ diff, source: old }, source) {
  const codes = [old, source].flatMap(partsOf).filter((part) => !isText(part) && part.native);
  const withCodes = (text, [code, ...others]) =>
    code ? text.split(code.native).flatMap((run, at) => [at > 0 && code, ...withCodes(run, others)]) : [text];
  return diff.map(({ op, text }) => marked(DIFF_TAGS[op], fromParts(withCodes(text, codes.toReversed()))));
}

/** The segment that an element or a fragment shows. A <br> is never text. */
export function readSegment(root) {
  const parts = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return [node.data];
    if (node.dataset?.kind) return [{ code: node.dataset.label, kind: node.dataset.kind, native: node.title }];
    return [...node.childNodes].flatMap(parts);
  };
  return fromParts(parts(root));
}

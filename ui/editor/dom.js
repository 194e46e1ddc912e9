// Building elements. Strings become text nodes and never markup, whoever wrote them.

import { isBlank, isText, partsOf, trimmed } from "./segment.js";

/** `el("p.note", {title: "…", onclick}, "text", child)`. Children that are false or null are left out. */
export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  Object.assign(node, properties);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const button = (label, onclick, keys) =>
  el("button", { type: "button", onclick }, label, keys && el("kbd", {}, keys));

export const heading = (title, ...beside) => el("header", {}, el("h2", {}, title), beside);

/** An inline code. Its label is drawn by CSS, so that copying the text does not copy the label. */
export function chip(code) {
  const node = el("span.chip", { contentEditable: "false", role: "img", title: code.native });
  node.ariaLabel = `${code.kind} tag ${code.code}`;
  node.dataset.kind = code.kind;
  node.dataset.label = code.code;
  return node;
}

export const segmentNodes = (segment) => partsOf(segment).map((part) => (isText(part) ? part : chip(part)));

/** The space around a word stays outside its mark, unless the space is the whole edit. */
export function marked(tag, segment) {
  if (segment === "") return null;
  if (isBlank(segment)) return el(tag, {}, segment);
  const parts = partsOf(segment);
  const space = (part, pattern) => isText(part) && part.match(pattern)[0];
  return [space(parts[0], /^\s*/), el(tag, {}, segmentNodes(trimmed(segment))), space(parts.at(-1), /\s*$/)];
}

export const pairLabel = ({ from, to }) => `${from} → ${to}`;

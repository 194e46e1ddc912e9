// Segments as they are on the wire: a string, or a list of strings and {code, kind, native} objects.

import { anyOf } from "./patterns.js";

export const CODE = "\ufffc";

export const isText = (part) => typeof part === "string";

export const partsOf = (segment) => (isText(segment) ? [segment] : segment);

export const codesOf = (segment) => partsOf(segment).filter((part) => !isText(part));

/** One spelling for each segment: adjacent texts joined, and a plain string where there is no code. */
export function fromParts(parts) {
  const merged = [];
  for (const part of parts.filter(Boolean)) {
    if (isText(part) && isText(merged.at(-1))) merged[merged.length - 1] += part;
    else merged.push(part);
  }
  return merged.every(isText) ? merged.join("") : merged;
}

/** Stream tokens and spans both carry either a text or a code. */
export const fromTokens = (tokens) => fromParts(tokens.map((token) => token.code ?? token.text));

export function trimmed(segment) {
  const parts = [...partsOf(fromParts(partsOf(segment)))];
  if (isText(parts[0])) parts[0] = parts[0].trimStart();
  if (isText(parts.at(-1))) parts[parts.length - 1] = parts.at(-1).trimEnd();
  return fromParts(parts);
}

export const isBlank = (segment) => partsOf(segment).every((part) => isText(part) && !part.trim());

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The text with one stand-in character for each code. Offsets in a segment count its UTF-16 units. */
export const flat = (segment) =>
  partsOf(segment)
    .map((part) => (isText(part) ? part : CODE))
    .join("");

export const textOf = (segment) => partsOf(segment).filter(isText).join("");

export const joined = (...segments) => fromParts(segments.flatMap(partsOf));

export function slice(segment, from, to = Infinity) {
  let at = 0;
  const parts = partsOf(segment).map((part) => {
    const start = at;
    at += isText(part) ? part.length : 1;
    if (isText(part)) return part.slice(Math.max(0, from - start), Math.max(0, to - start));
    return start >= from && start < to ? part : "";
  });
  return fromParts(parts);
}

export const spliced = (segment, from, to, put) => joined(slice(segment, 0, from), put, slice(segment, to));

/** What `segment` has after `prefix`, or null if it does not begin with it. */
export const rest = (segment, prefix) =>
  flat(segment).startsWith(flat(prefix)) ? slice(segment, flat(prefix).length) : null;

/** What a target still lacks of its source: codes and `placeholders` (texts such as "%s"), in the source's order. */
export function tagsMissing(source, target, placeholders) {
  const name = (tag) => (isText(tag) ? tag : `${tag.kind} ${tag.code}`);
  const present = tagsOf(target, placeholders).map(name);
  return tagsOf(source, placeholders).filter((tag) => {
    const at = present.indexOf(name(tag));
    if (at >= 0) present.splice(at, 1);
    return at < 0;
  });
}

/**
 * Whether a pair of the source's is broken in the target: half of it is lost, or it closes before it opens or across
 * another. HTML tags count if they are among `placeholders`. A source whose own pairs are so allows anything.
 */
export function pairsBroken(source, target, placeholders = []) {
  const [own, other] = [source, target].map((segment) => tagsOf(segment, placeholders).flatMap(asPairEnd));
  const named = (kind) => new Set(own.filter((end) => end.kind === kind).map(({ code }) => code));
  const [opened, closed] = ["open", "close"].map(named);
  const nest = (ends) => {
    const unclosed = [];
    const paired = ends.filter(({ code }) => opened.has(code) && closed.has(code));
    const inOrder = paired.every(({ code, kind }) => (kind === "open" ? unclosed.push(code) : unclosed.pop() === code));
    return inOrder && !unclosed.length;
  };
  return nest(own) && !nest(other);
}

function asPairEnd(tag) {
  if (!isText(tag)) return tag.kind === "standalone" ? [] : tag;
  const [, slash, name] = tag.match(/^<(\/?)([\w:-]+)(?:\s[^>]*)?(?<!\/)>$/) ?? [];
  return name ? { code: `<${name.toLowerCase()}>`, kind: slash ? "close" : "open" } : [];
}

const tagsOf = (segment, placeholders) =>
  partsOf(segment).flatMap((part) => (isText(part) ? occurrences(part, placeholders) : part));

const occurrences = (text, phrases) => (phrases.length ? (text.match(anyOf(phrases)) ?? []) : []);

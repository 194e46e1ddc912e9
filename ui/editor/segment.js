// Segments as they are on the wire: a string, or a list of strings and {code, kind, native} objects.

export const isText = (part) => typeof part === "string";

export const partsOf = (segment) => (isText(segment) ? [segment] : segment);

export const codesOf = (segment) => partsOf(segment).filter((part) => !isText(part));

/** One spelling for each segment: adjacent texts joined, and a plain string where there is no code. */
export function fromParts(parts) {
  const joined = [];
  for (const part of parts.filter(Boolean)) {
    if (isText(part) && isText(joined.at(-1))) joined[joined.length - 1] += part;
    else joined.push(part);
  }
  return joined.every(isText) ? joined.join("") : joined;
}

/** Stream tokens and spans both carry either a text or a code. */
export const fromTokens = (tokens) => fromParts(tokens.map((token) => token.code ?? token.text));

export function trimmed(segment) {
  const parts = [...partsOf(fromParts(partsOf(segment)))];
  if (isText(parts[0])) parts[0] = parts[0].trimStart();
  if (isText(parts.at(-1))) parts[parts.length - 1] = parts.at(-1).trimEnd();
  return fromParts(parts);
}

export const isBlank = (segment) => trimmed(segment) === "";

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function beginsWith(segment, prefix) {
  const spelt = (value) => partsOf(trimmed(value)).map((part) => (isText(part) ? part : "\ufffc")).join("");
  return spelt(segment).startsWith(spelt(prefix));
}

/** The codes of `segment` that `other` lacks, counting repeats. */
export function codesMissing(segment, other) {
  const left = codesOf(other);
  return codesOf(segment).filter(({ code, kind }) => {
    const at = left.findIndex((candidate) => candidate.code === code && candidate.kind === kind);
    if (at >= 0) left.splice(at, 1);
    return at < 0;
  });
}

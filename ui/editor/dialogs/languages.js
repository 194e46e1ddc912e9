// The languages that a file names. They only fill in the form: the server reads the file.

import * as api from "../server/api.js";
import { isProject } from "./files.js";

const HEAD_BYTES = 65_536;
const GETTEXT_SOURCE = "en";

const first = (text, pattern) => text.match(pattern)?.[1].replaceAll("_", "-");

function ofCatalogue(head) {
  const field = (name) => first(head, new RegExp(String.raw`(?:"|\\n)${name}: *([a-z]{2,3}(?:[_-]\w+)*)\b`, "i"));
  return { from: field("X-Source-Language"), to: field("Language"), usualSource: GETTEXT_SOURCE };
}

const ofXliff = (head) => ({
  from: first(head, /\b(?:source-language|srcLang)\s*=\s*["']([\w-]+)/),
  to: first(head, /\b(?:target-language|trgLang)\s*=\s*["']([\w-]+)/),
});

/** {from, to, usualSource, targets}, each undefined where the file does not tell. The third is its format's. */
export async function namedLanguages(file) {
  if (isProject(file)) {
    const { sources, targets } = await api.jobLanguages(file);
    const only = (tags) => (tags.length === 1 ? tags[0] : undefined);
    return { from: only(sources), to: only(targets), targets };
  }
  if (/\.(txt|text|docx|p[po][ts][xm]|xls[xm]|x?html?|json|arb|srt)$/i.test(file.name)) return {};
  const head = (await file.slice(0, HEAD_BYTES).text()).replaceAll("\0", "");
  const named = /\.pot?$/i.test(file.name) ? ofCatalogue(head) : ofXliff(head);
  // A template is often labelled as a translation into its own language.
  return named.to === (named.from ?? named.usualSource) ? { ...named, to: undefined } : named;
}

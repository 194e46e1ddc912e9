// The dialogs of a field or two, and the list of keys.

import { checkbox, el, labelled, select, textInput } from "../dom.js";
import { KEYS, WRITING, spelt } from "../keys.js";
import { count } from "../labels.js";
import { prefer, preferences } from "../preferences.js";
import * as api from "../server/api.js";
import { mayWriteAny } from "../server/rights.js";
import { ask } from "./dialog.js";

const DECODERS = [
  ["", "Default"],
  ["sequential", "Sequential: the most accurate"],
  ["parallel", "Parallel: in rounds"],
  ["memory", "Memory: rules and fragments, with no model"],
  ["copy", "None: plain matches"],
];

export function askForRow(rows, then) {
  ask({
    title: "Go to a segment",
    look: "narrow",
    fields: labelled(
      `Number, from 1 to ${rows.toLocaleString("en")}`,
      el("input", { type: "number", name: "row", min: 1, max: rows, required: true }),
    ),
    action: "Go",
    submit:
      ({ row }) =>
      () =>
        then(row - 1),
  });
}

export function askForSettings(then) {
  ask({
    title: "Settings",
    fields: [
      labelled("Your name", textInput({ name: "name", value: preferences.name, maxLength: 200 })),
      el("p.hint", {}, "It is saved with what you confirm, and colleagues see it in a conflict."),
      labelled("Decoder", Object.assign(select("Decoder", DECODERS), { name: "decoder", value: preferences.decoder })),
      checkbox("Suggest the rest while I type", { name: "follow", checked: preferences.follow }),
      checkbox("Let the browser check spelling", { name: "spellcheck", checked: preferences.spellcheck }),
      el("p.hint", {}, "Some browsers send the text to their maker to check it."),
    ],
    action: "Save",
    submit({ name, decoder, follow, spellcheck }) {
      prefer({
        name: name.replace(/\s+/g, " ").trim(),
        decoder,
        follow: Boolean(follow),
        spellcheck: Boolean(spellcheck),
      });
      return then;
    },
  });
}

/** A document, or a project. */
export function askToDelete(one, then) {
  const { name, progress, documents } = one;
  const drafts = progress.draft.segments ? ` and its ${count(progress.draft.segments, "draft")}` : "";
  ask({
    title: `Delete this ${documents ? "project" : "document"}?`,
    fields: el("p", {}, `“${name}”${drafts} will be deleted for good. What was confirmed stays in the memory.`),
    action: "Delete",
    dangerous: true,
    submit: () => api.remove(one).then(() => then),
  });
}

/** Those that the key in use has a use for. `writable` is that of the open document. */
export function showKeys(writable = mayWriteAny()) {
  const others = { newDocument: mayWriteAny(), align: mayWriteAny(), addTerm: mayWriteAny("glossary") };
  const usable = ([name]) => others[name] ?? (writable || !WRITING.has(name));
  const row = ([, chords, does]) => [
    el(
      "dt",
      {},
      chords.split("|").map((chord) => el("kbd", {}, spelt(chord))),
    ),
    el("dd", {}, does),
  ];
  const groups = Object.entries(KEYS).map(
    ([title, rows]) =>
      rows.some(usable) && el("section", {}, el("h2", {}, title), el("dl", {}, rows.filter(usable).map(row))),
  );
  ask({ title: "Keys", look: "keys", fields: groups });
}

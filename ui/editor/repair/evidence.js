// Why each edit was made: the change in the source that it answers, and the units that its wording comes from.

import { ask } from "../dialogs/dialog.js";
import { el, fill } from "../dom.js";
import { provenance, writing } from "../labels.js";
import { searchPattern } from "../patterns.js";
import * as api from "../server/api.js";
import { sameLanguage } from "../server/catalogue.js";
import { hit, segmentNodes } from "../text.js";
import { editNodes } from "./marks.js";

const ORIGINS = { rule: "By rule", memory: "From the memory", model: "By the model" };
const STATUSES = { unanswered: "The target may not follow it", unsure: "Check its wording" };

const changeNodes = ({ removed, added }) => [removed && el("del", {}, removed), added && el("ins", {}, added)];

/** In a few words, for the list of edits. */
export function reason({ changes: numbers }, changes) {
  const named = numbers.map((number) => changes[number]).map(({ removed, added }) => (added ? `“${added}”` : `no “${removed}”`));
  return named.length ? `for ${named.join(", ")}` : "";
}

async function unitNode(id, edit, changes, { from, to }) {
  const unit = await api.unit(id).catch((error) => ({ error }));
  if (unit.error) return el("li.quiet", {}, unit.error.message);
  const reversed = !sameLanguage(unit.from, from);
  const [source, target] = reversed ? [unit.target, unit.source] : [unit.source, unit.target];
  const marks = (phrases) => phrases.filter(Boolean).map((phrase) => [searchPattern(phrase), hit]);
  return el(
    "li.entry",
    {},
    el("p.text.quiet", writing(from), segmentNodes(source, marks(edit.changes.map((at) => changes[at].added)))),
    el("p.text", writing(to), segmentNodes(target, marks([edit.inserted]))),
    el("p.remarks", {}, provenance({ ...unit, reversed })),
  );
}

export function showEvidence(edits, changes, document) {
  const source = (change) => el("bdi", writing(document.from), changeNodes(change));
  const editNode = (edit) => {
    const units = el("ol.units");
    Promise.all(edit.units.map((id) => unitNode(id, edit, changes, document))).then((nodes) => fill(units, nodes));
    const answered = edit.changes.map((at) => source(changes[at]));
    return el(
      "section",
      {},
      el(
        "p.text",
        {},
        el("bdi", writing(document.to), editNodes(edit)),
        el("span.quiet", {}, answered.length ? "answers" : "answers no change in the source"),
        answered,
      ),
      el("h2", {}, ORIGINS[edit.origin]),
      units,
    );
  };
  const left = changes.filter(({ status }) => status in STATUSES);
  const leftNode = (change) => el("section", {}, el("p.text", {}, source(change)), el("h2", {}, STATUSES[change.status]));
  ask({ title: "Where the edits come from", look: "wide.evidence", fields: [edits.map(editNode), left.map(leftNode)] });
}

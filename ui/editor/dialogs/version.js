// A new version of the document's source: choosing its file, and seeing what differs before it is taken.

import { el, fill, labelled, notice, textInput } from "../dom.js";
import { icon } from "../icons.js";
import { count } from "../labels.js";
import * as api from "../server/api.js";
import { segmentNodes } from "../text.js";
import { ask } from "./dialog.js";

const LISTED = 200;
const CHANGES = { unchanged: "Unchanged", changed: "Changed", new: "New", removed: "Removed" };

/** The counts of an update, as a sentence. */
export const outcome = (update) =>
  `Segments: ${Object.keys(CHANGES)
    .map((change) => `${update[change].segments.toLocaleString("en")} ${change}`)
    .join(", ")}.`;

function reportNodes(update) {
  const textCell = (...segments) =>
    el(
      "td",
      {},
      segments.map((segment) => segment && el("p.text", { dir: "auto" }, segmentNodes(segment))),
    );
  const row = ({ change, position, source, former_source: was, former_target: said }) =>
    el(
      "tr",
      {},
      el("td", {}, CHANGES[change], position !== null && ` · ${position + 1}`),
      textCell(source),
      textCell(was, said),
    );
  const head = ["Segment", "New source", "Former source and target"].map((name) => el("th", { scope: "col" }, name));
  const { differences, unchanged, changed, removed } = update;
  const toDo = `To do: ${count(changed.words, "word")} to revise, and ${update.new.words.toLocaleString("en")} new.`;
  return [
    el("p", {}, outcome(update), " ", toDo),
    removed.segments > unchanged.segments + changed.segments &&
      notice("warning", "Most of the document is not in this file. Is it the right one?"),
    update.notes.map((note) => notice("info", note)),
    differences.length > 0 &&
      el("table.kept", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, differences.slice(0, LISTED).map(row))),
    differences.length > LISTED && el("p.hint", {}, `And ${(differences.length - LISTED).toLocaleString("en")} more.`),
  ];
}

/** `update` is given the file and its query, and returns what to do once the dialog has closed. */
export function askForVersion({ id }, update) {
  let file;
  let turn = 0;
  const fileName = el("span.lead", {}, "Choose the new file, or drop it here");
  const encoding = textInput({ placeholder: "Detected", onchange: () => compare(file) });
  const encodingField = Object.assign(labelled("Encoding", encoding), { hidden: true });
  const report = el("div.fields", { role: "status" });
  const query = () => ({ encoding: encoding.value.trim() });
  async function compare(given) {
    if (!given) return;
    const own = ++turn;
    file = given;
    fileName.textContent = file.name;
    fill(report, el("p.busy", {}, "Comparing"));
    const nodes = await api.updateSource(id, file, { ...query(), dry_run: true }).then(reportNodes, (error) => {
      encodingField.hidden &&= !/encoding/i.test(error.message);
      return notice("error", error.message);
    });
    if (own === turn) fill(report, nodes);
  }
  const chooser = el("input", { type: "file", ariaLabel: "File", onchange: ({ target }) => compare(target.files[0]) });
  const dialog = ask({
    title: "New version of the source",
    look: "wide",
    fields: [
      el("label.drop", {}, chooser, icon("upload"), fileName),
      encodingField,
      el("p.hint", {}, "Unchanged segments keep all their work. A changed one gets a repair of its translation."),
      report,
    ],
    action: "Update",
    submit() {
      if (!file) throw new Error("Choose a file.");
      return update(file, query());
    },
  });
  dialog.addEventListener("drop", (event) => compare(event.dataTransfer.files[0]));
}

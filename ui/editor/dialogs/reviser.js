// The dialogs of a review: a comment or a rejection, and the file of an outside reviser.

import { button, checkbox, el, fill, labelled, notice, textInput } from "../dom.js";
import { count } from "../labels.js";
import * as api from "../server/api.js";
import { ask } from "./dialog.js";

/** `send` is given the comment, and returns what to do once the dialog has closed. */
export function askForComment(title, action, required, send) {
  ask({
    title,
    fields: labelled("Comment", el("textarea", { name: "comment", rows: 3, dir: "auto", maxLength: 2000, required })),
    action,
    submit: ({ comment }) => send(comment),
  });
}

function showReport({ corrected, approved, rejected, comments, misfits }) {
  const text = (words) => el("p.text", { dir: "auto" }, words);
  const row = (misfit) =>
    el("tr", {}, el("td", {}, `${misfit.segment}`), el("td", {}, misfit.reason), el("td", {}, text(misfit.target), misfit.comments.map(text)));
  const head = ["Segment", "Why it was not taken", "The reviser’s text and comments"].map((name) => el("th", { scope: "col" }, name));
  ask({
    title: "The reviser’s file",
    look: "wide",
    fields: [
      el("p", {}, `Segments: ${corrected} corrected, ${approved} approved, ${rejected} rejected. ${count(comments, "comment")}.`),
      misfits.length > 0 && [
        notice("warning", `${count(misfits.length, "segment no longer fits", "segments no longer fit")}. Put in by hand what still holds.`),
        el("table.kept", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, misfits.map(row))),
      ],
    ],
  });
}

/** `then` is called once rows have changed. */
export function askForReviser(document, then) {
  const fault = el("div", { role: "alert" });
  const download = (label, format) =>
    button(label, () => api.exportForReviser(document, format).catch((error) => fill(fault, notice("error", error.message))));
  const taking = [
    el("h2", {}, "When it comes back"),
    el(
      "div.pair",
      {},
      labelled("The reviser’s file", el("input", { type: "file", name: "file", required: true })),
      labelled("The reviser’s name", textInput({ name: "author", maxLength: 200 })),
    ),
    checkbox("Approve all that the reviser has not rejected", { name: "approve" }),
    el("p.hint", {}, "Otherwise the corrections become drafts, for you to approve."),
  ];
  ask({
    title: "An outside reviser",
    look: "wide",
    fields: [
      el("h2", {}, "Send the source and the target side by side"),
      el("div.group.controls", {}, download("Word table", "docx"), download("XLIFF", "xliff")),
      fault,
      document.writable && taking,
    ],
    action: document.writable && "Import",
    async submit({ file, author, approve }) {
      const report = await api.importRevision(document.id, file, { author: author.trim(), approve: Boolean(approve) });
      return () => (then(), showReport(report));
    },
  });
}

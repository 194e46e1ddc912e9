// Where the parts of an open document go.

import { button, el, iconButton } from "../dom.js";
import { icon } from "../icons.js";
import { keysOf } from "../keys.js";
import { languageName } from "../labels.js";

export function toolbarNodes({ id, name, memories, glossaries, writable, project }, finder, run) {
  const resources = [...memories, ...glossaries].join(", ");
  const listed = (kind, some) => some.length > 0 && [icon(kind), el("span.origin", {}, some.join(", "))];
  const names = [listed("memory", memories), listed("glossary", glossaries)];
  const action = (label, command, title) =>
    Object.assign(
      button(label, () => run(command), { look: "subtle" }),
      { title: `${title} (${keysOf(command)})` },
    );
  return [
    action([icon("back"), "Documents"], "documents", "All documents"),
    el("h1", { title: name }, name),
    writable
      ? Object.assign(action(names, "resources", "Memories and glossaries"), {
          className: "resources",
          ariaLabel: `Memories and glossaries: ${resources}`,
        })
      : el("div.resources", { title: `Memories and glossaries: ${resources}` }, names),
    el("div.group", {}, finder.controls),
    action("Go to", "goTo", "Go to a segment"),
    el("a.button.subtle", { href: `/analysis?${project ? `project=${project}` : `document=${id}`}`, title: "Analysis and pre-translation" }, "Analyse"),
    iconButton("more", "Split, join, review, new version", () => run("more")),
    Object.assign(action([icon("download"), "Export"], "export", "Download the translated file"), { className: "" }),
    iconButton("settings", "Settings", () => run("settings"), "settings"),
  ];
}

export function table({ from, to }, rows, grid, nothing) {
  const heading = (look, label) => el(`div.cell.${look}`, { role: "columnheader" }, label);
  const language = (tag) => [languageName(tag), el("span.tag", {}, tag)];
  const headings = [
    heading("number", "No."),
    heading("source", language(from)),
    heading("translation", language(to)),
    heading("status", "Status"),
  ];
  return el(
    "div.sheet",
    {},
    el(
      "div.table",
      { role: "grid", ariaLabel: "Segments", ariaRowCount: rows + 1 },
      el("div.headings", { role: "row", ariaRowIndex: 1 }, headings),
      grid,
    ),
    nothing,
  );
}

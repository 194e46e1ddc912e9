// The editor's few modal forms.

import { button, el } from "./dom.js";

/** `submit` may throw: the dialog then stays open with the message, and with what was typed. */
function ask(parent, { title, fields, action, submit }) {
  const fault = el("p.notice.error", { hidden: true, role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      const then = await submit(Object.fromEntries(new FormData(event.target)));
      // A modal dialog keeps the focus to itself, so whatever takes the focus must wait until it has closed.
      dialog.close();
      then();
    } catch (error) {
      Object.assign(fault, { hidden: false, textContent: error.message });
    }
  };
  const buttons = el("footer", {}, button("Cancel", () => dialog.close()), el("button.primary", {}, action));
  const dialog = el(
    "dialog.card",
    { ariaLabel: title, onclose: () => dialog.remove() },
    el("form", { onsubmit }, el("h3", {}, title), fields, fault, buttons),
  );
  parent.append(dialog);
  dialog.showModal();
}

const field = (label, tag, properties) =>
  el("label", {}, label, el(tag, { required: true, spellcheck: false, autocomplete: "off", ...properties }));

export function askForSegments(parent, onSegments) {
  ask(parent, {
    title: "Add segments",
    fields: field("Type or paste the source, one segment a line", "textarea", { name: "text", rows: 8, dir: "auto" }),
    action: "Add",
    submit({ text }) {
      const sources = text.split(/\r?\n/).map((line) => line.trim()).filter(Boolean);
      if (!sources.length) throw new Error("There is no text to add.");
      return () => onSegments(sources);
    },
  });
}

export function askForMemory(parent, pair, create, onCreated) {
  ask(parent, {
    title: "New memory",
    fields: [
      field("Name", "input", { name: "name" }),
      field("Source language", "input", { name: "from", value: pair.from }),
      field("Target language", "input", { name: "to", value: pair.to }),
      el("p.quiet", {}, "Languages are tags such as en or fr-CA. Give an existing name to add a pair to that memory."),
    ],
    action: "Create",
    async submit({ name, from, to }) {
      const created = await create({ name: name.trim(), from, to });
      return () => onCreated(created);
    },
  });
}

export function askToClear(parent, onClear) {
  ask(parent, {
    title: "Clear the document?",
    fields: el("p", {}, "Its segments and drafts are removed. What you have confirmed stays in the memory."),
    action: "Clear",
    submit: () => onClear,
  });
}

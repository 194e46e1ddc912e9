// The commands that have no button of their own, for those who do not know their keys.

import { button, el } from "../dom.js";
import { KEYS, WRITING } from "../keys.js";
import { ask } from "./dialog.js";

export function showActions(run, writable) {
  const group = (title) => {
    const usable = KEYS[title].filter(([name]) => writable || !WRITING.has(name));
    const action = ([command, , does]) => button(does, () => (dialog.close(), dialog.remove(), run(command)), { command, look: "subtle" });
    return usable.length > 0 && el("section", {}, el("h2", {}, title), usable.map(action));
  };
  const dialog = ask({ title: "More", look: "actions", fields: ["Segments", "Review"].map(group) });
}

// The bar at the foot: progress, whether everything is saved, and whether the pair has a model.

import { button, el, fill } from "../dom.js";
import { icon } from "../icons.js";
import { count, pairLabel } from "../labels.js";
import { preferences } from "../preferences.js";
import { progressBar, share } from "../progress.js";

const MODEL_STATES = {
  idle: ["plain", "Model not loaded yet"],
  loading: ["plain.busy", "Loading the model"],
  ready: ["good", "Model ready"],
  unavailable: ["fair", "Model unavailable"],
};

const SAVED_ICONS = { Saved: "check", "Read only": "lock" };

export class StatusBar {
  #progress = el("div.group");
  #saved = el("span.saved");
  #model = el("span.model");
  #name;
  #shown = {};

  constructor(run) {
    this.#name = button("", () => run("settings"), { look: "subtle" });
    const keys = button([icon("keyboard"), "Keys"], () => run("help"), { command: "help", look: "subtle" });
    this.element = el("footer.statusbar", {}, this.#progress, this.#saved, this.#model, this.#name, keys);
  }

  render(job, { catalogue, online, signedInAs }) {
    const { total, locked, confirmed, draft } = job.progress;
    const summary =
      `${confirmed.segments.toLocaleString("en")} of ${count(total.segments - locked.segments, "segment")} confirmed` +
      ` · ${count(draft.segments, "draft")} · ${count(total.words - locked.words - confirmed.words, "word")} to go`;
    this.#update(this.#progress, summary, () => [
      progressBar(job.progress),
      el("strong", {}, `${share(job.progress)}%`),
      el("span", {}, summary),
    ]);

    const stuck = !online || job.ended || job.fault || job.conflicts.length || job.refusals.length;
    const unsaved = stuck ? `${count(job.drafts.size, "segment")} not saved yet` : "Saving…";
    const settled = job.document.writable ? "Saved" : "Read only";
    const saved = job.drafts.size ? unsaved : job.ended ? "Out of date" : settled;
    this.#update(this.#saved, saved, () => [icon(SAVED_ICONS[saved] ?? "waiting"), saved]);

    const [tone, label] = online
      ? (MODEL_STATES[catalogue.model(job.document)?.state] ?? ["plain", "No model"])
      : ["bad", "Offline"];
    const title = catalogue.models.map((served) => `${pairLabel(served)}: ${served.model}`).join("\n");
    this.#update(this.#model, label, () => el(`span.light.${tone}`, { title }, label));
    this.#update(this.#name, preferences.name || signedInAs || "Set your name", (name) => [icon("user"), name]);
  }

  /** This runs at every keystroke, and hardly any of them changes the bar. */
  #update(node, text, nodes) {
    const part = node.className;
    if (this.#shown[part] !== text) fill(node, nodes((this.#shown[part] = text)));
  }
}

// The bar on top: which memory, pair and decoder, and whether the pair has a model.

import { button, el, fill, pairLabel } from "./dom.js";

const DECODERS = [
  ["", "Default"],
  ["sequential", "Sequential"],
  ["parallel", "Parallel"],
  ["copy", "Copy the match"],
];

const MODEL_STATES = {
  idle: ["plain", "Model not loaded yet"],
  loading: ["plain.busy", "Loading the model"],
  ready: ["good", "Model ready"],
  unavailable: ["fair", "Model unavailable"],
};

const pairKey = ({ from, to }) => `${from} ${to}`;

export class Toolbar {
  #memory;
  #pair;
  #decoder;
  #status = el("span.status", { role: "status" });

  /** `actions` has choose(settings) and newMemory(). */
  constructor(actions) {
    const select = (ariaLabel, settings) =>
      el("select", { ariaLabel, onchange: ({ target }) => actions.choose(settings(target.value)) });
    const labelled = (control) => el("label", {}, el("span", {}, control.ariaLabel), control);
    this.#memory = select("Memory", (memory) => ({ memory }));
    this.#pair = select("Languages", (key) => ({ from: key.split(" ")[0], to: key.split(" ")[1] }));
    this.#decoder = select("Decoder", (decoder) => ({ decoder }));
    this.element = el(
      "div.toolbar",
      {},
      el("h1", {}, el("img", { src: "/editor/icon.svg", alt: "" }), "Retouche"),
      labelled(this.#memory),
      button("New memory…", actions.newMemory),
      labelled(this.#pair),
      labelled(this.#decoder),
      this.#status,
    );
  }

  render(settings, catalogue, online) {
    const memories = catalogue.memories.map(({ name, units }) => [name, `${name} (${units.toLocaleString()})`]);
    const pairs = catalogue.pairs(settings.memory).map((pair) => [pairKey(pair), pairLabel(pair)]);
    setOptions(this.#memory, [["", "None"], ...memories], settings.memory ?? "");
    setOptions(this.#pair, pairs, pairKey(settings));
    setOptions(this.#decoder, DECODERS, settings.decoder);
    const model = catalogue.model(settings);
    const [tone, label] = !online ? ["bad", "Offline"] : MODEL_STATES[model?.state] ?? ["plain", "No model"];
    const title = catalogue.models.map((served) => `${pairLabel(served)}: ${served.model}`).join("\n");
    if (this.#status.textContent !== label) fill(this.#status, el(`span.badge.${tone}`, { title }, label));
  }
}

function setOptions(select, options, chosen) {
  // Rebuilding a list while the user has it open would close it.
  const listed = JSON.stringify(options);
  if (select.dataset.listed !== listed) {
    select.dataset.listed = listed;
    fill(select, options.map(([value, label]) => el("option", { value }, label)));
  }
  select.value = chosen;
}

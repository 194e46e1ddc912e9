// Panels of which one is shown at a time.

import { el } from "../dom.js";

export class Tabs {
  current = null;
  #tabs = new Map();

  /** `panels` maps each label to {element, chosen?}; `chosen` is called when the translator picks that tab. */
  constructor(label, panels) {
    for (const [name, { element, chosen }] of Object.entries(panels)) {
      const id = `retouche-${name.toLowerCase()}`;
      const tab = el("button", { type: "button", role: "tab", onclick: () => (this.show(name), chosen?.()) }, name);
      tab.setAttribute("aria-controls", id);
      this.#tabs.set(name, { tab, panel: el("div.panel", { id, role: "tabpanel", ariaLabel: name }, element) });
    }
    const parts = [...this.#tabs.values()];
    const list = el(
      "div.tabs",
      { role: "tablist", ariaLabel: label, onkeydown: (event) => this.#arrow(event) },
      parts.map(({ tab }) => tab),
    );
    this.nodes = [list, parts.map(({ panel }) => panel)];
    this.show(Object.keys(panels)[0]);
  }

  show(name) {
    this.current = name;
    for (const [other, { tab, panel }] of this.#tabs) {
      Object.assign(tab, { ariaSelected: String(other === name), tabIndex: other === name ? 0 : -1 });
      panel.hidden = other !== name;
    }
  }

  #arrow({ key }) {
    const names = [...this.#tabs.keys()];
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) return;
    const { tab } = this.#tabs.get(names.at((names.indexOf(this.current) + by) % names.length));
    tab.focus();
    tab.click();
  }
}

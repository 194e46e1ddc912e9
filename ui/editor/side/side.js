// Beside the grid: matches, concordance and checks in turn, and under them the terms.

import { el } from "../dom.js";
import { readSegment } from "../text.js";
import { textOf } from "../segment.js";
import { CheckList } from "./checks.js";
import { Concordance } from "./concordance.js";
import { MatchList } from "./matches.js";
import { Tabs } from "./tabs.js";
import { TermList } from "./terms.js";

/** The selected words under the name of the column that they are in: {source}, {target}, {other} or {}. */
function selected() {
  const selection = getSelection();
  const text = selection.isCollapsed ? "" : textOf(readSegment(selection.getRangeAt(0).cloneContents())).trim();
  if (!text) return {};
  const { anchorNode } = selection;
  const within = (selector) =>
    (anchorNode instanceof Element ? anchorNode : anchorNode.parentElement).closest(selector);
  return { [within(".source, .diff") ? "source" : within(".translation, .live, .offered") ? "target" : "other"]: text };
}

export class Side {
  #concordance;
  #checks;
  #tabs;
  #findings;
  #open;

  /** `host` has what the lists ask for, and findings, resources() and open(position). */
  constructor(job, host) {
    this.#findings = host.findings;
    this.#open = host.open;
    this.matches = new MatchList(job.document, host);
    this.terms = new TermList(job, host);
    this.#concordance = new Concordance(host.resources);
    this.#checks = new CheckList(host.findings, host.open);
    this.#tabs = new Tabs("Beside the segment", {
      Matches: { element: this.matches.element },
      Concordance: { element: this.#concordance.element },
      Checks: { element: this.#checks.element, chosen: () => this.#checks.check() },
    });
    this.element = el(
      "aside.side",
      { ariaLabel: "Matches, concordance, checks and terms" },
      this.#tabs.nodes,
      this.terms.element,
    );
  }

  /** Another segment is open. A search was about the last one; a list of problems is being worked through. */
  moved() {
    if (this.#tabs.current === "Concordance") this.#tabs.show("Matches");
    this.matches.clear();
  }

  findingsChanged() {
    if (this.#tabs.current === "Checks") this.#checks.render();
  }

  /** A confirm can make other rows consistent, or not. */
  confirmed() {
    if (this.#tabs.current === "Checks") this.#checks.check();
  }

  showMatches() {
    this.#tabs.show("Matches");
    this.matches.focus();
  }

  showConcordance() {
    const words = selected();
    this.#tabs.show("Concordance");
    this.#concordance.open(words);
  }

  showChecks() {
    this.#tabs.show("Checks");
    return this.#checks.check();
  }

  async nextFinding(after) {
    if (this.#tabs.current !== "Checks" || !this.#findings.complete) await this.showChecks();
    const { positions } = this.#checks;
    if (positions.length) this.#open(positions.find((position) => position > after) ?? positions[0]);
  }

  addTerm() {
    this.terms.add(selected());
  }
}

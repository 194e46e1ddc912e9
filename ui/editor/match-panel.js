// The memory's match: its score, how its source differs from this one, and its translation.

import { el, fill, heading, marked, segmentNodes } from "./dom.js";

const DIFF_TAGS = { same: "span", removed: "del", new: "ins" };

export class MatchPanel {
  element = el("section.match", { ariaLabel: "Match" });

  note(text) {
    fill(this.element, heading("Match"), el("p.quiet", {}, text));
  }

  show(match, { from, to }) {
    const band = match.score >= 100 ? "good" : match.score >= 75 ? "close" : "fair";
    const origin = [match.memory, match.author, match.created && new Date(match.created).toLocaleDateString()];
    const penalties = match.penalties.map((name) => name.replaceAll("_", " ")).join(", ");
    fill(
      this.element,
      heading(
        "Match",
        el(`span.badge.score.${band}`, { title: "How alike the two sources are" }, `${match.score}%`),
        penalties && el("span.quiet", {}, `penalty: ${penalties}`),
        el("span.quiet.aside", {}, origin.filter(Boolean).join(" · ")),
      ),
      el("p.text.diff", { dir: "auto", lang: from }, match.diff.map(({ op, text }) => marked(DIFF_TAGS[op], text))),
      el("p.text.quiet", { dir: "auto", lang: to }, segmentNodes(match.target)),
    );
  }
}

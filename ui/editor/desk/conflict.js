// Two texts for one segment, side by side, until the translator chooses.

import { button, el, notice } from "../dom.js";
import { writing } from "../labels.js";
import { anyOf } from "../patterns.js";
import { isBlank, textOf } from "../segment.js";
import { hit, segmentNodes } from "../text.js";

const wordsOf = (segment) => new Set(textOf(segment).match(/[\p{L}\p{N}\p{M}]+/gu));

function version(title, segment, other, language, choose) {
  const shared = wordsOf(other);
  const own = anyOf(
    [...wordsOf(segment)].filter((word) => !shared.has(word)),
    { wholeWords: true },
  );
  const text = isBlank(segment) ? el("span.quiet", {}, "Empty") : segmentNodes(segment, [[own, hit]]);
  return el("div.version", {}, el("h2", {}, title), el("p.text", writing(language), text), choose);
}

/** `theirs` is the server's row. `choose(keepMine)` ends the conflict. */
export function conflictNodes(mine, theirs, language, choose) {
  const who = theirs.author ?? "Someone else";
  const did = theirs.state === "confirmed" ? "confirmed" : "changed";
  return [
    notice(
      "error",
      `Conflict: ${who} ${did} this segment while you had it open. Nothing is overwritten until you choose.`,
    ),
    version(
      theirs.author ?? "Theirs",
      theirs.target,
      mine,
      language,
      button("Use theirs", () => choose(false), { command: "takeTheirs" }),
    ),
    version(
      "Yours",
      mine,
      theirs.target,
      language,
      button("Keep mine", () => choose(true), { command: "keepMine" }),
    ),
  ];
}

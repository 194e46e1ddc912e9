import assert from "node:assert/strict";
import test from "node:test";

import { Review, carryOver } from "../../../ui/editor/repair/review.js";

const code = { code: "1", kind: "standalone", native: "<br />" };
const piece = (part) => (typeof part === "string" ? { text: part } : { text: "", code: part });

function review(match, target, ...edits) {
  const spans = target.map((part) => ({ ...piece(part), doubtful: false }));
  const listed = edits.map(([start, end, inserted]) => ({ start, end, inserted }));
  return new Review({ tokens: match.map(piece) }, { kind: "repaired", spans, edits: listed });
}

test("each edit is rejected by itself, and undo finds the verdicts again", () => {
  const repair = review(
    ["le", " niveau", " d’", "huile", " 😀"],
    ["la pression d’eau 😀"],
    [0, 2, "la pression"],
    [3, 4, "eau"],
  );
  repair.judge(0, "rejected");
  assert.equal(repair.target, "le niveau d’eau 😀");
  assert.deepEqual(repair.pins, [{ start: 0, end: 2, rejected: "la pression" }]);
  assert.ok(repair.recall("la pression d’eau 😀"));
  assert.deepEqual(repair.pins, []);
});

for (const [name, repair] of Object.entries({
  "an insertion at the start": review([" Nettoyez", "."], ["Ne Nettoyez."], [0, 0, "Ne"]),
  "a deletion at the start": review(["Ne", " fermez"], ["fermez"], [0, 1, ""]),
  "an elision": review(["avant", " d’", "ouvrir", " tout"], ["avant de fermer tout"], [1, 3, "de fermer"]),
  "an inserted code": review(["a", " b", " c"], ["a ", code, " b d"], [1, 1, "<br />"], [2, 3, "d"]),
  "a kept code": review(["a", code, "b", " c"], ["a", code, "x c"], [2, 3, "x"]),
})) {
  test(`rejecting ${name} gives the raw match back`, () => {
    repair.judgeAll("rejected");
    assert.deepEqual(repair.target, repair.raw);
  });
}

test("a verdict is carried into edited text, but not into rewritten words", () => {
  const [before, after] = ["Retirez les deux vis du capot.", "Retirez les quatre vis du capot."];
  assert.equal(carryOver("Ôtez les deux vis du capot.", before, after), "Ôtez les quatre vis du capot.");
  assert.equal(carryOver("Retirez la paire de vis du capot.", before, after), null);
});

test("the edits that a target does without are found again, also among other changes", () => {
  const match = ["Posez", " 2", " joints", ",", " puis", " 4", " vieux", " boulons", " du", " cadre", "."];
  const edits = [[1, 2, "3"], [5, 6, "5"], [6, 7, ""], [9, 9, "grand"]];
  const reopened = (target) => {
    const repair = review(match, ["Posez 3 joints, puis 5 boulons du grand cadre."], ...edits);
    repair.infer(target);
    return repair;
  };
  const rejected = (target) => reopened(target).edits.flatMap(({ verdict }, index) => (verdict ? index : []));
  for (let choice = 0; choice < 2 ** edits.length; choice += 1) {
    const chosen = [...edits.keys()].filter((index) => choice & (1 << index));
    const earlier = reopened("");
    chosen.forEach((index) => earlier.judge(index, "rejected"));
    assert.deepEqual(rejected(earlier.target), chosen);
  }
  assert.deepEqual(rejected("Placez 3 joints, puis 4 boulons du grand cadre. Fin."), [1]);
  assert.deepEqual(rejected("Posez 3 joints, puis cinq boulons du grand cadre."), []);
  assert.deepEqual(rejected("Tout autre chose"), []);
});

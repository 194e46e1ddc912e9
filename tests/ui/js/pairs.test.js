import assert from "node:assert/strict";
import test from "node:test";

import { importable, judged, merged, moved } from "../../../ui/editor/dialogs/pairs.js";

const pair = (source, target, sure = false) => ({ source: [...source], target: [...target], sure });
const shown = (pairs) => pairs.map(({ source, target }) => `${source.join("")}:${target.join("")}`);
const PAIRS = [pair("a", "A", true), pair("b", ""), pair("c", "BC"), pair("d", "D", true)];

test("a sentence is taken from below, and both pairs are then to be judged", () => {
  const pairs = moved(PAIRS, 1, "target", true);
  assert.deepEqual(shown(pairs), ["a:A", "b:B", "c:C", "d:D"]);
  assert.deepEqual(shown(importable(judged(pairs, 1, true))), ["a:A", "b:B", "d:D"]);
});

test("a sentence with no counterpart is never imported", () => {
  assert.deepEqual(shown(importable(judged(PAIRS, 1, true))), ["a:A", "d:D"]);
});

test("no correction loses a sentence or changes their order", () => {
  let pairs = PAIRS;
  for (let turn = 0; turn < 200; turn++) {
    const [at, side] = [(turn * 7) % pairs.length, turn % 3 ? "source" : "target"];
    pairs = turn % 11 ? moved(pairs, at, side, turn % 4 === 0) : merged(pairs, at);
    const sides = ["source", "target"].map((name) => pairs.flatMap((one) => one[name]).join(""));
    assert.deepEqual(sides, ["abcd", "ABCD"]);
  }
});

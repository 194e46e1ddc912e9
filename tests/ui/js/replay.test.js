import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import { BrokenStreamError, Replay } from "../../../ui/editor/replay.js";

// tests/backend/test_replay.py reads the same file.
const fixtures = JSON.parse(readFileSync(new URL("../../fixtures/replay.json", import.meta.url), "utf8"));

function replay(events) {
  const state = new Replay();
  events.forEach((event) => state.apply(event));
  return state.target();
}

for (const { name, events, target } of fixtures.sound) {
  test(name, () => assert.deepEqual(replay(events), target));
}
for (const { name, events } of fixtures.broken) {
  test(`refuses: ${name}`, () => assert.throws(() => replay(events), BrokenStreamError));
}

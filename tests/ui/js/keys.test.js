import assert from "node:assert/strict";
import test from "node:test";

import { KEYS, commandOf } from "../../../ui/editor/keys.js";

const press = (key, code, held, mac = false) =>
  commandOf({ key, code, ...held, getModifierState: (name) => Boolean(held[name]) }, mac);

test("no two commands share a key", () => {
  const chords = Object.values(KEYS).flatMap((rows) => rows.flatMap(([, keys]) => keys.split("|")));
  assert.equal(new Set(chords).size, chords.length);
});

test("keys work on French, Russian and Mac keyboards", () => {
  assert.deepEqual(press("é", "Digit2", { ctrlKey: true }), { name: "takeMatch", index: 1 });
  assert.equal(press("a", "KeyQ", { altKey: true }).name, "acceptAll");
  assert.equal(press("е", "KeyT", { altKey: true }).name, "nextTag");
  assert.equal(press("†", "KeyT", { altKey: true }, true).name, "nextTag");
  assert.equal(press("Enter", "Enter", { metaKey: true }, true).name, "confirm");
});

test("typing is never a command", () => {
  assert.equal(press("í", "KeyI", { ctrlKey: true, altKey: true }), undefined);
  assert.equal(press("ŧ", "KeyT", { altKey: true, AltGraph: true }), undefined);
  assert.equal(press("1", "Numpad1", { altKey: true }), undefined);
  assert.equal(press("{", "Digit5", { altKey: true }, true), undefined);
  assert.equal(press("Enter", "Enter", { ctrlKey: true, isComposing: true }), undefined);
});

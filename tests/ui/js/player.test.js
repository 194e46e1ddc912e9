import assert from "node:assert/strict";
import test from "node:test";

import { Player } from "../../../ui/editor/repair/player.js";

const start = (...texts) => ({ type: "start", tokens: texts.map((text, id) => ({ id, text })) });
const remove = (...ids) => ({ type: "delete", tokens: ids.map((id) => ({ id })) });
const open = (after, ...ids) => ({ type: "open", gaps: [{ after, ids }] });
const fill = (id, text) => ({ type: "fill", tokens: [{ id, text }] });
const done = { type: "done" };

/** Everything that a reader would see, with [-deleted-], {+inserted+} and _ for an empty slot. */
function frames(...events) {
  const seen = [];
  const mark = (run) =>
    run.kept ??
    (run.deleted && `[-${run.deleted}-]`) + (run.inserted && `{+${run.inserted}+}`) + (run.waiting ? "_" : "");
  const player = new Player(
    {
      start() {},
      frame: ({ runs }) => seen.push(runs.map(mark).join("")),
      done: () => seen.push("done"),
      error: ({ code }) => seen.push(code),
    },
    0,
  );
  events.forEach((event, seq) => player.push({ seq, ...event }));
  return seen;
}

test("a word spelt in pieces appears whole", () => {
  assert.deepEqual(
    frames(start("Ferm", "ez", " la"), remove(0, 1), open(null, 3), fill(3, "Ouv"), open(3, 4), fill(4, "rez"), done),
    ["Fermez la", "[-Fermez-] la", "[-Fermez-]_ la", "[-Fermez-]{+Ouvrez+} la", "done"],
  );
});

test("words appear one by one", () => {
  assert.deepEqual(frames(start("Le"), open(0, 1), fill(1, " joint"), open(1, 2), fill(2, " neuf"), done), [
    "Le",
    "Le_",
    "Le{+ joint+}",
    "Le{+ joint neuf+}",
    "done",
  ]);
});

test("an edited ending replaces its whole word", () => {
  const seen = frames(start("la", " vanne", "."), open(1, 3), fill(3, "s"), done);
  assert.equal(seen.at(-2), "la[- vanne-]{+ vannes+}.");
});

test("the stump of a word is not shown as an insertion", () => {
  assert.deepEqual(frames(start("Ferm", "ez"), remove(1), open(0, 2), fill(2, "er"), done).slice(1), [
    "[-Fermez-]",
    "[-Fermez-]_",
    "[-Fermez-]{+Fermer+}",
    "done",
  ]);
  assert.equal(frames(start("vanne", "s"), remove(1), done).at(-2), "[-vannes-]{+vanne+}");
});

test("two edits with only a space between them read as one", () => {
  const seen = frames(start("filtre", " ", "à"), open(0, 3), fill(3, " avec"), remove(2), done);
  assert.equal(seen.at(-2), "filtre[- à-]{+ avec +}");
});

test("a word that is put back shows as kept", () => {
  const seen = frames(start("la", " vanne"), remove(1), open(0, 2), fill(2, " vanne"), done);
  assert.deepEqual(seen.slice(1), ["la[- vanne-]", "la[- vanne-]_", "la vanne", "done"]);
});

test("slots opened together are shown, and unused ones vanish", () => {
  const seen = frames(start("a"), open(0, 1, 2), fill(1, " b"), remove(2), done);
  assert.deepEqual(seen, ["a", "a_", "a{+ b+}_", "a{+ b+}", "done"]);
});

test("one Chinese character changes alone", () => {
  assert.equal(frames(start("关", "阀", "门"), remove(0), done).at(-2), "[-关-]阀门");
});

test("a damaged stream ends in an error, not in a target", () => {
  assert.deepEqual(frames(start("a"), remove(5)), ["a", "broken_stream"]);
});

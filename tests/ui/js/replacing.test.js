import assert from "node:assert/strict";
import test from "node:test";

import { replaceInRows } from "../../../ui/editor/job/replacing.js";
import { begin } from "./browser.js";

const POSITIONS = [0, 1, 2];
const ONLINE = { away: false, losesAnswers: false };
const WORDS = ["cuve", "bac", "seau"];

const replaceAll = (job, word, replacement) => replaceInRows(job, POSITIONS, new RegExp(word, "g"), replacement);

test("undoing a replacement gives back a confirm that was made offline", async () => {
  const { server, job } = await begin();
  server.away = true;
  job.edit(0, "la cuve", { confirm: true });
  (await replaceAll(job, "cuve", "bac")).undo();
  assert.equal(job.view(0).status, "waiting");
  server.away = false;
  await job.save();
  assert.deepEqual(server.memory, { 0: "la cuve" });
});

test("replace, confirm and undo leave no undone text in the memory", async () => {
  const { server, job } = await begin();
  job.editMany([0, 1].map((position) => ({ position, target: "la cuve", confirm: position === 0 })));
  await job.save();
  const { undo } = await replaceAll(job, "cuve", "bac");
  job.editMany([0, 1].map((position) => ({ position, target: "la bac", confirm: true })));
  await job.save();
  assert.equal(undo(), 1);
  await job.save();
  assert.deepEqual([server.targets, server.memory], [["la cuve", "la bac", ""], { 0: "la cuve", 1: "la bac" }]);
});

/** Park and Miller's generator, as a function that picks from a list. */
function picker(seed) {
  let state = seed * 7919;
  return (list) => list[(state = (state * 48271) % 2147483647) % list.length];
}

async function play(seed) {
  const pick = picker(seed);
  let { server, reload, job } = await begin();
  /** What the translator has done to each row. */
  const meant = POSITIONS.map(() => ({ target: "", confirmed: false }));
  let undos = [];
  let typed = 0;
  const everConfirmed = new Set();
  const write = (position, target, confirm) => {
    job.edit(position, target, { confirm });
    meant[position] = { target, confirmed: confirm };
    if (confirm) everConfirmed.add(target);
  };
  const steps = {
    edit: () => write(pick(POSITIONS), `${pick(WORDS)} ${++typed}`, false),
    confirm(position = pick(POSITIONS)) {
      if (meant[position].target) write(position, meant[position].target, true);
    },
    async replace() {
      const [word, suffix] = [pick(WORDS), `${++typed}`];
      const before = structuredClone(meant);
      const { undo } = await replaceAll(job, word, word + suffix);
      const changed = POSITIONS.filter((position) => meant[position].target.includes(word));
      for (const position of changed)
        meant[position] = { target: meant[position].target.replace(word, word + suffix), confirmed: false };
      undos.push({ undo, before, changed, after: structuredClone(meant) });
    },
    undo() {
      const { undo, before, changed = [], after } = undos.pop() ?? {};
      const asLeft = changed.filter((position) => meant[position].target === after[position].target);
      const undone = asLeft.filter((position) => before[position].confirmed || !job.isConfirmed(position));
      undo?.();
      for (const position of undone) meant[position] = before[position];
    },
    save: () => job.sync(),
    saveInTheBackground: () => void job.save(),
    connection: () => Object.assign(server, pick([{ away: true }, { losesAnswers: true }, ONLINE, ONLINE])),
    async reload() {
      if (!server.away) [job, undos] = [await reload(job), []];
    },
  };
  const played = [];
  for (let turn = 0; turn < 40; turn++) {
    played.push(pick([...Object.keys(steps), "confirm", "replace", "undo"]));
    await steps[played.at(-1)]();
  }
  Object.assign(server, ONLINE);
  await job.sync();
  await job.sync();
  const story = `seed ${seed}: ${played.join(" ")}`;
  assert.deepEqual([job.drafts.size, Object.keys(localStorage)], [0, []], story);
  for (const { position, target, state } of server.stored) {
    assert.equal(target, meant[position].target, story);
    if (meant[position].confirmed) assert.equal(state, "confirmed", story);
    if (state === "confirmed") assert.equal(server.memory[position], target, story);
    if (state === "confirmed") assert.ok(everConfirmed.has(target), story);
  }
  job.close();
}

test("whatever the sequence, the rows end as the translator left them, and the memory agrees", async () => {
  for (let seed = 1; seed <= 200; seed++) await play(seed);
});

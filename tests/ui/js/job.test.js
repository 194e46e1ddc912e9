import assert from "node:assert/strict";
import test from "node:test";

import { begin } from "./browser.js";

test("text typed and confirmed offline outlives the page, and leaves the browser once it is saved", async () => {
  const { server, reload, job } = await begin();
  server.away = true;
  job.edit(0, "un");
  job.edit(1, "deux", { confirm: true });
  await job.save();
  server.away = false;
  await (await reload(job)).save();
  assert.deepEqual(
    server.stored.map(({ state }) => state),
    ["draft", "confirmed", "empty"],
  );
  assert.deepEqual(Object.keys(localStorage), []);
});

test("a save whose answer was lost is no conflict with oneself", async () => {
  const { server, job } = await begin();
  server.losesAnswers = true;
  job.edit(0, "un");
  await job.save();
  server.losesAnswers = false;
  job.edit(0, "un mot");
  await job.save();
  assert.equal(server.stored[0].target, "un mot");
});

test("text typed while a save is on its way is saved next", async () => {
  const { server, job } = await begin();
  const saveRows = server.saveRows;
  server.saveRows = (...asked) => (job.edit(0, "un mot"), (server.saveRows = saveRows).apply(server, asked));
  job.edit(0, "un");
  await job.save();
  assert.equal(job.view(0).target, "un mot");
  await job.save();
  assert.equal(server.stored[0].target, "un mot");
});

test("a conflict holds up its own row only, and survives a reload", async () => {
  const { server, reload, job } = await begin();
  server.write(0, "theirs");
  job.editMany([0, 1].map((position) => ({ position, target: "mine" })));
  await job.save();
  assert.deepEqual(
    server.stored.map(({ target }) => target),
    ["theirs", "mine", ""],
  );
  const again = await reload(job);
  assert.deepEqual(again.conflicts, [0]);
  await again.resolve(0, true);
  assert.equal(server.stored[0].target, "mine");
});

test("a refused row keeps its text and holds up no other", async () => {
  const { server, job } = await begin();
  job.editMany(["too long", "fine"].map((target, position) => ({ position, target })));
  await job.save();
  assert.deepEqual(job.refusals, [[0, "No.", "segment_too_long"]]);
  assert.deepEqual([job.view(0).target, server.stored[1].target], ["too long", "fine"]);
});

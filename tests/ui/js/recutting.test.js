import assert from "node:assert/strict";
import test from "node:test";

import { likeliest, placesIn } from "../../../ui/editor/dialogs/cutting.js";
import { keptFor } from "../../../ui/editor/job/kept.js";
import { flat } from "../../../ui/editor/segment.js";
import { begin } from "./browser.js";

const kept = (job) => keptFor(job).map(({ reason, record }) => [reason, record.source, record.target]);

test("unsent text follows its row, and that of a row which is gone is kept", async () => {
  const { server, job, reload } = await begin();
  job.edit(0, "for s0");
  job.edit(1, "for s1", { confirm: true });
  job.edit(2, "for s2");
  server.recut("half", "other half", "s1", "s2");
  await job.sync();
  assert.equal(job.ended, "recut");
  assert.deepEqual(server.targets, ["", "", "", ""]);

  const next = await reload(job);
  await next.save();
  assert.deepEqual(server.targets, ["", "", "for s1", "for s2"]);
  assert.equal(server.stored[2].state, "confirmed");
  assert.deepEqual(kept(next), [["recut", "s0", "for s0"]]);
  assert.deepEqual(
    [0, 1, 2].map((position) => job.positionIn(next.rows, position)),
    [0, 2, 3],
  );
});

test("a draft that an earlier release stored by position finds its row", async () => {
  const { server, open } = await begin();
  const draft = { version: 0, target: "old", base: "", details: {}, confirm: false };
  localStorage["retouche.unsaved.1@today.1"] = JSON.stringify(draft);
  server.recut("s1", "s2");
  await (await open()).save();
  assert.deepEqual(server.targets, ["old", ""]);
});

test("a backup from before a split is still the same document", async () => {
  const { server, job, reload } = await begin();
  const restore = server.backUp();
  server.recut("half", "other half", "s1", "s2");
  const split = await reload(job);
  split.edit(0, "for half");
  split.edit(2, "for s1");
  await split.sync();
  restore();
  await split.sync();
  assert.equal(split.ended, "restored");
  assert.deepEqual(
    keptFor(await reload(split)).map(({ position, record }) => [position, record.target]),
    [
      [1, "for s1"],
      [0, "for half"],
    ],
  );
});

test("a segment is split before a word, with what opens it", () => {
  const cut = (segment) => {
    const places = placesIn(segment);
    return [0, ...places].map((at, index) => flat(segment).slice(at, places[index])).join("|");
  };
  assert.equal(cut("Use the “built-in” pump (10\u00a0kg)."), "Use |the |“built-in” |pump |(10\u00a0kg).");
  assert.equal(cut("開く。「閉じる」"), "開く。|「閉じる」");
  assert.equal(cut(["Stop.", { code: "1", kind: "open", native: "<b>" }, "Go"]), "Stop.|\ufffcGo");
  const text = "Open it, wait a while, and drain it. Go on";
  assert.equal(text.slice(likeliest(text, placesIn(text))), "Go on");
});

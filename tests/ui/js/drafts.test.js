import assert from "node:assert/strict";
import test from "node:test";

import { keptApartFrom, keptFor, putBack } from "../../../ui/editor/job/kept.js";
import { loadPreferences, prefer, preferences } from "../../../ui/editor/preferences.js";
import { storeAs } from "../../../ui/editor/storage.js";
import { begin } from "./browser.js";

const texts = (kept) => kept.map(({ reason, record }) => [reason, record.target]);

/** A confirm as it was stored before drafts named their tab and their key. */
function storeOldDraft() {
  const draft = { version: 0, base: "", target: "ancien", details: {}, confirm: true, sent: "ancien" };
  localStorage["retouche.unsaved.1@today.1"] = JSON.stringify(draft);
}

test("a tab's conflicting text outlasts another tab's saves, and its own reload", async () => {
  const { server, open, reload, job: a } = await begin();
  const b = await open();
  a.edit(0, "de A");
  b.edit(0, "de B");
  await a.save();
  await b.save();
  a.edit(0, "de A, encore");
  await a.save();
  const again = await reload(b);
  assert.deepEqual([again.conflicts, again.view(0).target, server.targets[0]], [[0], "de B", "de A, encore"]);
});

test("a live tab's draft is sent by that tab alone", async () => {
  const { server, open, job } = await begin();
  job.edit(0, "un", { confirm: true });
  const other = await open();
  await other.save();
  assert.deepEqual([other.drafts.size, server.received], [0, []]);
  await job.save();
  assert.deepEqual(server.received, ["un"]);
});

test("a silent tab's draft is taken over, and that tab does not send it too when it wakes", async (t) => {
  const { server, open, job: frozen } = await begin();
  t.mock.method(frozen, "save", async () => {}, { times: 1 });
  t.mock.method(BroadcastChannel.prototype, "postMessage", () => {}, { times: 1 });
  frozen.edit(0, "un");
  const other = await open();
  await frozen.sync();
  assert.deepEqual([frozen.ended, server.received], ["released", []]);
  await other.save();
  assert.deepEqual(server.received, ["un"]);
});

test("of two closed tabs' texts for one segment, one is saved and the other is a conflict", async () => {
  const { server, open, job: a } = await begin();
  const b = await open();
  a.edit(0, "de A");
  b.edit(0, "de B");
  [a, b].forEach((job) => job.close());
  const job = await open();
  assert.ok(job.drafts.contested);
  await job.save();
  job.adopt();
  assert.deepEqual([job.conflicts, [server.targets[0], job.view(0).target].sort()], [[0], ["de A", "de B"]]);
});

test("text is still sent after the browser's data is cleared, or when it will store none", async () => {
  const { server, reload, job } = await begin();
  job.edit(0, "un");
  Object.keys(localStorage).forEach((key) => localStorage.removeItem(key));
  await job.save();
  localStorage.setItem = () => assert.fail("full");
  job.edit(1, "deux");
  assert.ok(job.drafts.volatile);
  const again = await reload(job);
  await again.save();
  assert.deepEqual([server.targets, again.drafts.volatile], [["un", "deux", ""], false]);
});

test("drafts and the author's name belong to the key that typed them", async () => {
  const { server, open } = await begin();
  const signIn = (name) => (storeAs(name), loadPreferences(), open());
  const first = await signIn("reader");
  prefer({ name: "Rémi" });
  first.edit(0, "un", { confirm: true });
  first.close();
  for (const name of ["admin", "reader:", null]) {
    const job = await signIn(name);
    await job.save();
    assert.deepEqual([job.view(0).target, keptFor(job), keptApartFrom([]), preferences.name], ["", [], [], ""]);
  }
  await (await signIn("reader")).save();
  assert.deepEqual([server.received, preferences.name], [["un"], "Rémi"]);
});

test("a draft that names no tab is sent", async () => {
  const { server, open } = await begin();
  storeOldDraft();
  await (await open()).save();
  assert.deepEqual([server.memory, Object.keys(localStorage)], [{ 1: "ancien" }, []]);
});

test("under a key, a draft that names none is sent only by someone who says that it is theirs", async () => {
  const { server, open, reload } = await begin();
  storeOldDraft();
  storeAs("anna");
  const job = await open();
  await job.save();
  assert.deepEqual([server.received, texts(keptFor(job))], [[], [["unsigned", "ancien"]]]);
  putBack(job.document, keptFor(job));
  await (await reload(job)).save();
  assert.deepEqual([server.memory, Object.keys(localStorage)], [{ 1: "ancien" }, []]);
});

test("after a restore, unsent text is sent and what was rolled back is kept until it is put back", async () => {
  const { server, reload, job } = await begin();
  const restore = server.backUp();
  job.edit(0, "un", { confirm: true });
  await job.save();
  server.write(2, "d'un collègue");
  await job.sync();
  restore();
  job.edit(1, "deux");
  await job.save();
  assert.equal(job.ended, "restored");
  const again = await reload(job);
  await again.save();
  assert.deepEqual([server.targets, texts(keptFor(again))], [["", "deux", ""], [["restored", "un"]]]);
  putBack(again.document, keptFor(again));
  await (await reload(again)).save();
  assert.deepEqual([server.memory, Object.keys(localStorage)], [{ 0: "un" }, []]);
});

test("a closed tab's draft overwrites no text that has its version since a restore", async () => {
  const { server, open, job } = await begin();
  const restore = server.backUp();
  job.edit(0, "un");
  await job.save();
  job.edit(0, "un mot");
  job.close();
  restore();
  server.write(0, "d'un collègue");
  assert.deepEqual((await open()).conflicts, [0]);
});

for (const [name, change] of Object.entries({
  "is gone": (server) => (server.document = null),
  "is another": (server) => Object.assign(server, { restored: "new", document: { id: 1, created: "before" } }),
  "is another, of a database that was never restored": (server, job) => {
    server.document = { id: 1, created: "before" };
    job.interrupted = true;
  },
})) {
  test(`saved and unsent text is kept, and not sent, when the document ${name}`, async () => {
    const { server, job } = await begin();
    job.edit(0, "un");
    await job.save();
    change(server, job);
    job.edit(1, "deux");
    await job.sync();
    const kept = keptApartFrom([server.document].filter(Boolean)).map(({ record }) => [record.source, record.target]);
    assert.deepEqual([job.ended, server.targets[1], `${kept.sort()}`], ["gone", "", "s0,un,s1,deux"]);
  });
}

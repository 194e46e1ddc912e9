import assert from "node:assert/strict";
import test from "node:test";

import { Job } from "../../../ui/editor/job/job.js";
import { Refusal } from "../../../ui/editor/server/api.js";

const DOCUMENT = { id: 1, created: "today" };

/** The server's rules for versions, with a switch for each way in which a call can go wrong. */
class Server {
  revision = 0;
  stored = [0, 1, 2].map((position) => ({ position, source: "s", target: "", state: "empty", version: 0 }));
  away = false;
  losesAnswers = false;

  write(position, target, state = "draft") {
    return (this.stored[position] = { ...this.stored[position], target, state, version: ++this.revision });
  }

  async rows(_, since = -1) {
    if (this.away) throw new Refusal({ code: "backend_unreachable" });
    return { revision: this.revision, rows: this.stored.filter(({ version }) => version > since) };
  }

  async saveRows(_, { rows }, state) {
    if (this.away) throw new Refusal({ code: "backend_unreachable" });
    if (rows.some(({ target }) => target === "too long"))
      throw new Refusal({ code: "segment_too_long", message: "No." });
    if (rows.some(({ position, version }) => version !== this.stored[position].version))
      throw new Refusal({ code: "conflict" });
    const saved = rows.map(({ position, target }) => this.write(position, target, state));
    if (this.losesAnswers) throw new Refusal({ code: "backend_unreachable" });
    return { rows: saved };
  }

  saveRow(id, position, save) {
    return this.saveRows(id, { rows: [{ ...save, position }] }, "confirmed");
  }
}

async function begin() {
  const methods = {
    getItem: { value: (key) => localStorage[key] ?? null },
    setItem: { value: (key, value) => (localStorage[key] = value) },
    removeItem: { value: (key) => delete localStorage[key] },
  };
  Object.defineProperty(globalThis, "localStorage", { value: Object.create(null, methods), configurable: true });
  const server = new Server();
  const open = async () => new Job(DOCUMENT, await server.rows(), server);
  return { server, open, job: await open() };
}

test("text typed and confirmed offline outlives the page, and leaves the browser once it is saved", async () => {
  const { server, open, job } = await begin();
  server.away = true;
  job.edit(0, "un");
  job.edit(1, "deux", { confirm: true });
  await job.save();
  server.away = false;
  await (await open()).save();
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
  const { server, open, job } = await begin();
  server.write(0, "theirs");
  job.editMany([0, 1].map((position) => ({ position, target: "mine" })));
  await job.save();
  assert.deepEqual(
    server.stored.map(({ target }) => target),
    ["theirs", "mine", ""],
  );
  const again = await open();
  assert.deepEqual(again.conflicts, [0]);
  await again.resolve(0, true);
  assert.equal(server.stored[0].target, "mine");
});

test("a refused row keeps its text and holds up no other", async () => {
  const { server, job } = await begin();
  job.editMany(["too long", "fine"].map((target, position) => ({ position, target })));
  await job.save();
  assert.deepEqual([job.refusals, job.view(0).target, server.stored[1].target], [[[0, "No."]], "too long", "fine"]);
});

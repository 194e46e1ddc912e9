import assert from "node:assert/strict";
import test from "node:test";

import { Lookahead } from "../../../ui/editor/job/lookahead.js";

const REFERENCES = { matches: [] };

/** Begins to fetch a segment ahead. `asked` has each request that is sent. */
async function prefetching() {
  const asked = [];
  const alongside = (fields, onEvent) => {
    const request = { priority: fields.priority, cancelled: false, onEvent };
    asked.push(request);
    return () => (request.cancelled = true);
  };
  const job = { document: { from: "en", to: "fr" }, rows: [{ source: "Open" }], context: () => ({}) };
  const lookahead = new Lookahead(job, { model: () => null, present: () => [] }, { alongside });
  lookahead.references = async () => REFERENCES;
  lookahead.prefetch([0], () => true);
  await new Promise(setImmediate);
  return { lookahead, asked, sent: () => asked.map(({ priority, cancelled }) => [priority, cancelled]) };
}

test("a finished prefetch is used when its segment opens", async () => {
  const { lookahead, asked, sent } = await prefetching();
  asked[0].onEvent({ type: "done" });
  assert.deepEqual(lookahead.repair(0, REFERENCES).events, [{ type: "done" }]);
  assert.deepEqual(sent(), [["prefetch", false]]);
});

test("an unfinished one is asked for again as interactive, once", async () => {
  const { lookahead, asked, sent } = await prefetching();
  asked[0].onEvent({ type: "start" });
  assert.equal(lookahead.repair(0, REFERENCES), lookahead.repair(0, REFERENCES));
  assert.deepEqual(sent(), [
    ["prefetch", true],
    ["interactive", false],
  ]);
});

import assert from "node:assert/strict";
import test from "node:test";

import { tagRefusal, tagWarning } from "../../../ui/editor/desk/tags.js";

const KINDS = { "(": "open", ")": "close", "|": "standalone" };
/** "(1 )1 |2" is a pair and a single tag. */
const tags = (spelt) => ["text", ...(spelt.match(/\S+/g) ?? []).map(([sign, code]) => ({ code, kind: KINDS[sign] }))];
const SOURCE = tags("(1 )1 (2 )2 |3");

for (const [spelt, refusedIn, warned] of [
  ["|3 (2 )2 (1 )1", [], false],
  ["(1 )1 |3", [], true],
  ["(1 )1 (2 )2", ["docx"], true],
  [")1 (1 (2 )2 |3", ["xliff", "docx"], true],
  ["(1 (2 )1 )2 |3", ["xliff", "docx"], true],
  ["(1 (2 )2 |3", ["xliff", "docx"], true],
]) {
  test(`the tags ${spelt}`, () => {
    const refusing = ["xliff", "docx", "po", "pasted"].filter((format) => tagRefusal(format, SOURCE, tags(spelt)));
    assert.deepEqual(refusing, refusedIn);
    assert.equal(Boolean(tagWarning(SOURCE, tags(spelt), [])), warned);
  });
}

test("a source's own crossed or lone tags are no fault in its target", () => {
  for (const spelt of ["(1 (2 )1 )2", ")1 (2"]) assert.equal(tagRefusal("xliff", tags(spelt), tags(spelt)), false);
});

test("HTML tags in a message must be in order too", () => {
  const [source, html] = ["Press <b>Stop</b><br>", ["<b>", "</b>", "<br>"]];
  assert.match(tagWarning(source, "</b>Arrêt<b><br>", html), /wrong order/);
  assert.equal(tagWarning(source, "<br><b>Arrêt</b>", html), false);
});

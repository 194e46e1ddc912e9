import assert from "node:assert/strict";
import test from "node:test";

import { Heights } from "../../../ui/editor/grid/heights.js";
import { replaceIn } from "../../../ui/editor/job/replacing.js";
import { searchPattern } from "../../../ui/editor/patterns.js";
import { rest, spliced, tagsMissing } from "../../../ui/editor/segment.js";

const code = { code: "1", kind: "standalone", native: "<br/>" };

test("missing tags are counted, and come in the source's order", () => {
  assert.deepEqual(tagsMissing([code, "%s a %s", code], ["%s", code], ["%s"]), ["%s", code]);
});

test("a code counts as one character", () => {
  assert.deepEqual(spliced(["ab", code, "cd"], 1, 3, "x"), "axcd");
  assert.deepEqual(rest(["ab", code, "cd"], "a"), ["b", code, "cd"]);
  assert.equal(rest("abc", "b"), null);
});

test("a search is literal, and knows whole words and typographic signs", () => {
  const found = (text, ...asked) => text.match(searchPattern(...asked))?.length ?? 0;
  assert.equal(found("1+1 (a) 11", "1+1 (a)"), 1);
  assert.equal(found("Été, étés", "été", { wholeWords: true }), 1);
  assert.equal(found("关闭阀门", "阀门", { wholeWords: true }), 1);
  assert.equal(found("l’eau\u00a0!", "l'eau !"), 1);
});

test("a replacement never touches a placeholder, even in part", () => {
  assert.deepEqual(replaceIn("%s s <b>s", searchPattern("s"), "$&", ["%s", "<b>"]), {
    target: "%s $& <b>$&",
    count: 2,
  });
  assert.equal(replaceIn("a <b>", searchPattern("a <"), "", ["<b>"]).count, 0);
});

test("rows are found by distance as their heights are corrected", () => {
  const heights = new Heights([10, 10, 10]);
  assert.equal(heights.total, 30);
  heights.set(1, 50);
  assert.deepEqual(
    [-5, 9, 10, 59, 60, 999].map((distance) => heights.indexAt(distance)),
    [0, 0, 1, 1, 2, 2],
  );
});

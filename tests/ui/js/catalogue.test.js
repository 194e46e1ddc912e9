import assert from "node:assert/strict";
import test from "node:test";

import { Catalogue } from "../../../ui/editor/server/catalogue.js";

const EN_FR = { from: "en", to: "fr" };
const trained = (...memories) => ({ ...EN_FR, model: memories.join("+"), memories, learnt_from: memories });

test("a document has the model of the most of its memories, or else its pair's", () => {
  const catalogue = new Catalogue();
  catalogue.models = [{ ...trained(), model: "shipped" }];
  catalogue.trained = [trained("a"), trained("b"), trained("a", "c")];
  const chosen = (...memories) => catalogue.model({ from: "en-GB", to: "fr", memories }).model;
  assert.deepEqual(
    [chosen(), chosen("c"), chosen("a"), chosen("b", "a"), chosen("a", "b"), chosen("b", "c", "a")],
    ["shipped", "shipped", "a", "b", "a", "a+c"],
  );
  assert.equal(catalogue.model({ from: "en", to: "de", memories: ["a"] }), undefined);
});

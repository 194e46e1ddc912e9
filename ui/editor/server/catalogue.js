// What the backend has: its memories and glossaries, and the pairs that have a model.

import * as api from "./api.js";

const language = (tag) => tag.trim().toLowerCase().split(/[-_]/)[0];

export const sameLanguages = (one, other) =>
  ["from", "to"].every((side) => language(one[side]) === language(other[side]));

export class Catalogue {
  memories = [];
  glossaries = [];
  models = [];

  async refresh() {
    [this.memories, this.glossaries, this.models] = await Promise.all([api.memories(), api.glossaries(), api.models()]);
  }

  /** Those of a document's "memories" or "glossaries" that are still there: another page may delete one. */
  present(document, kind) {
    return document[kind].filter((name) => this[kind].some((listed) => listed.name === name));
  }

  /** The models that are loaded, or can be. */
  get served() {
    return this.models.filter(({ state }) => state !== "unavailable");
  }

  model(pair) {
    return this.models.find((model) => sameLanguages(model, pair));
  }
}

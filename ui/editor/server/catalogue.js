// What the backend has: its memories and glossaries, and the pairs that have a model.

import * as api from "./api.js";

const language = (tag) => tag.trim().toLowerCase().split(/[-_]/)[0];

export const sameLanguage = (one, other) => language(one) === language(other);

export const sameLanguages = (one, other) => ["from", "to"].every((side) => sameLanguage(one[side], other[side]));

export class Catalogue {
  memories = [];
  glossaries = [];
  /** Those that serve a whole pair. */
  models = [];
  /** Those that serve only documents that have all their memories. */
  trained = [];

  async refresh() {
    const [memories, glossaries, models] = await Promise.all([api.memories(), api.glossaries(), api.models()]);
    [this.memories, this.glossaries] = [memories, glossaries];
    this.models = models.filter((model) => !model.memories.length);
    this.trained = models.filter((model) => model.memories.length && model.state !== "retired");
  }

  /** Those of a document's "memories" or "glossaries" that are still there: another page may delete one. */
  present(document, kind) {
    return document[kind].filter((name) => this[kind].some((listed) => listed.name === name));
  }

  /** The models that are loaded, or can be. */
  get served() {
    return this.models.filter(({ state }) => state !== "unavailable");
  }

  /** The model that the backend chooses for a document: of those it may have, the one of the most memories. */
  model(document) {
    const named = document.memories;
    const places = (model) => model.learnt_from.map((name) => named.indexOf(name)).sort((a, b) => a - b);
    const precedence = (one, other) =>
      other.length - one.length || (one.map((place, at) => place - other[at]).find(Boolean) ?? 0);
    const ofPair = [...this.models, ...this.trained].filter((model) => sameLanguages(model, document));
    const [closest] = ofPair
      .filter((model) => model.learnt_from.length && !places(model).includes(-1))
      .sort((one, other) => precedence(places(one), places(other)));
    return closest ?? ofPair.find((model) => !model.memories.length);
  }
}

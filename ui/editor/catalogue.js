// What the backend has: its memories, and the pairs that have a model.

import * as api from "./api.js";
import { pairLabel } from "./dom.js";

const language = (tag) => tag.split("-")[0];
const sameLanguages = (one, other) => ["from", "to"].every((side) => language(one[side]) === language(other[side]));

export class Catalogue {
  memories = [];
  models = [];

  async refresh() {
    [this.memories, this.models] = await Promise.all([api.memories(), api.models()]);
  }

  memory(name) {
    return this.memories.find((memory) => memory.name === name);
  }

  /** The pairs to choose from: the memory's, or with no memory those that have a model. */
  pairs(memory) {
    return this.memory(memory)?.pairs ?? this.models;
  }

  model(pair) {
    return this.models.find((model) => sameLanguages(model, pair));
  }

  /** The nearest settings that the backend can serve. A memory of "" is the user's choice of none. */
  fit({ memory, ...wanted }) {
    if (memory !== "" && !this.memory(memory)) memory = this.memories[0]?.name ?? null;
    const pairs = this.pairs(memory);
    const { from, to } =
      pairs.find((pair) => pair.from === wanted.from && pair.to === wanted.to) ??
      pairs.find((pair) => sameLanguages(pair, wanted)) ??
      pairs[0] ??
      wanted;
    return { memory, from, to };
  }

  /** Why this pair gets no repairs for now, or null if it does. */
  caveat(pair) {
    const model = this.model(pair);
    if (!model) {
      const served = this.models.filter(({ state }) => state !== "unavailable").map(pairLabel);
      const others = served.length ? ` These pairs have one: ${served.join(", ")}.` : "";
      return `There is no repair model for ${pairLabel(pair)}, so you get plain matches.${others}`;
    }
    if (model.state === "loading") {
      return "The model is loading; the first time, it is downloaded too. You get plain matches until it is ready.";
    }
    return model.state === "unavailable" ? model.message : null;
  }
}

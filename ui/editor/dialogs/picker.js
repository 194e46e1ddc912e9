// Choosing a document's memories or glossaries, in order, and naming new ones.

import { button, checkbox, el, fill, iconButton, textInput } from "../dom.js";
import { count, pairLabel } from "../labels.js";
import { sameLanguages } from "../server/catalogue.js";
import { granted, isAdmin } from "../server/rights.js";

/** Whether a pair has those languages of `wanted` that are given so far. */
const fits = (pair, wanted) => sameLanguages(pair, { from: wanted.from || pair.from, to: wanted.to || pair.to });

export class Picker {
  #list = el("ul.choices");
  #chosen;
  #existing;
  #words;
  #name;
  #ticked;
  #pair = null;

  /**
   * `words` is {title, noun, entry, first, reversible}: "Memories", "memory", "unit", what the first one is for, and
   * whether they answer the opposite pair too. `ticked` gets the pairs that fit, of one that is chosen.
   */
  constructor(words, existing, chosen, ticked = () => {}) {
    this.#ticked = ticked;
    this.#words = words;
    this.#existing = existing;
    this.#chosen = [...chosen];
    const onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey || !this.#name.value.trim())
        return;
      event.preventDefault();
      this.#add();
    };
    this.#name = textInput({
      ariaLabel: `New ${words.noun}`,
      placeholder: `Name a new ${words.noun}`,
      maxLength: 200,
      onkeydown,
    });
    const add = Object.assign(
      button("Add", () => this.#add()),
      { ariaLabel: `Add the ${words.noun}` },
    );
    // Any other key has a right to certain names only, and those are listed.
    const naming = isAdmin() && el("div.controls", {}, this.#name, add);
    this.element = el("fieldset", {}, el("legend", {}, words.title), this.#list, naming);
  }

  /** By priority. A name that was typed counts, whether or not Add was pressed. */
  get names() {
    return [...new Set([...this.#chosen, this.#name.value.trim()])].filter(Boolean);
  }

  /** Those that must be created, or be given the pair, before they can be searched. */
  lacking(pair) {
    return this.names.filter((name) => !this.#holds(this.#find(name), pair));
  }

  /** Lists those that have this pair, or as much of it as is given. */
  show(pair) {
    this.#pair = pair;
    const others = this.#existing.filter((one) => this.#holds(one, pair)).map((one) => one.name);
    const unmade = granted(this.#words.noun).filter((name) => !this.#find(name));
    const names = [...new Set([...this.#chosen, ...others, ...unmade])];
    const none = pair.from && pair.to ? `None yet for ${pairLabel(pair)}.` : "None yet.";
    fill(this.#list, names.length ? names.map((name) => this.#item(name)) : el("li.quiet", {}, none));
  }

  #find(name) {
    return this.#existing.find((one) => one.name === name);
  }

  #holds(one, pair) {
    return this.#fitting(one, pair).length > 0;
  }

  /** Its pairs that fit, or else those that fit in reverse. */
  #fitting(one, pair) {
    const held = one?.pairs ?? [];
    const forward = held.filter((own) => fits(own, pair));
    if (forward.length || !this.#words.reversible) return forward;
    return held.map(({ from, to }) => ({ from: to, to: from, reversed: true })).filter((own) => fits(own, pair));
  }

  #add() {
    this.#chosen = this.names;
    this.#name.value = "";
    this.show(this.#pair);
  }

  #choose(chosen, name) {
    if (chosen.length > this.#chosen.length) this.#ticked(this.#fitting(this.#find(name), this.#pair));
    this.#chosen = chosen;
    this.show(this.#pair);
    ([...this.#list.querySelectorAll("input")].find((box) => box.value === name) ?? this.#name).focus();
  }

  #item(name) {
    const [index, known] = [this.#chosen.indexOf(name), this.#find(name)];
    const without = this.#chosen.filter((other) => other !== name);
    const onchange = () => this.#choose(index < 0 ? [...without, name] : without, name);
    const size = known ? count(known[`${this.#words.entry}s`], this.#words.entry) : "new";
    const [fitting] = this.#fitting(known, this.#pair);
    const settled = this.#pair.from && this.#pair.to && fitting;
    const pairs = !settled && known?.pairs.map(pairLabel).join(", ");
    return el(
      "li",
      {},
      checkbox(el("span.origin", { title: name }, name), { checked: index >= 0, value: name, onchange }),
      index === 0 && el("span.badge.close", {}, this.#words.first),
      el("span.quiet", {}, pairs && `${pairs} · `, fitting?.reversed && "reversed · ", size),
      index > 0 && iconButton("up", `Move ${name} up`, () => this.#choose(without.toSpliced(index - 1, 0, name), name)),
    );
  }
}

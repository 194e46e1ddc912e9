// Choosing a document's memories or glossaries, in order, and naming new ones.

import { button, checkbox, el, fill, iconButton, textInput } from "../dom.js";
import { count, pairLabel } from "../labels.js";
import { sameLanguages } from "../server/catalogue.js";

export class Picker {
  #list = el("ul.choices");
  #chosen;
  #existing;
  #words;
  #name;
  #pair = null;

  /** `words` is {title, noun, entry, first}: "Memories", "memory", "unit", and what the first one is for. */
  constructor(words, existing, chosen) {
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
    this.element = el(
      "fieldset",
      {},
      el("legend", {}, words.title),
      this.#list,
      el("div.controls", {}, this.#name, add),
    );
  }

  /** By priority. A name that was typed counts, whether or not Add was pressed. */
  get names() {
    return [...new Set([...this.#chosen, this.#name.value.trim()])].filter(Boolean);
  }

  /** Those that must be created, or be given the pair, before they can be searched. */
  lacking(pair) {
    return this.names.filter((name) => !this.#holds(this.#find(name), pair));
  }

  /** Lists those that have this pair. */
  show(pair) {
    this.#pair = pair;
    const others = this.#existing.filter((one) => this.#holds(one, pair) && !this.#chosen.includes(one.name));
    const names = [...this.#chosen, ...others.map((one) => one.name)];
    fill(
      this.#list,
      names.length ? names.map((name) => this.#item(name)) : el("li.quiet", {}, `None yet for ${pairLabel(pair)}.`),
    );
  }

  #find(name) {
    return this.#existing.find((one) => one.name === name);
  }

  #holds(one, pair) {
    return one?.pairs.some((held) => sameLanguages(held, pair));
  }

  #add() {
    this.#chosen = this.names;
    this.#name.value = "";
    this.show(this.#pair);
  }

  #choose(chosen, name) {
    this.#chosen = chosen;
    this.show(this.#pair);
    ([...this.#list.querySelectorAll("input")].find((box) => box.value === name) ?? this.#name).focus();
  }

  #item(name) {
    const [index, known] = [this.#chosen.indexOf(name), this.#find(name)];
    const without = this.#chosen.filter((other) => other !== name);
    const onchange = () => this.#choose(index < 0 ? [...without, name] : without, name);
    const size = known ? count(known[`${this.#words.entry}s`], this.#words.entry) : "new";
    return el(
      "li",
      {},
      checkbox(el("span.origin", { title: name }, name), { checked: index >= 0, value: name, onchange }),
      index === 0 && el("span.badge.close", {}, this.#words.first),
      el("span.quiet", {}, size),
      index > 0 && iconButton("up", `Move ${name} up`, () => this.#choose(without.toSpliced(index - 1, 0, name), name)),
    );
  }
}

// The rest of the suggestion, in grey after what has been typed. It is drawn behind the field and is never in it.

import { el, fill } from "../dom.js";
import { keysOf } from "../keys.js";
import { preferences } from "../preferences.js";
import { flat, isBlank, rest, same, slice } from "../segment.js";
import { segmentNodes } from "../text.js";

const ASK_AFTER_MS = 140;

export class Continuation {
  element = el("div.mirror.text", { ariaHidden: "true" });
  #field;
  #ask;
  /** Whole targets that the typed text may be the start of, the newest first. */
  #candidates = [];
  #rest = "";
  #timer = null;
  #recording = null;

  /** `ask(prefix)` gives a Recording, or null if there is no use in asking. */
  constructor(field, ask) {
    this.#field = field;
    this.#ask = ask;
    // The caret has to be at the end, and these move it without any input.
    for (const type of ["keyup", "pointerup"]) {
      field.element.addEventListener(type, () => this.showing && !field.caretAtEnd && this.dismiss());
    }
  }

  get showing() {
    return this.#rest !== "";
  }

  /** Start again from this suggestion, or from none. */
  reset(...candidates) {
    this.dismiss();
    this.#candidates = candidates;
  }

  dismiss() {
    clearTimeout(this.#timer);
    this.#recording?.cancel();
    this.#draw("");
  }

  /** To be called when the text has changed. */
  follow() {
    this.dismiss();
    const typed = this.#field.value;
    if (!preferences.follow || this.#field.composing || !this.#field.caretAtEnd || this.#show() || isBlank(typed))
      return;
    this.#timer = setTimeout(() => this.request(typed, () => this.#field.caretAtEnd && this.#show()), ASK_AFTER_MS);
  }

  /** Calls `then` with a target that begins with `prefix`, or with null; but not if the field changes first. */
  async request(prefix, then) {
    this.dismiss();
    const typed = this.#field.value;
    const recording = (this.#recording = this.#ask(prefix));
    await recording?.ended;
    if (recording !== this.#recording || recording?.cancelled || !same(typed, this.#field.value)) return;
    const { target } = recording?.events.at(-1) ?? {};
    const continues = target !== undefined && rest(target, prefix) !== null;
    if (continues) this.#candidates.unshift(target);
    then(continues ? target : null);
  }

  /** Types the rest, or only its next word. Returns whether there was any. */
  take({ oneWord = false } = {}) {
    if (!this.showing || !this.#field.caretAtEnd) return false;
    this.#field.insert(oneWord ? slice(this.#rest, 0, flat(this.#rest).match(/^\s*\S*/)[0].length) : this.#rest);
    return true;
  }

  /** Returns whether the typed text agrees with a suggestion. */
  #show() {
    const typed = this.#field.value;
    const found = this.#candidates.map((candidate) => rest(candidate, typed)).find((left) => left !== null);
    this.#draw(found === undefined || isBlank(found) ? "" : found);
    return found !== undefined;
  }

  #draw(left) {
    this.#rest = left;
    const typed = left !== "" && el("span.typed", {}, segmentNodes(this.#field.value));
    fill(this.element, typed && [typed, el("span.ghost", {}, segmentNodes(left)), el("kbd", {}, keysOf("takeRest"))]);
  }
}

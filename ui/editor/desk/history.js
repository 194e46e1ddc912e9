// Undo and redo for one field.

import { same } from "../segment.js";

export class History {
  #states;
  #at = 0;
  #inWord = false;

  constructor(value) {
    this.#states = [{ value, caret: Infinity }];
  }

  /** The letters of one word are undone together. Returns whether the value is new. */
  add(value, caret, inWord = false) {
    if (same(value, this.#states[this.#at].value)) return false;
    if (!(inWord && this.#inWord)) this.#at += 1;
    this.#states.splice(this.#at, Infinity, { value, caret });
    this.#inWord = inWord;
    return true;
  }

  /** The state that many steps away, which becomes the present one; undefined past either end. */
  travel(steps) {
    const state = this.#states[this.#at + steps];
    if (state) this.#at += steps;
    this.#inWord = false;
    return state;
  }
}

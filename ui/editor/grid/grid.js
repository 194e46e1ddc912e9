// The list of segments. Only the rows near the screen are elements, and the open one is always the desk.

import { el, fill } from "../dom.js";
import { Heights } from "./heights.js";

const MARGIN_PX = 300;
// The open segment is kept this far down the screen, so that the eyes stay in one place all day.
const EYE_LEVEL = 0.2;

export class Grid {
  // The desk stays between these two and is never moved in the tree, which would take the caret from it.
  #above = el("div", { role: "none" });
  #below = el("div", { role: "none" });
  #canvas = el("div.canvas", { role: "none" });
  element = el("div.scroller", { role: "rowgroup", tabIndex: -1, onscroll: () => this.#layOut() });

  #rows;
  #desk;
  #positions = [];
  #indexes = new Map();
  #heights = new Heights([]);
  #nodes = new Map();
  #open = null;
  /** Where the list was scrolled to, since an element forgets that while it is out of the page. */
  #scrolled = 0;

  /** `rows` has draw(position), which makes an element, and guess(position, width), which gives its height. */
  constructor(rows, desk) {
    this.#rows = rows;
    this.#desk = desk;
    this.element.append(fill(this.#canvas, this.#above, desk, this.#below));
    const observer = new ResizeObserver(() => this.#resized());
    observer.observe(this.element);
    observer.observe(desk);
  }

  /** List these rows, in this order. */
  show(positions) {
    const width = this.element.clientWidth || innerWidth;
    this.#positions = positions;
    this.#indexes = new Map(positions.map((position, index) => [position, index]));
    this.#heights = new Heights(positions.map((position) => this.#rows.guess(position, width)));
    this.element.scrollTop = 0;
    this.redraw();
  }

  /** Draw some rows again, or all. */
  redraw(positions = [...this.#nodes.keys()]) {
    for (const position of positions) this.#drop(position);
    this.#layOut();
  }

  /** Put the desk in this row's place. `inPlace` scrolls only if part of it would be hidden, as suits a click. */
  open(position, { inPlace = false } = {}) {
    const before = this.#nodes.get(position)?.getBoundingClientRect().top - this.element.getBoundingClientRect().top;
    const left = this.#indexes.get(this.#open);
    if (left !== undefined) this.#heights.set(left, this.#rows.guess(this.#open, this.element.clientWidth));
    this.#open = position;
    this.redraw();
    const index = this.#indexes.get(position);
    if (index === undefined) return;
    const wanted = inPlace && before >= 0 ? before : this.element.clientHeight * EYE_LEVEL;
    // The first pass measures the rows that were only guessed.
    for (let pass = 0; pass < 2; pass += 1) this.#scrollTo(this.#heights.top(index) - wanted);
    this.revealDesk();
  }

  revealDesk() {
    const index = this.#indexes.get(this.#open);
    if (index === undefined) return;
    const { scrollTop, clientHeight } = this.element;
    const [top, bottom] = [this.#heights.top(index), this.#heights.top(index + 1)];
    // A desk that is taller than the screen is left to the browser, which follows the caret.
    if (bottom - top > clientHeight && top < scrollTop + clientHeight && bottom > scrollTop) return;
    this.#scrollTo(Math.min(top, Math.max(scrollTop, bottom - clientHeight)));
  }

  #resized() {
    if (!this.element.clientHeight) return;
    if (this.element.scrollTop === 0) this.element.scrollTop = this.#scrolled;
    const top = this.#desk.offsetTop - this.element.scrollTop;
    this.#layOut();
    if (top >= 0 && top < this.element.clientHeight) this.revealDesk();
  }

  #scrollTo(top) {
    this.element.scrollTop = top;
    this.#layOut();
  }

  #drop(position) {
    this.#nodes.get(position)?.remove();
    this.#nodes.delete(position);
  }

  #layOut() {
    const { scrollTop, clientHeight } = this.element;
    const deskIndex = this.#indexes.get(this.#open);
    this.#desk.hidden = deskIndex === undefined;
    if (!clientHeight) return;
    const anchor = this.#heights.indexAt(scrollTop);
    const past = scrollTop - this.#heights.top(anchor);
    const [first, last] = [-MARGIN_PX, clientHeight + MARGIN_PX].map((edge) => this.#heights.indexAt(scrollTop + edge));
    this.#mount(this.#positions.slice(first, last + 1).filter((position) => position !== this.#open));

    const placed = [...this.#nodes].map(([position, node]) => [this.#indexes.get(position), node]);
    if (deskIndex !== undefined) placed.push([deskIndex, this.#desk]);
    // All reading comes before all writing, so that the browser lays the page out once.
    const changed = placed.filter(([index, node]) => this.#heights.set(index, node.offsetHeight));
    for (const [index, node] of placed) node.style.top = `${this.#heights.top(index)}px`;
    this.#canvas.style.height = `${this.#heights.total}px`;
    // Rows above the screen that were guessed wrongly must not move the rows on it.
    if (changed.some(([index]) => index < anchor)) this.element.scrollTop = this.#heights.top(anchor) + past;
    this.#scrolled = this.element.scrollTop;
    // Rows that were shorter than guessed may have left a gap.
    if (changed.length && this.#heights.indexAt(this.#scrolled + clientHeight) > last) this.#layOut();
  }

  #mount(positions) {
    const wanted = new Set(positions);
    for (const position of [...this.#nodes.keys()]) if (!wanted.has(position)) this.#drop(position);
    // Backwards, so that each new row finds the one that follows it.
    let next = null;
    for (const position of positions.toReversed()) {
      const parent = position < this.#open ? this.#above : this.#below;
      if (!this.#nodes.has(position)) {
        this.#nodes.set(
          position,
          parent.insertBefore(this.#rows.draw(position), next?.parentNode === parent ? next : null),
        );
      }
      next = this.#nodes.get(position);
    }
  }
}

// Where each row of a long list begins. A height is a guess until the row has been on the screen.

export class Heights {
  #heights;
  #tops;
  /** The tops are right up to this index. */
  #summed = 0;

  constructor(heights) {
    this.#heights = Float64Array.from(heights);
    this.#tops = new Float64Array(this.#heights.length + 1);
  }

  get total() {
    return this.top(this.#heights.length);
  }

  /** Returns whether the height was another. */
  set(index, height) {
    if (this.#heights[index] === height) return false;
    this.#heights[index] = height;
    this.#summed = Math.min(this.#summed, index);
    return true;
  }

  top(index) {
    for (; this.#summed < index; this.#summed += 1) {
      this.#tops[this.#summed + 1] = this.#tops[this.#summed] + this.#heights[this.#summed];
    }
    return this.#tops[index];
  }

  /** The row that a distance from the top falls in; the nearest row past either end. */
  indexAt(distance) {
    let [low, high] = [0, this.#heights.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.top(middle) <= distance) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

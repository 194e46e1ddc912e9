// The server sends each step the moment it is made, faster than anyone reads. This paces them.

import { Replay } from "../replay.js";
import { same } from "../segment.js";
import { endsInWord, oneWord, wordRuns } from "./words.js";

// A long repair is played faster, so that it never trails the server by more than this many steps' time.
const BACKLOG = 10;

/** How many queued events make the next thing to show; 0 while a word is still being spelt. */
function beatLength(queue, spelling) {
  let spelt = "";
  let end = 0;
  for (const [at, event] of queue.entries()) {
    if (event.type === "open") {
      // A new gap is worth showing. One more slot after a word is only the way to the next word.
      if (at === 0 && (!spelling || event.gaps.flatMap((gap) => gap.ids).length > 1)) return 1;
    } else if (event.type !== "fill") {
      return end || at + 1;
    } else if (end && !oneWord(spelt, event.tokens[0].text)) {
      return end;
    } else {
      spelt = event.tokens.at(-1).text;
      end = at + 1;
      if (!endsInWord(spelt)) return end;
    }
  }
  return 0;
}

export class Player {
  #replay = new Replay();
  #queue = [];
  #shown = null;
  #timer = null;
  #spelling = false;
  #view;
  #beatMs;

  /** `view` has start(event), frame({runs, type, round}), done(event) and error(event). A beat of 0 never pauses. */
  constructor(view, beatMs) {
    this.#view = view;
    this.#beatMs = beatMs;
  }

  push(...events) {
    this.#queue.push(...events);
    if (this.#timer === null) this.#play();
  }

  /** Show everything that has arrived, and all that follows, without pauses. Returns whether it was pausing. */
  skip() {
    const pausing = this.#timer !== null;
    this.#beatMs = 0;
    clearTimeout(this.#timer);
    this.#play();
    return pausing;
  }

  stop() {
    clearTimeout(this.#timer);
    this.#queue = [];
  }

  #play() {
    this.#timer = null;
    for (let length; (length = beatLength(this.#queue, this.#spelling));) {
      const shown = this.#show(this.#queue.splice(0, length));
      if (shown && this.#beatMs && this.#queue[0]?.type !== "done") {
        const pause = this.#beatMs * Math.min(1, BACKLOG / (this.#queue.length + 1));
        this.#timer = setTimeout(() => this.#play(), pause);
        return;
      }
    }
  }

  /** Returns whether the reader was shown something new. */
  #show(beat) {
    const last = beat.at(-1);
    if (last.type === "error") {
      this.#view.error(last);
      return false;
    }
    try {
      beat.forEach((event) => this.#replay.apply(event));
    } catch (error) {
      this.stop();
      this.#view.error({ code: "broken_stream", message: `The edits arrived damaged: ${error.message}.` });
      return false;
    }
    if (last.type === "start") this.#view.start(last);
    const runs = wordRuns(this.#replay.tokens, last.type === "done");
    const changed = !same(runs, this.#shown);
    this.#shown = runs;
    this.#spelling = last.type === "fill";
    if (changed) this.#view.frame({ runs, type: last.type, round: last.round });
    if (last.type === "done") this.#view.done(last);
    return changed;
  }
}

// The server sends each step the moment it is made, faster than anyone reads. This paces them.

import { Replay } from "./replay.js";
import { same } from "./segment.js";
import { endsInWord, oneWord, wordRuns } from "./words.js";

const BEAT_MS = 280;
// A long repair is played faster, so that it never trails far behind the server.
const BACKLOG_MS = 2400;

/** How many queued events make the next thing to show; 0 while a word is still being spelt. */
export function beatLength(queue) {
  let spelt = "";
  let end = 0;
  for (const [at, event] of queue.entries()) {
    if (event.type === "open") {
      // Many slots at once are worth showing. A single one is only the way to its word.
      if (at === 0 && event.gaps.flatMap((gap) => gap.ids).length > 1) return 1;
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
  #skipping = false;
  #view;

  /** `view` has start(event), runs(wordRuns), done(event) and error(event). */
  constructor(view) {
    this.#view = view;
  }

  push(event) {
    this.#queue.push(event);
    if (this.#timer === null) this.#play();
  }

  /** Show everything that has arrived, and all that follows, without pauses. */
  skip() {
    this.#skipping = true;
    clearTimeout(this.#timer);
    this.#play();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#queue = [];
  }

  #play() {
    this.#timer = null;
    for (let length; (length = beatLength(this.#queue)); ) {
      if (this.#show(this.#queue.splice(0, length)) && !this.#skipping) {
        const pause = Math.min(BEAT_MS, BACKLOG_MS / (this.#queue.length + 1));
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
    if (changed) this.#view.runs((this.#shown = runs));
    if (last.type === "done") this.#view.done(last);
    return changed;
  }
}

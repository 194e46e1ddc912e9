// Finding out which tabs are still there. Web Locks would tell at once, but a page over plain HTTP has none.

import { randomName } from "./records.js";

const PATIENCE_MS = 2000;

export class RollCall {
  name = randomName();
  #channel = new BroadcastChannel("retouche.drafts");
  #calls = new Set();

  /** `onTaken` gets the storage keys of the drafts that another tab has taken over. */
  constructor(onTaken) {
    this.#channel.onmessage = ({ data: { called, present, taken } }) => {
      if (called?.includes(this.name)) this.#channel.postMessage({ present: this.name });
      if (present) this.#calls.forEach((answered) => answered(present));
      if (taken) onTaken(taken);
    };
  }

  /** Resolves to the set of those names that do not answer: their tabs have crashed, or the browser has frozen them. */
  absent(names) {
    const silent = new Set(names);
    if (!silent.size) return Promise.resolve(silent);
    return new Promise((resolve) => {
      const end = () => (clearTimeout(timer), this.#calls.delete(answered), resolve(silent));
      const answered = (name) => silent.delete(name) && !silent.size && end();
      const timer = setTimeout(end, PATIENCE_MS);
      this.#calls.add(answered);
      this.#channel.postMessage({ called: [...silent] });
    });
  }

  announceTaken(keys) {
    this.#channel.postMessage({ taken: keys });
  }

  close() {
    this.#channel.close();
  }
}

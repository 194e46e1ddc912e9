// One request's events, kept as they arrive, so that a repair can be fetched early and played more than once.

export class Recording {
  events = [];
  /** Resolves when the last event has come, or the request is cancelled. */
  ended;
  cancelled = false;
  #listener = null;
  #cancel;

  constructor(stream, fields) {
    this.ended = new Promise((resolve) => {
      const cancel = stream.alongside(fields, (event) => {
        this.events.push(event);
        this.#listener?.(event);
        if (event.type === "done" || event.type === "error") resolve();
      });
      this.#cancel = () => (cancel(), resolve());
    });
  }

  get done() {
    return this.events.at(-1)?.type === "done";
  }

  /** The event that it ended in, if that is an error. */
  get error() {
    return this.events.find((event) => event.type === "error");
  }

  /** Gives a listener the events so far, and the others as they come. There is one listener at a time. */
  follow(listener) {
    this.#listener = listener;
    listener?.(...this.events);
  }

  cancel() {
    this.cancelled = true;
    this.#listener = null;
    this.#cancel();
  }
}

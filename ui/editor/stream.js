// The edit stream of one editor: at most one request at a time, and nothing from an earlier one.

import { io } from "./vendor/socket.io.esm.min.js";

export class EditStream {
  #socket;
  #requests = 0;
  #current = null;

  constructor({ onConnect, onDisconnect }) {
    this.#socket = io({ transports: ["websocket"], reconnectionDelayMax: 3000, forceNew: true });
    this.#socket.on("connect", onConnect);
    this.#socket.on("connect_error", onDisconnect);
    this.#socket.on("disconnect", (reason) => {
      this.#current = null;
      // A backend that stops in good order says goodbye, and Socket.IO would then never try again.
      if (reason === "io server disconnect") this.#socket.connect();
      if (reason !== "io client disconnect") onDisconnect();
    });
    this.#socket.on("edit", (event) => {
      if (event.request !== this.#current?.request) return;
      const { onEvent } = this.#current;
      if (event.type === "done" || event.type === "error") this.#current = null;
      onEvent(event);
    });
  }

  get connected() {
    return this.#socket.connected;
  }

  suggest(fields, onEvent) {
    this.cancel();
    const request = `r${++this.#requests}`;
    this.#current = { request, onEvent };
    this.#socket.emit("suggest", { ...fields, request });
  }

  cancel() {
    if (this.#current) this.#socket.emit("cancel", { request: this.#current.request });
    this.#current = null;
  }

  close() {
    this.#socket.disconnect();
  }
}

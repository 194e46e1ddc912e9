// The edit stream's socket. Each event goes to the request that asked for it, and to no other.

import { io } from "../vendor/socket.io.esm.min.js";

export const OFFLINE = { type: "error", code: "backend_unreachable", message: "No suggestion while Retouche is offline. You can go on typing." };

export class EditStream {
  #socket;
  #requests = 0;
  #listeners = new Map();

  constructor({ onConnect, onDisconnect }) {
    this.#socket = io({ transports: ["websocket"], reconnectionDelayMax: 3000, forceNew: true });
    this.#socket.on("connect", onConnect);
    this.#socket.on("connect_error", onDisconnect);
    this.#socket.on("disconnect", (reason) => {
      // A backend that stops in good order says goodbye, and Socket.IO would then never try again.
      if (reason === "io server disconnect") this.#socket.connect();
      onDisconnect();
      for (const request of [...this.#listeners.keys()]) this.#deliver({ ...OFFLINE, request });
    });
    this.#socket.on("edit", (event) => this.#deliver(event));
  }

  /** Returns a function that cancels the request. After that, `onEvent` is never called. */
  suggest(fields, onEvent) {
    const request = `r${++this.#requests}`;
    this.#listeners.set(request, onEvent);
    if (this.#socket.connected) this.#socket.emit("suggest", { ...fields, request });
    else queueMicrotask(() => this.#deliver({ ...OFFLINE, request }));
    return () => this.#listeners.delete(request) && this.#socket.connected && this.#socket.emit("cancel", { request });
  }

  #deliver(event) {
    const onEvent = this.#listeners.get(event.request);
    if (event.type === "done" || event.type === "error") this.#listeners.delete(event.request);
    onEvent?.(event);
  }
}

// The edit stream's socket. Each event goes to the request that asked for it, and to no other.
// It needs nothing else of the editor, so another page can use it by itself.

import { io } from "./vendor/socket.io.esm.min.js";

const RETRY_MS = 3000;
const OFFLINE = { type: "error", code: "backend_unreachable", message: "Retouche does not answer." };

export class EditStream {
  #socket;
  #requests = 0;
  #listeners = new Map();
  #cancelLatest = null;
  #retry = null;

  /** `url` is the page's own by default. `onDisconnect` gets the server's {code, message} if it refused the socket. */
  constructor({ url, key, onConnect = () => {}, onDisconnect = () => {} } = {}) {
    const options = { transports: ["websocket"], reconnectionDelayMax: RETRY_MS, forceNew: true, auth: key && { key } };
    this.#socket = io(url, options);
    this.#socket.on("connect", onConnect);
    this.#socket.on("connect_error", ({ data }) => {
      // Socket.IO never tries a refused connection again, though a busy server may soon have room.
      if (!this.#socket.active && data?.code !== "unauthorised")
        this.#retry = setTimeout(() => this.#socket.connect(), RETRY_MS);
      onDisconnect(data);
      this.#failAll(data);
    });
    this.#socket.on("disconnect", (reason) => {
      // Nor does it come back to a backend that stopped in good order and said goodbye.
      if (reason === "io server disconnect") this.#socket.connect();
      if (reason !== "io client disconnect") onDisconnect();
      this.#failAll();
    });
    this.#socket.on("edit", (event) => this.#deliver(event));
  }

  get connected() {
    return this.#socket.connected;
  }

  /** Asks for a suggestion, and cancels the one that this method last asked for. */
  suggest(fields, onEvent) {
    this.cancel();
    this.#cancelLatest = this.alongside(fields, onEvent);
  }

  cancel() {
    this.#cancelLatest?.();
  }

  /** Asks for one more. Returns a function that cancels it, after which `onEvent` is never called. */
  alongside(fields, onEvent) {
    const request = `r${++this.#requests}`;
    this.#listeners.set(request, onEvent);
    this.#socket.emit("suggest", { ...fields, request });
    return () => this.#listeners.delete(request) && this.#socket.emit("cancel", { request });
  }

  close() {
    clearTimeout(this.#retry);
    this.#listeners.clear();
    this.#socket.disconnect();
  }

  #deliver(event) {
    const onEvent = this.#listeners.get(event.request);
    if (event.type === "done" || event.type === "error") this.#listeners.delete(event.request);
    onEvent?.(event);
  }

  #failAll(cause) {
    // What was asked while offline would otherwise all be sent on reconnecting, to nobody's use.
    this.#socket.sendBuffer = [];
    for (const request of [...this.#listeners.keys()]) this.#deliver({ ...OFFLINE, ...cause, request });
  }
}

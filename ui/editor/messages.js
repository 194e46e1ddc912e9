// Messages to the translator: banners for as long as something lasts, and a toast for what has just happened.

import { button, el, fill, iconButton, notice } from "./dom.js";

const TOAST_MS = 6000;

export class Banners {
  element = el("div.banners", { role: "status" });
  #dismissed = new Set();
  #shown = "";

  /** Each is [tone, message, [label, action]?]. One that only informs can be closed. */
  show(banners) {
    const wanted = banners.filter(([, message]) => !this.#dismissed.has(message));
    const text = wanted.map(([, message]) => message).join("\n");
    // A screen reader would read the same banner out again at each poll.
    if (text === this.#shown) return;
    this.#shown = text;
    const close = (message) =>
      iconButton("close", "Close this notice", () => (this.#dismissed.add(message), this.show(wanted)));
    fill(
      this.element,
      wanted.map(([tone, message, action]) =>
        notice(tone, message, action && button(...action), tone === "info" && close(message)),
      ),
    );
  }
}

export class Toast {
  element = el("div.toasts", { role: "status" });
  #timer = null;

  /** `action` is [label, function]. An error stays until it is closed. */
  show(message, action, tone = "info") {
    const hide = () => fill(this.element);
    const act = action && button(action[0], () => (hide(), action[1]()));
    fill(this.element, notice(tone, message, act, iconButton("close", "Close this message", hide)));
    clearTimeout(this.#timer);
    if (tone !== "error") this.#timer = setTimeout(hide, action ? 2 * TOAST_MS : TOAST_MS);
  }

  /** Runs `work`, and shows its failure. */
  async attempt(work) {
    try {
      await work();
    } catch (error) {
      this.show(error.message, null, "error");
    }
  }
}

// A modal form.

import { button, el, fill, notice } from "../dom.js";

/**
 * `submit` gets the form's values, and returns what to do once the dialog has closed. It may throw: the dialog then
 * stays open with the message, and with what was typed. With no `action`, the dialog only shows something.
 */
export function ask({ title, look = "", fields, action, dangerous = false, submit }) {
  const fault = el("div", { role: "alert" });
  const go = action && el(dangerous ? "button.danger" : "button.primary", {}, action);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (go.ariaBusy) return;
    go.ariaBusy = "true";
    try {
      const then = await submit(Object.fromEntries(new FormData(event.target)));
      // A modal dialog keeps the focus to itself, so whatever takes the focus must wait until it has closed.
      close();
      then();
    } catch (error) {
      fill(fault, notice("error", error.message));
    } finally {
      go.ariaBusy = null;
    }
  };
  const close = () => (dialog.close(), dialog.remove());
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && go && form.requestSubmit();
  const buttons = el("footer", {}, button(action ? "Cancel" : "Close", close), go);
  const form = el("form", { onsubmit, onkeydown }, el("h1", {}, title), el("div.fields", {}, fields), fault, buttons);
  const dialog = el(`dialog.${look}`, { ariaLabel: title, onclose: close }, form);
  document.querySelector(".retouche").append(dialog);
  dialog.showModal();
  return dialog;
}

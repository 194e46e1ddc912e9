// There is one editor for the life of the tab. Streamlit takes its place away on leaving for another page, and calls
// the component again, with no clean-up in between, whenever its data or theme changes.

import { keepConnectionBoxAway } from "./connection-box.js";
import { Editor } from "./editor.js";
import { prefer, preferences } from "./preferences.js";

const editor = new Editor();
keepConnectionBoxAway(editor.element);

/** `opening` is "DOCUMENT@TIME" after `retouche start --demo`. Each browser follows it once, and then keeps its own place. */
export function mount(parent, { opening }) {
  if (opening && opening !== preferences.opening) prefer({ opening, document: Number.parseInt(opening, 10) });
  if (editor.element.parentNode !== parent) {
    parent.append(editor.element);
    editor.entered();
  }
  return () => editor.element.parentNode === parent && editor.element.remove();
}

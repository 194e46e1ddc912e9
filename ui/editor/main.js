// There is one editor for the life of the tab. Streamlit takes its place away on leaving for another page, and calls
// the component again, with no clean-up in between, whenever its data or theme changes.

import { keepConnectionBoxAway } from "./connection-box.js";
import { Editor } from "./editor.js";

const editor = new Editor();
keepConnectionBoxAway(editor.element);

export function mount(parent, { opening }) {
  editor.opening = opening;
  if (editor.element.parentNode !== parent) {
    parent.append(editor.element);
    editor.entered();
  }
  return () => editor.element.parentNode === parent && editor.element.remove();
}

// Streamlit calls the component again, with no clean-up in between, whenever its data or theme changes.

import { Editor } from "./editor.js";

const editors = new WeakMap();

export function mount(parent) {
  if (!editors.has(parent)) editors.set(parent, new Editor(parent));
  return () => {
    editors.get(parent)?.close();
    editors.delete(parent);
  };
}

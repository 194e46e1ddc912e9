// The editable target: plain text in which each inline code is one chip.

import { chip, el, fill, marked, segmentNodes } from "./dom.js";
import { fromParts, same } from "./segment.js";

export class TargetField {
  element = el("div.target.text", {
    contentEditable: "plaintext-only",
    role: "textbox",
    ariaLabel: "Target",
    ariaMultiLine: "true",
    dir: "auto",
    spellcheck: false, // Some browsers send the text to their maker to check it.
  });
  // The browser's own undo forgets everything when a script replaces the text, so the field keeps its own.
  #history = [""];
  #at = 0;
  #inWord = false;
  #onEdit;

  /** `onEdit` is called when the translator changes the text. */
  constructor(onEdit) {
    this.#onEdit = onEdit;
    this.element.addEventListener("input", (event) => this.#edited(event));
    this.element.addEventListener("keydown", (event) => this.#undoKeys(event));
  }

  get value() {
    return read(this.element);
  }

  /** The text before the caret; all of it where there is no caret. */
  get beforeCaret() {
    const caret = this.#caret();
    if (!caret) return this.value;
    const range = new Range();
    range.setStart(this.element, 0);
    range.setEnd(caret.startContainer, caret.startOffset);
    return read(range.cloneContents());
  }

  /** Begin on another segment, with nothing to undo. */
  reset(segment) {
    this.#history = [segment];
    this.#at = 0;
    this.#inWord = false;
    this.#render(segmentNodes(segment));
  }

  /** Replace the text in a way that can be undone. `spans` mark what a repair inserted or doubts. */
  replace(segment, spans) {
    this.#render(spans ? spans.map(spanNode) : segmentNodes(segment));
    this.element.classList.toggle("marked", Boolean(spans));
    this.#remember(false);
  }

  insertCode(code) {
    if (!this.#caret()) this.focus();
    const node = chip(code);
    const caret = this.#caret();
    caret.collapse(false);
    caret.insertNode(node);
    caret.setStartAfter(node);
    this.element.focus();
    this.#edited({});
  }

  focus() {
    this.element.focus({ preventScroll: true });
    const { childNodes, lastChild } = this.element;
    getSelection().collapse(this.element, childNodes.length - (lastChild?.nodeName === "BR" ? 1 : 0));
  }

  #caret() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    return range && this.element.contains(range.commonAncestorContainer) ? range : null;
  }

  #render(nodes) {
    // The last <br> is never text. It gives the caret a place after a final chip or line break.
    fill(this.element, nodes, el("br"));
    if (document.activeElement === this.element) this.focus();
  }

  #edited({ inputType, data, isComposing }) {
    // The marks described the repair. Typed text would inherit them.
    this.element.classList.remove("marked");
    this.#remember(isComposing || (inputType === "insertText" && /\S/.test(data ?? "")));
    this.#onEdit();
  }

  /** The letters of one word are undone together. */
  #remember(inWord) {
    const value = this.value;
    if (same(value, this.#history[this.#at])) return;
    if (!(inWord && this.#inWord)) this.#at += 1;
    this.#history.splice(this.#at, Infinity, value);
    this.#inWord = inWord;
  }

  #undoKeys(event) {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.isComposing || !/^[yz]$/.test(key)) return;
    event.preventDefault();
    const to = this.#at + (key === "z" && !event.shiftKey ? -1 : 1);
    if (to < 0 || to >= this.#history.length) return;
    this.#at = to;
    this.#inWord = false;
    this.#render(segmentNodes(this.#history[to]));
    this.#onEdit();
  }
}

function spanNode({ text, code, origin, doubtful }) {
  if (code) return chip(code);
  return marked(`span.${origin}${doubtful ? ".doubtful" : ""}`, text);
}

function read(root) {
  const parts = [];
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE) parts.push(node.data);
    else if (node.nodeName === "BR") parts.push(node);
    else if (node.dataset?.kind) parts.push({ code: node.dataset.label, kind: node.dataset.kind, native: node.title });
    else node.childNodes.forEach(visit);
  };
  visit(root);
  const filled = parts.filter(Boolean);
  if (filled.at(-1) instanceof Node) filled.pop();
  return fromParts(filled.map((part) => (part instanceof Node ? "\n" : part)));
}

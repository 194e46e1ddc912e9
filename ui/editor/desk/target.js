// A field of plain text in which each inline code is one chip.

import { el, fill } from "../dom.js";
import { answering, isModifier, selectsAll } from "../keys.js";
import { CODE, codesOf, flat, fromParts, isText, partsOf, same, slice, spliced, textOf } from "../segment.js";
import { readSegment, segmentNodes } from "../text.js";
import { History } from "./history.js";

const CLIPBOARD = "application/x-retouche-segment";

/** A `copy` listener that lets chips be pasted into a field. Other programs get the text alone. */
export function copySelection(event) {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const segment = readSegment(selection.getRangeAt(0).cloneContents());
  event.clipboardData.setData("text/plain", textOf(segment));
  event.clipboardData.setData(CLIPBOARD, JSON.stringify(segment));
  event.preventDefault();
}

export class TargetField {
  element = el("div.target.text", { role: "textbox", ariaMultiLine: "true", tabIndex: 0, spellcheck: false });
  composing = false;
  // The browser's own undo forgets everything when a script replaces the text, so the field keeps its own.
  #history = new History("");
  #codes = [];
  #onEdit;
  // Select-all leaves no trace in an empty field, where a suggestion may yet arrive before the key that is to replace it.
  #allSelected = false;
  #caretAtLastKey = Infinity;

  /** `onEdit` is called when the translator changes the text. */
  constructor(label, onEdit = () => {}) {
    this.#onEdit = onEdit;
    this.element.ariaLabel = label;
    const listeners = {
      beforeinput: (event) => this.#beforeInput(event),
      input: (event) => this.#typed(event),
      compositionstart: () => (this.composing = true),
      compositionend: () => this.#composed(),
      keydown: answering({
        undo: () => this.#travel(-1),
        redo: () => this.#travel(1),
        noBreakSpace: () => this.insert("\u00a0"),
      }),
      // A dialog that closes gives back the focus but not the caret, without which typed keys are dropped.
      focus: () => this.element.contains(getSelection().anchorNode) || this.#placeCaret(this.#caretAtLastKey),
      copy: copySelection,
      cut: (event) => (copySelection(event), this.insert("")),
      paste: (event) => this.#paste(event),
      // Dragged as plain text, a selection would lose its chips.
      dragstart: (event) => event.preventDefault(),
    };
    for (const [type, listener] of Object.entries(listeners)) this.element.addEventListener(type, listener);
    this.element.addEventListener("keydown", (event) => {
      if (!isModifier(event.key)) this.#allSelected = selectsAll(event);
      // By the time of the blur, a dialog has taken the selection away.
      this.#caretAtLastKey = this.selection[1];
    });
    for (const type of ["input", "pointerdown", "blur"]) {
      this.element.addEventListener(type, () => (this.#allSelected = false));
    }
  }

  get value() {
    return readSegment(this.element);
  }

  /** [from, to] as offsets in the value; its end where the selection is elsewhere. */
  get selection() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    if (!range || !this.element.contains(range.commonAncestorContainer)) return Array(2).fill(flat(this.value).length);
    return [this.#offset(range.startContainer, range.startOffset), this.#offset(range.endContainer, range.endOffset)];
  }

  get beforeCaret() {
    return slice(this.value, 0, this.selection[0]);
  }

  get caretAtEnd() {
    return this.selection[0] === flat(this.value).length;
  }

  /** Begin on another segment, with nothing to undo. Of pasted codes, only those of `source` are kept. */
  reset(segment, { source = segment, readOnly = false } = {}) {
    this.element.contentEditable = readOnly ? "false" : "plaintext-only";
    this.element.ariaReadOnly = String(readOnly);
    this.#codes = codesOf(source);
    this.#allSelected = false;
    this.#caretAtLastKey = Infinity;
    this.#history = new History(segment);
    this.#render(segmentNodes(segment));
  }

  /** Replace the text in a way that can be undone. `nodes` may show it with marks, which last until a key is typed. */
  replace(segment, nodes = segmentNodes(segment)) {
    this.#render(nodes);
    if (this.#allSelected) getSelection().selectAllChildren(this.element);
    this.#history.add(segment, flat(segment).length);
  }

  /** Put a segment in place of the selection, as if it were typed. */
  insert(segment, [from, to] = this.selection) {
    if (!this.element.isContentEditable) return;
    const value = spliced(this.value, from, to, segment);
    const caret = from + flat(segment).length;
    this.element.focus({ preventScroll: true });
    this.#render(segmentNodes(value), caret);
    if (this.#history.add(value, caret)) this.#onEdit();
  }

  focus() {
    const [, caret] = this.selection;
    this.element.focus({ preventScroll: true });
    this.#placeCaret(caret);
  }

  #offset(node, offset) {
    const before = new Range();
    before.setStart(this.element, 0);
    before.setEnd(node, offset);
    return flat(readSegment(before.cloneContents())).length;
  }

  #placeCaret(offset) {
    const nodes = [...this.element.childNodes];
    let left = offset;
    for (const [at, node] of nodes.entries()) {
      const { length } = flat(readSegment(node));
      if (node.nodeType === Node.TEXT_NODE && left <= length) return getSelection().collapse(node, left);
      if (left <= 0) return getSelection().collapse(this.element, at);
      left -= length;
    }
    return getSelection().collapse(this.element, nodes.length - 1);
  }

  #render(nodes, caret = Infinity) {
    // The last <br> gives the caret a place after a final chip or line break.
    fill(this.element, nodes, el("br"));
    if (document.activeElement === this.element) this.#placeCaret(caret);
  }

  #beforeInput(event) {
    const action =
      this.#chipDeletion(event.inputType) ??
      {
        insertParagraph: () => this.insert("\n"),
        insertLineBreak: () => this.insert("\n"),
        historyUndo: () => this.#travel(-1),
        historyRedo: () => this.#travel(1),
      }[event.inputType];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** Browsers disagree on deleting a chip next to the caret, above all at the end of a line. */
  #chipDeletion(inputType) {
    const [, direction] = inputType.match(/^delete(?:Content|Word)(Backward|Forward)$/) ?? [];
    const [from, to] = this.selection;
    const at = direction === "Backward" ? from - 1 : from;
    return direction && from === to && flat(this.value)[at] === CODE ? () => this.insert("", [at, at + 1]) : undefined;
  }

  #typed({ inputType, data }) {
    const [value, [, caret]] = [this.value, this.selection];
    // Marks describe a repair, and typed text would inherit them. An input method must find its nodes untouched.
    const plain =
      this.element.lastChild?.nodeName === "BR" && !this.element.querySelector(":not(.chip, br:last-child)");
    if (!plain && !this.composing) this.#render(segmentNodes(value), caret);
    if (!this.composing) this.#history.add(value, caret, inputType === "insertText" && /\S/.test(data ?? ""));
    this.#onEdit();
  }

  #composed() {
    this.composing = false;
    this.#typed({});
  }

  #paste(event) {
    event.preventDefault();
    const own = event.clipboardData.getData(CLIPBOARD);
    const pasted = own ? JSON.parse(own) : event.clipboardData.getData("text/plain").replace(/\r\n?/g, "\n");
    // Control characters come along from PDF files, and no XML file can hold them.
    const clean = (text) => text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ufffc]/g, "").toWellFormed();
    const known = (code) => this.#codes.find((candidate) => same(candidate, code));
    this.insert(fromParts(partsOf(pasted).map((part) => (isText(part) ? clean(part) : known(part)))));
  }

  #travel(steps) {
    const state = this.#history.travel(steps);
    if (!state) return void (steps < 0 && this.element.dispatchEvent(new Event("undone")));
    this.#render(segmentNodes(state.value), state.caret);
    this.#onEdit();
  }
}

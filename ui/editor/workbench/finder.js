// The controls that narrow the grid: a filter, a search, and replacing what the search finds.

import { button, checkbox, el, iconButton, select, textInput } from "../dom.js";
import { icon } from "../icons.js";
import { FILTERS } from "../job/filters.js";
import { replaceInRows } from "../job/replacing.js";
import { commandOf, keysOf } from "../keys.js";
import { count } from "../labels.js";
import { searchPattern } from "../patterns.js";
import { SIDES } from "../side/concordance.js";

const SEARCH_AFTER_MS = 150;

export class Finder {
  #filter = select(
    "Filter",
    Object.entries(FILTERS).map(([name, [label]]) => [name, label]),
    () => this.#apply(),
  );
  #text = textInput({
    ariaLabel: "Find",
    placeholder: `Find (${keysOf("find")})`,
    oninput: () => this.#applySoon(),
    onkeydown: (event) => this.#findKey(event),
  });
  #replacement = textInput({
    ariaLabel: "Replace with",
    placeholder: "Replace with",
    onkeydown: (event) => this.#enter(event, () => this.#replace(event.ctrlKey || event.metaKey)),
  });
  #side = select("Find in", SIDES, () => this.#apply());
  #matchCase = checkbox("Match case", { onchange: () => this.#apply() });
  #wholeWords = checkbox("Whole words", { onchange: () => this.#apply() });
  #listed = el("span.quiet", { role: "status" });
  #undo = button("Undo replace", () => this.#undoReplace());
  #replacing = el(
    "div.group",
    {},
    this.#replacement,
    button("Replace", () => this.#replace(false)),
    button("Replace all", () => this.#replace(true), { command: "confirm" }),
    this.#undo,
  );
  #search = el("div.search", {}, icon("search"), this.#text);
  #offerReplacing = button("Replace", () => this.replace(), { look: "subtle" });
  /** Under the toolbar, while anything is being looked for. */
  element = el(
    "div.finder",
    { role: "search", ariaLabel: "Find and replace", hidden: true, onkeydown: (event) => this.#undoKey(event) },
    this.#listed,
    this.#side,
    this.#matchCase,
    this.#wholeWords,
    this.#replacing,
    iconButton("close", "Show all segments", () => this.clear()),
  );
  #job;
  #host;
  #timer = null;
  #undos = [];

  /** `host` has changed(), step(by), positions(), position(), replaced(), toast(message) and attempt(work). */
  constructor(job, host) {
    this.#job = job;
    this.#host = host;
    this.#filter.title = `Filter (${keysOf("filter")})`;
    this.#replacing.hidden = this.#undo.hidden = true;
  }

  /** In the toolbar. */
  get controls() {
    return [this.#filter, this.#search, this.#job.document.writable && this.#offerReplacing];
  }

  get filter() {
    return this.#filter.value;
  }

  /** {pattern, side}, or null. */
  get search() {
    const options = { matchCase: this.#matchCase.control.checked, wholeWords: this.#wholeWords.control.checked };
    return this.#text.value ? { pattern: searchPattern(this.#text.value, options), side: this.#side.value } : null;
  }

  focusFilter() {
    this.#filter.focus();
  }

  find() {
    this.#text.focus();
    this.#text.select();
  }

  replace() {
    if (!this.#job.document.writable) return this.find();
    this.#replacing.hidden = false;
    this.#side.value = "target";
    this.#apply();
    if (this.#text.value) this.#replacement.focus();
    else this.find();
  }

  /** Returns whether there was anything to clear. */
  clear() {
    if (this.element.hidden) return false;
    this.#text.value = "";
    this.#filter.value = "all";
    this.#side.value = "both";
    this.#replacing.hidden = true;
    this.#apply();
    return true;
  }

  showCount(listed) {
    this.#listed.textContent = `${listed.toLocaleString("en")} of ${count(this.#job.rows.length, "segment")}`;
  }

  #applySoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#apply(), SEARCH_AFTER_MS);
  }

  #apply() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.element.hidden = !this.search && this.filter === "all" && this.#replacing.hidden;
    this.#host.changed();
  }

  #findKey(event) {
    this.#enter(event, () => this.#host.step(event.shiftKey ? -1 : 1));
    // The rest of the toolbar stands between the two boxes.
    if (event.key !== "Tab" || event.shiftKey || this.#replacing.hidden) return;
    event.preventDefault();
    this.#replacement.focus();
  }

  #enter(event, action) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    // Enter straight after typing is a wish to see the first hit, not the second.
    const pending = this.#timer !== null;
    if (pending) this.#apply();
    if (!pending || event.target === this.#replacement) action();
  }

  #replace(all) {
    const { search } = this;
    if (!search) return this.find();
    const positions = all ? this.#host.positions() : [this.#host.position()];
    return this.#host.attempt(async () => {
      const replaced = await replaceInRows(this.#job, positions, search.pattern, this.#replacement.value);
      if (replaced.rows) this.#undos.push(replaced.undo);
      this.#undo.hidden = !this.#undos.length;
      this.#host.replaced();
      if (!all) this.#host.step(1);
      const done = `${count(replaced.count, "replacement")} in ${count(replaced.rows, "segment")}.`;
      if (all)
        this.#host.toast(replaced.rows ? done : "Nothing was replaced. Sources, tags and locked segments never are.");
    });
  }

  #undoKey(event) {
    // In a text box, the key undoes what was typed there.
    const typing = event.target === this.#replacement;
    if (typing || commandOf(event)?.name !== "undo" || !this.#undos.length) return;
    event.preventDefault();
    this.#undoReplace();
  }

  #undoReplace() {
    const spared = this.#undos.pop()();
    this.#undo.hidden = !this.#undos.length;
    this.#replacement.focus();
    this.#host.replaced();
    const except = spared ? `, except in ${count(spared, "segment")} edited or confirmed since` : "";
    this.#host.toast(`The replacement is undone${except}.`);
  }
}

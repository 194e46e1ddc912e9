// Aligning an old translation: choosing the two files, and correcting the unsure pairs before they enter the memory.

import { el, fill, labelled, textInput } from "../dom.js";
import { count, writing } from "../labels.js";
import * as api from "../server/api.js";
import { mayWrite } from "../server/rights.js";
import { zipped } from "../server/zip.js";
import { segmentNodes } from "../text.js";
import { ask } from "./dialog.js";
import { importable, isListed, judged, merged, moved } from "./pairs.js";

const AROUND = 3;
const KEYS = [
  ["Enter", "right"],
  ["Delete", "leave out"],
  ["↑ ↓", "move"],
  ["N", "next unsure"],
  ["J", "join with next"],
  ["S, T", "take a source or target sentence from below"],
  ["Shift+S, Shift+T", "push one down"],
  ["Ctrl+Z", "undo"],
];

/** `then` is called once the memory has changed. */
export function askToAlign(catalogue, toast, then) {
  const chooser = (name) => el("input", { type: "file", name, required: true });
  const language = (name, placeholder) => textInput({ name, placeholder, required: true });
  const memory = textInput({ name: "memory", placeholder: "One of yours, or a new name", required: true });
  memory.setAttribute("list", "retouche-memories");
  const names = catalogue.memories.map(({ name }) => name).filter((name) => mayWrite(name));
  ask({
    title: "Align an old translation",
    look: "wide",
    fields: [
      el("div.pair", {}, labelled("Source file", chooser("source")), labelled("Translated file", chooser("target"))),
      el("div.pair", {}, labelled("Source language", language("from", "Such as en")), labelled("Target language", language("to", "Such as pt-BR"))),
      labelled("Memory", memory),
      el("datalist", { id: "retouche-memories" }, names.map((value) => el("option", { value }))),
      el("p.hint", {}, "You see the unsure pairs before anything enters the memory."),
    ],
    action: "Align",
    async submit({ source, target, ...typed }) {
      const asked = Object.fromEntries(Object.entries(typed).map(([name, value]) => [name, value.trim()]));
      const files = await zipped("both", [[`source/${source.name}`, source], [`target/${target.name}`, target]]);
      const alignment = await api.align(files, asked);
      return () => correct(alignment, asked, toast, then);
    },
  });
}

function correct({ files, pairs: found }, asked, toast, then) {
  const history = [];
  const unsure = (after) => pairs.findIndex((pair, place) => place > after && !pair.sure && !pair.touched);
  let pairs = found;
  let at = Math.max(0, unsure(-1));
  const summary = el("p", { role: "status" });
  const rows = el("tbody");
  const table = el("table.kept.pairs", { tabIndex: 0, ariaLabel: "Pairs", onkeydown: (event) => pressed(event) }, rows);

  function render() {
    const side = (sentences, language) => el("td", {}, sentences.map((one) => el("p.text", writing(language), segmentNodes(one))));
    const row = (pair, place) =>
      el(
        `tr.${pair.sure ? "" : "unsure"}`,
        { ariaCurrent: String(place === at), onclick: () => ((at = place), render()) },
        el("td", {}, `${place + 1}`),
        side(pair.source, asked.from),
        side(pair.target, asked.to),
        el("td", {}, pair.sure ? (isListed(pair) ? "Right" : "Sure") : pair.touched ? "Left out" : "Unsure"),
      );
    const first = Math.max(0, Math.min(at - AROUND, pairs.length - 2 * AROUND - 1));
    fill(rows, pairs.slice(first, first + 2 * AROUND + 1).map((pair, offset) => row(pair, first + offset)));
    const left = pairs.filter((pair) => !pair.sure && !pair.touched).length;
    summary.textContent = `${count(importable(pairs).length, "pair")} will be imported. ${left.toLocaleString("en")} unsure, and left out unless you mark them right.`;
    rows.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  }

  const change = (changed) => (history.push([pairs, at]), (pairs = changed), (at = Math.min(at, pairs.length - 1)));
  const onward = () => (at = [unsure(at), unsure(-1), at].find((place) => place >= 0));
  const actions = {
    ArrowDown: () => (at = Math.min(at + 1, pairs.length - 1)),
    ArrowUp: () => (at = Math.max(at - 1, 0)),
    Enter: () => (change(judged(pairs, at, true)), onward()),
    Delete: () => (change(judged(pairs, at, false)), onward()),
    Backspace: () => actions.Delete(),
    KeyN: onward,
    KeyJ: () => change(merged(pairs, at)),
    KeyS: (shift) => change(moved(pairs, at, "source", !shift)),
    KeyT: (shift) => change(moved(pairs, at, "target", !shift)),
  };

  function pressed(event) {
    const name = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.key in actions ? event.key : event.code;
    const undo = () => history.length && ([pairs, at] = history.pop());
    const action = event.ctrlKey || event.metaKey ? name === "KeyZ" && undo : !event.altKey && actions[name];
    if (!action) return;
    event.preventDefault();
    action(event.shiftKey);
    render();
  }

  const dialog = ask({
    title: files.join(" and "),
    look: "keys.aligning",
    fields: [summary, table, el("p.hint.legend", {}, KEYS.map(([key, does]) => el("span", {}, el("kbd", {}, key), ` ${does}`)))],
    action: "Import",
    async submit() {
      const corrected = pairs.map(({ source, target, sure }) => ({ source, target, sure }));
      const { id, added } = await api.importAlignment({ files, pairs: corrected }, asked);
      const undo = () => toast.attempt(() => api.undoImport(id).then(() => (toast.show("The import is undone."), then())));
      return async () => (await then(), toast.show(`Added ${count(added, "unit")} to “${asked.memory}”.`, ["Undo", undo]));
    },
  });
  // Esc is too near at hand to lose an hour's corrections by.
  dialog.addEventListener("cancel", (event) => history.length && event.preventDefault());
  render();
  table.focus();
}

// The forms that open a document, and that change its name, memories and glossaries later.

import { button, el, fill, labelled, notice, textInput } from "../dom.js";
import { icon } from "../icons.js";
import { languageName } from "../labels.js";
import * as api from "../server/api.js";
import { sameLanguage } from "../server/catalogue.js";
import { mayWrite } from "../server/rights.js";
import { ask } from "./dialog.js";
import { chosenFiles, droppedFiles, isProject } from "./files.js";
import { namedLanguages } from "./languages.js";
import { Picker } from "./picker.js";

const MEMORIES = { title: "Memories, by priority", noun: "memory", entry: "unit", first: "written to", reversible: true };
const GLOSSARIES = { title: "Glossaries", noun: "glossary", entry: "term", first: "first" };
const LANGUAGES =
  "ar cs da de el en en-GB en-US es fi fr fr-CA he hi hu it ja ko nl pl pt pt-BR ro ru sv tr uk zh-Hans zh-Hant".split(
    " ",
  );
const FIRST_PAIR = { from: "en", to: "fr" };
const SIDES = ["from", "to"];
const NAME_CHARS = 40;

/** Both pickers, as one part of a form. `ticked` gets the pairs of a memory that is chosen. */
function resources(catalogue, chosen, ticked) {
  const memories = new Picker(MEMORIES, catalogue.memories, chosen.memories, ticked);
  const glossaries = new Picker(GLOSSARIES, catalogue.glossaries, chosen.glossaries);
  return {
    element: el("div.pair", {}, memories.element, glossaries.element),
    show: (pair) => [memories, glossaries].forEach((picker) => picker.show(pair)),
    /** That of the first memory, if it has just one: in reverse, for a `source` in its target language. */
    pair(source) {
      const pairs = catalogue.memories.find(({ name }) => name === memories.names[0])?.pairs;
      if (pairs?.length !== 1) return {};
      const [{ from, to }] = pairs;
      const reversed = source && sameLanguage(source, to) && !sameLanguage(source, from);
      return reversed ? { from: to, to: from } : { from, to };
    },
    names() {
      if (!memories.names.length)
        throw new Error("Choose a memory, or name a new one. What you confirm is saved in the first.");
      if (!mayWrite(memories.names[0]))
        throw new Error(`This key may not write to “${memories.names[0]}”. Put first a memory that it may write to.`);
      return { memories: memories.names, glossaries: glossaries.names };
    },
    async create({ from, to }) {
      for (const name of memories.lacking({ from, to })) await api.createMemory({ name, from, to });
      for (const name of glossaries.lacking({ from, to })) await api.createGlossary({ name, from, to });
    },
  };
}

/**
 * `dropped` promises a file that the translator has already chosen. The languages come from the file, from the translator, or
 * from a memory that they choose, and never from another job.
 */
export function askForDocument(catalogue, dropped, then) {
  let file = null;
  const chosen = resources(catalogue, { memories: [], glossaries: [] }, (pairs) => {
    if (pairs.length === 1) setLanguages((side) => languages()[side] || pairs[0][side]);
  });
  const languages = () => ({ from: from.value.trim(), to: to.value.trim() });
  const typed = {};
  const [from, to] = SIDES.map((side) => {
    const oninput = () => ((typed[side] = languages()[side]), chosen.show(languages()));
    const input = textInput({ placeholder: "Such as de or pt-BR", oninput });
    input.setAttribute("list", "retouche-languages");
    return input;
  });
  const setLanguages = (languageOf) => {
    [from.value, to.value] = SIDES.map((side) => languageOf(side) ?? "");
    chosen.show(languages());
  };
  const usual = catalogue.memories.length ? {} : FIRST_PAIR;
  const fileName = el("strong", {}, "Choose files, or drop files or a folder here");
  const text = el("textarea", { rows: 3, dir: "auto", spellcheck: false });
  const pasting = labelled("Or paste the source, one segment a line", text);
  const encoding = labelled("Encoding", textInput({ name: "encoding", placeholder: "Detected" }));
  const choice = el("div", { role: "status" });
  const take = async (promised) => {
    const given = await promised?.catch((error) => void fill(choice, notice("error", error.message)));
    if (!given) return;
    file = given;
    fileName.textContent = file.name;
    [pasting.hidden, encoding.hidden] = [true, false];
    const named = await namedLanguages(file).catch(() => ({}));
    if (file !== given) return;
    const offered = (to) => button(to, () => ((typed.to = to), setLanguages((side) => ({ ...languages(), to })[side])));
    fill(choice, named.targets?.length > 1 && notice("info", "The job has several target languages. Choose yours.", named.targets.map(offered)));
    const assumed = { ...usual, ...chosen.pair(named.from || typed.from), ...(named.usualSource && { from: named.usualSource }) };
    if (named.targets?.length > 1) delete assumed.to;
    setLanguages((side) => named[side] || typed[side] || assumed[side]);
  };
  const chooser = el("input", { type: "file", multiple: true, ariaLabel: "File", onchange: ({ target }) => take(chosenFiles(target)) });
  const dialog = ask({
    title: "New document",
    look: "wide",
    fields: [
      el(
        "label.drop",
        {},
        chooser,
        icon("upload"),
        fileName,
        el("span.quiet", {}, "XLIFF, PO, Word, PowerPoint, Excel, HTML, JSON, SRT or text; a zip; a Trados or memoQ package"),
      ),
      pasting,
      choice,
      el("div.pair", {}, labelled("Source language", from), labelled("Target language", to), encoding),
      el(
        "datalist",
        { id: "retouche-languages" },
        LANGUAGES.map((value) => el("option", { value }, languageName(value))),
      ),
      chosen.element,
    ],
    action: "Open",
    async submit({ encoding: named }) {
      if (!file && !text.value.trim()) throw new Error("Choose a file, or paste some text.");
      const names = chosen.names();
      const unnamed = { from: "source", to: "target" }[SIDES.find((side) => !languages()[side])];
      if (unnamed) throw new Error(`Give the ${unnamed} language.`);
      const memories = names.memories.slice(0, 1);
      const name = [
        ...text.value
          .trim()
          .split("\n")[0]
          .replace(/[\s\0-\x1f]+/g, " "),
      ]
        .slice(0, NAME_CHARS)
        .join("");
      const document = await (file
        ? (isProject(file) ? api.uploadProject : api.uploadDocument)(file, { ...languages(), memory: memories, encoding: named.trim() })
        : api.pasteDocument({ ...languages(), name, memories, text: text.value }));
      // Only now, so that a file that cannot be read leaves no empty memory behind.
      await chosen.create(document);
      await api.change(document, names);
      return () => then(document);
    },
  });
  dialog.addEventListener("drop", (event) => take(droppedFiles(event.dataTransfer)));
  encoding.hidden = true;
  setLanguages((side) => usual[side]);
  take(dropped);
}

/** A document, or a project. */
export function askToChange(document, catalogue, then) {
  // One that has been deleted is left out, or saving would make it again, empty.
  const [memories, glossaries] = ["memories", "glossaries"].map((kind) => catalogue.present(document, kind));
  const chosen = resources(catalogue, { memories, glossaries });
  chosen.show(document);
  ask({
    title: "Memories and glossaries",
    look: "wide",
    fields: [
      labelled(document.documents ? "Project name" : "Document name", textInput({ name: "name", value: document.name, required: true, maxLength: 200 })),
      chosen.element,
      document.project && el("p.hint", {}, "These change for every document of its project."),
      el("p.hint", {}, "One that you take off still limits who may read the document, which may hold its wording."),
    ],
    action: "Save",
    async submit({ name }) {
      const names = chosen.names();
      await chosen.create(document);
      await api.change(document, { name: name.trim(), ...names });
      return then;
    },
  });
}

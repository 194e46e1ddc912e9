// The glossaries' terms in the open segment, and the form that adds one.

import { button, checkbox, el, fill, labelled, notice, select, textInput } from "../dom.js";
import { answering } from "../keys.js";
import { writing } from "../labels.js";
import * as api from "../server/api.js";
import { granted, isAdmin, mayWrite } from "../server/rights.js";

export class TermList {
  #list = el("div.listing");
  #form = el("div");
  #job;
  #host;
  #adder;

  /** `host` has run(command), insert(text), toast(message) and reload(). */
  constructor(job, host) {
    this.#job = job;
    this.#host = host;
    this.#adder = button("Add a term", () => host.run("addTerm"), { command: "addTerm", look: "subtle" });
    this.#adder.hidden = !this.canAdd;
    this.element = el(
      "section.terms",
      { ariaLabel: "Terms" },
      el("header", {}, el("h2", {}, "Terms"), this.#adder),
      this.#form,
      this.#list,
    );
  }

  clear() {
    fill(this.#list);
  }

  show(terms) {
    this.#adder.hidden = !this.canAdd;
    const none = this.#job.document.glossaries.length
      ? "None in this segment."
      : `This document has no glossary.${this.canAdd ? " Adding a term starts one." : ""}`;
    const groups = [...Map.groupBy(terms, (term) => term.source).values()];
    fill(
      this.#list,
      groups.length
        ? el(
            "ul",
            {},
            groups.map((group) => this.#item(group)),
          )
        : el("p.quiet.none", {}, none),
    );
  }

  /** Opens the form, with whichever of {source, target} the translator had selected. */
  add(selected) {
    if (!this.canAdd) return;
    const { from, to, memories } = this.#job.document;
    const glossaries = this.#writable;
    const source = textInput({ name: "source", value: selected.source ?? "", ...writing(from) });
    const target = textInput({ name: "target", value: selected.target ?? "", required: true, ...writing(to) });
    const glossary = glossaries.length
      ? select(
          "Glossary",
          glossaries.map((name) => [name, name]),
        )
      : textInput({ value: memories[0], required: true });
    const fault = el("div.wide", { role: "alert" });
    const onsubmit = async (event) => {
      event.preventDefault();
      const { note, forbidden } = Object.fromEntries(new FormData(event.target));
      const term = { source: source.value.trim(), target: target.value.trim(), note, forbidden: Boolean(forbidden) };
      await this.#save(term, glossary.value.trim()).catch((error) => fill(fault, notice("error", error.message)));
    };
    const onkeydown = answering({ confirm: () => form.requestSubmit(), escape: () => this.#close() });
    const form = el(
      "form",
      { ariaLabel: "New term", onsubmit, onkeydown },
      labelled("Source term", source),
      labelled("Target term", target),
      labelled(glossaries.length ? "Glossary" : "New glossary", glossary),
      labelled("Note", textInput({ name: "note" })),
      fault,
      el(
        "footer.wide",
        {},
        checkbox("Forbidden", { name: "forbidden" }),
        button("Cancel", () => this.#close()),
        el("button.primary", {}, "Add"),
      ),
    );
    fill(this.#form, form);
    (source.value ? target : source).focus();
  }

  /** The document's glossaries that the key may write; if it has none, those that the key could give it. */
  get #writable() {
    const { glossaries, writable } = this.#job.document;
    if (glossaries.length) return glossaries.filter((name) => mayWrite(name, "glossary"));
    return writable ? granted("glossary") : [];
  }

  get canAdd() {
    return isAdmin() || this.#writable.length > 0;
  }

  async #save(term, glossary) {
    const { id, from, to } = this.#job.document;
    await api.addTerm({ ...term, glossary, from, to });
    // Read afresh, or a glossary that a colleague has just given the document would be taken off it.
    const { glossaries } = await api.readDocument(id);
    if (!glossaries.includes(glossary)) await api.change({ id }, { glossaries: [...glossaries, glossary] });
    this.#close();
    this.#host.toast(`Added to “${glossary}”.`);
    await this.#host.reload();
  }

  #close() {
    fill(this.#form);
    this.#host.run("escape");
  }

  #item(terms) {
    const { from, to, writable } = this.#job.document;
    const targetNode = ({ target, forbidden, glossary }, index) => {
      if (forbidden) return el("span.forbidden", { title: glossary }, el("s", writing(to), target), " forbidden");
      if (!writable) return el("span", { title: glossary, ...writing(to) }, index ? `· ${target}` : target);
      return Object.assign(
        button(target, () => this.#host.insert(target)),
        { title: `Insert (${glossary})`, ...writing(to) },
      );
    };
    const notes = [...new Set(terms.map((term) => term.note))].filter(Boolean).join(" · ");
    return el(
      "li",
      {},
      el("span.term", writing(from), terms[0].source),
      terms.map(targetNode),
      notes && el("p.remarks", { dir: "auto" }, notes),
    );
  }
}

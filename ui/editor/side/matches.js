// The open segment's matches. Each can be taken, repaired, corrected in place or deleted.

import { TargetField } from "../desk/target.js";
import { button, el, emptyState, fill, iconButton, notice } from "../dom.js";
import { answering, keysOf } from "../keys.js";
import { penaltyLabel, provenance, scoreBadge, writing } from "../labels.js";
import { preferences } from "../preferences.js";
import * as api from "../server/api.js";
import { mayWrite } from "../server/rights.js";
import { diffNodes, segmentNodes } from "../text.js";

const author = () => preferences.name || undefined;

export class MatchList {
  element = el("div.listing");
  #document;
  #host;

  /** `host` has run(command, index), lookUp(), corrected(), toast(message, action) and attempt(work). */
  constructor(document, host) {
    this.#document = document;
    this.#host = host;
  }

  clear() {
    fill(this.element);
  }

  fail(message) {
    fill(this.element, emptyState("No look-up was made", message));
  }

  show({ matches, fragments }, source) {
    const none = emptyState(
      "No match",
      `Nothing in the memories is 40% alike. ${keysOf("concordance")} searches them for a word.`,
    );
    fill(
      this.element,
      matches.length
        ? el(
            "ol",
            {},
            matches.map((match, index) => this.#card(match, index, source)),
          )
        : fragments.length
          ? this.#fragments(fragments)
          : none,
    );
  }

  #fragments(fragments) {
    const { from, to, writable } = this.#document;
    const item = ({ source, target }, index) => {
      const words = el("span.text", writing(to), target);
      const key = el("kbd", { ariaHidden: "true" }, keysOf("takeMatch", index));
      return el(
        "li.entry.fragment",
        {},
        el("p.text.quiet", writing(from), source),
        writable ? button([words, key], () => this.#host.run("takeMatch", index), { look: "subtle" }) : words,
      );
    };
    return [
      el("p.summary", {}, "No match, but the memories know these fragments."),
      el("ol", { ariaLabel: "Fragments" }, fragments.map(item)),
    ];
  }

  focus() {
    this.element.querySelector("[aria-label^=Edit]")?.focus();
  }

  #card(match, index, source) {
    const number = index + 1;
    const take = () => this.#host.run("takeMatch", index);
    const repair = iconButton("repair", `Repair match ${number}`, () => this.#host.run("repairMatch", index));
    repair.title += ` (${keysOf("repairMatch", index)})`;
    const card = el(
      "li.entry.match",
      { ariaLabel: `Match ${number}` },
      el(
        "header",
        {},
        scoreBadge(match.score),
        el(
          "div.tools",
          {},
          this.#document.writable && [
            button(["Take", el("kbd", { ariaHidden: "true" }, keysOf("takeMatch", index))], take, { look: "subtle" }),
            repair,
          ],
          mayWrite(match.memory) && [
            iconButton("edit", `Edit match ${number}`, () => this.#host.attempt(() => this.#edit(match, card))),
            iconButton("delete", `Delete match ${number}`, () => this.#host.attempt(() => this.#delete(match))),
          ],
        ),
      ),
      el("p.text.diff.quiet", writing(this.#document.from), diffNodes(match, source)),
      el("p.text.offered", writing(this.#document.to), segmentNodes(match.retagged)),
      el("p.remarks", {}, el("span", {}, provenance(match)), penaltyLabel(match)),
    );
    return card;
  }

  async #edit({ id, reversed }, card) {
    const unit = await api.unit(id);
    // The form has the sides as the match has them, whichever way round the unit is stored.
    const stored = reversed ? { source: "target", target: "source" } : { source: "source", target: "target" };
    const [source, target] = [
      ["source", "from"],
      ["target", "to"],
    ].map(([side, language]) => {
      const field = new TargetField(`Unit’s ${side}`);
      Object.assign(field.element, writing(this.#document[language]));
      field.reset(unit[stored[side]]);
      return field;
    });
    const fault = el("div", { role: "alert" });
    const save = async () => {
      try {
        await api.editUnit(id, {
          [stored.source]: source.value,
          [stored.target]: target.value,
          revision: unit.revision,
          author: author(),
        });
      } catch (error) {
        return void fill(fault, notice("error", error.message));
      }
      this.#host.corrected();
      this.#changed(`Corrected in “${unit.memory}”.`);
    };
    const cancel = () => (form.replaceWith(card), this.#host.run("escape"));
    const onkeydown = answering({ confirm: save, escape: cancel });
    const buttons = [button("Cancel", cancel), button("Save", save, { command: "confirm", look: "primary" })];
    const form = el(
      "li.entry.editing",
      { onkeydown },
      el("h2", {}, `Edit in “${unit.memory}”${reversed ? ", reversed" : ""}`),
      source.element,
      target.element,
      fault,
      el("footer", {}, buttons),
    );
    card.replaceWith(form);
    target.focus();
  }

  async #delete({ id, memory }) {
    await api.deleteUnit(id, author());
    const restore = () =>
      this.#host.attempt(() => api.restoreUnit(id, author()).then(() => this.#changed("Restored.")));
    this.#changed(`Deleted from “${memory}”.`, ["Undo", restore]);
  }

  #changed(message, action) {
    this.#host.run("escape");
    this.#host.toast(message, action);
    this.#host.lookUp();
  }
}

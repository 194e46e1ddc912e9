// The open segment: its source, its target, the live repair under them, and what stands between it and a confirm.

import { el, fill, notice } from "../dom.js";
import { cell, messagesOf, remarkNodes, statusNodes } from "../grid/row.js";
import { isModifier } from "../keys.js";
import { writing } from "../labels.js";
import { preferences } from "../preferences.js";
import { oneWord } from "../repair/words.js";
import { isBlank, same, tagsMissing, textOf } from "../segment.js";
import { segmentNodes } from "../text.js";
import { conflictNodes } from "./conflict.js";
import { Offer } from "./offer.js";
import { actionBar, missingTagNodes, sourceNodes } from "./parts.js";
import { lightTranslations } from "./pointing.js";
import { reviewNodes } from "./review.js";
import { tagRefusal, tagWarning } from "./tags.js";
import { TargetField } from "./target.js";

const TYPING_KEYS = ["Dead", "Process", "Unidentified", "Enter"];
const FROM_A_MATCH = ["exact", "repaired", "copied"];
const NO_REFERENCES = { matches: [], fragments: [], terms: [], placeholders: [] };

const suggestionWarning = ({ length }) =>
  length > 0 &&
  `This suggestion has ${length > 1 ? `${length} warnings` : "a warning"}. Mend it, or confirm again to save it so.`;

export class Desk {
  position = null;
  /** Whether the translator has changed the target since opening the segment. A suggestion alone is not saved. */
  touched = false;
  /** Whether the last key cut an animation short. */
  skipped = false;
  field = new TargetField("Target", () => this.#typed());
  #number = cell("number", { role: "rowheader" });
  #source = el("p.text");
  #remarks = el("p.remarks");
  #status = cell("status");
  #alert = el("div", { role: "alert" });
  #tags = el("p.tags");
  #findings = el("div.findings", { ariaLive: "polite" });
  #review = el("section.review", { ariaLabel: "Review" });
  #conflict = el("section.versions", { ariaLabel: "Conflict", role: "alert" });
  #actions;
  #job;
  #host;
  #references = NO_REFERENCES;
  /** The row as the translator last saw it, if a colleague has changed it since. */
  #seen;
  /** The row as it was put in the field. Its warnings hold for that text, also if an undo brings it back. */
  #loaded;
  #scored = false;
  #warnedAbout = null;
  /** Whether the last key was an Esc with nothing else to do, after which Tab leaves the target. */
  #leaving = false;

  /** `host` has known ({findings, repeated}), marks(side), resources(), steered(fields), lookUp() and run(command). */
  constructor(job, host) {
    this.#job = job;
    this.#host = host;
    this.offer = new Offer(this.field, job.document, {
      steered: host.steered,
      retry: host.lookUp,
      finished: () => this.#renderFindings(),
      written: (byTranslator) => (byTranslator || this.touched ? this.#save() : this.#renderTags()),
      typing: () => this.editable && (this.touched || isBlank(this.field.value)),
      report: (message) => this.report(message),
    });
    this.#actions = actionBar(host.run);
    const field = el("div.field", writing(job.document.to), this.offer.continuation.element, this.field.element);
    for (const node of field.children) node.dir = field.dir;
    this.field.element.spellcheck = preferences.spellcheck;
    Object.assign(this.#source, writing(job.document.from));
    lightTranslations(this.#source, this.field.element, () => {
      const { from, to, memories } = host.resources();
      return { from, to, memories, source: this.row.source, target: this.field.value };
    });
    this.element = el(
      "div.row.desk",
      { role: "row", ariaCurrent: "true" },
      this.#number,
      cell("source", {}, this.#source, this.#remarks),
      cell("translation", {}, field, this.#tags, this.#alert, this.#findings, this.#review),
      this.#status,
      cell("workings", {}, this.#conflict, this.offer.panel.element, this.#actions),
    );
  }

  get row() {
    return this.#job.view(this.position);
  }

  /** Whether the translator may change the open segment. */
  get editable() {
    return this.#job.document.writable && !this.row.locked;
  }

  get references() {
    return this.#references;
  }

  set references(references) {
    this.#references = references;
    this.#renderSource();
    this.#renderTags();
  }

  open(position) {
    this.position = position;
    const { source, score, state } = this.row;
    this.#references = NO_REFERENCES;
    this.#warnedAbout = null;
    this.#leaving = false;
    // A translated row finds itself in the memory, and that says nothing about the match that it was paid as.
    this.#scored = score !== null && state !== "empty";
    this.element.ariaRowIndex = position + 2;
    this.#number.textContent = position + 1;
    this.offer.open(source);
    this.#load();
    this.showHits();
    fill(this.#remarks, remarkNodes(this.row, this.#host.known.repeated.get(position)));
  }

  /** The row has changed on the server, from `old`. Text that the translator has before them is never swapped. */
  replaced({ row: old, byUs }) {
    const theirs = this.#job.rows[this.position];
    if (this.#job.drafts.get(this.position) || same(theirs.target, old.target)) return;
    // An empty row that was only looked at has nothing to lose, as on coming back from a pre-translation.
    const unbegun = (isBlank(old.target) && !this.touched) || !this.editable;
    if (byUs || unbegun || same(theirs.target, this.field.value)) return void this.#load();
    this.#seen ??= old;
    this.offer.mayWrite = false;
    if (this.touched) this.#save();
  }

  /** Shows text that the translator changed by other means than this field, in a way that can be undone. */
  adopt() {
    if (same(this.row.target, this.field.value) || !this.#job.drafts.get(this.position)) return;
    this.field.replace(this.row.target);
    this.offer.mayWrite = false;
    this.offer.continuation.dismiss();
    this.#checkSoon();
  }

  /** A match was corrected. A draft that is still as it was made from the old one gives way to the next suggestion. */
  renew() {
    const { status, origin } = this.row;
    if (this.editable && status === "draft" && FROM_A_MATCH.includes(origin)) this.offer.mayWrite = this.touched = true;
  }

  /** Makes a draft of a suggestion that stands in the target. Only looking at one does not. */
  keepSuggestion() {
    if (this.editable && !this.touched && !this.#seen && !same(this.field.value, this.row.target)) this.#save();
  }

  /** Glossaries, settings or the right to write may have changed. */
  refresh() {
    if (this.editable !== (this.field.element.ariaReadOnly === "false")) this.#load();
    this.field.element.spellcheck = preferences.spellcheck;
    this.#checkSoon();
  }

  /** Any key skips the animation. One that types must not find the suggestion put in its way first. */
  keyPressed({ key, target, ctrlKey, metaKey }, command) {
    if (isModifier(key) || ["confirm", "takeRest"].includes(command?.name)) return;
    const types = !command && !ctrlKey && !metaKey && (key.length === 1 || TYPING_KEYS.includes(key));
    const inTarget = target === this.field.element;
    if (types && inTarget) this.offer.mayWrite = false;
    this.skipped = this.offer.panel.skip();
    this.#leaving = inTarget && command?.name === "escape" && !this.skipped && !this.offer.continuation.showing;
  }

  /**
   * Tab in the target. Returns false if it is to move the focus. With no grey text yet it does nothing, since the
   * words that follow would otherwise go to a button.
   */
  takeRest() {
    const leaving = this.#leaving || !this.editable;
    this.#leaving = false;
    if (!leaving && !this.skip()) this.offer.continuation.take();
    return !leaving;
  }

  /** Ends the animation. Returns whether that put a suggestion in the target. */
  skip() {
    const before = this.field.value;
    this.offer.panel.skip();
    return !same(before, this.field.value);
  }

  take(segment) {
    if (!this.editable) return;
    this.field.focus();
    this.field.replace(segment);
    this.#save();
    this.offer.continuation.dismiss();
  }

  /** At the caret, and apart from the word before it. */
  insertWords(text) {
    if (this.editable) this.field.insert(oneWord(textOf(this.field.beforeCaret), text) ? ` ${text}` : text);
  }

  insertNextTag() {
    const [tag] = this.#missingTags();
    if (tag) this.field.insert([tag]);
    else this.report("The target has all of the source’s tags.", "info");
  }

  insertNextTerm() {
    const text = textOf(this.field.value).toLowerCase();
    const allowed = this.#references.terms.filter((term) => !term.forbidden);
    const used = new Set(allowed.filter((term) => text.includes(term.target.toLowerCase())).map((term) => term.words));
    const next = allowed.find((term) => !used.has(term.words));
    if (next) this.field.insert(next.target);
    else this.report("No term of this segment is missing.", "info");
  }

  /** Returns whether the target was confirmed. If not, the desk says why. */
  confirm() {
    const { source, locked, status } = this.row;
    const target = this.field.value;
    // What the translator has not yet seen in the target is shown first, and never confirmed blind.
    if (this.skip()) return false;
    if (locked) return true;
    if (status === "conflict" || this.#seen) return this.report("Choose one of the two texts first.");
    if (isBlank(target)) return this.report("The target is empty. Type a translation, or take a match.");
    const refusal = tagRefusal(this.#job.document.format, source, target);
    if (refusal) return this.report(refusal, "error");
    const unheeded = status !== "confirmed" && status !== "waiting" && suggestionWarning(this.#warningsOf(target));
    const warning = tagWarning(source, target, this.#references.placeholders) || unheeded;
    if (warning && !same(this.#warnedAbout, target)) {
      this.#warnedAbout = target;
      return this.report(warning);
    }
    this.#save({ confirm: true });
    return true;
  }

  resolve(keepMine) {
    if (!this.#conflict.hasChildNodes()) return;
    if (keepMine) this.#save({ confirm: this.#job.drafts.get(this.position)?.confirm });
    this.#seen = undefined;
    this.#job.resolve(this.position, keepMine);
    // The text that was given up is one undo away.
    this.field.focus();
    if (!keepMine) this.field.replace(this.row.target);
    this.touched = keepMine;
    this.offer.continuation.dismiss();
    this.#checkSoon();
    this.report(null);
    this.render();
  }

  report(message, tone = "warning") {
    fill(this.#alert, message && notice(tone, message));
    return false;
  }

  render() {
    const row = this.row;
    const conflict = row.status === "conflict" || this.#seen;
    this.element.dataset.status = row.status;
    fill(this.#status, statusNodes(row, []));
    this.#renderFindings();
    const theirs = this.#job.rows[this.position];
    fill(this.#review, reviewNodes(theirs, this.#job.document.to));
    fill(
      this.#conflict,
      conflict && conflictNodes(this.field.value, theirs, this.#job.document.to, (mine) => this.resolve(mine)),
    );
    this.#renderTags();
  }

  /** Marks what is being searched for, on both sides. */
  showHits() {
    const { value } = this.field;
    this.#renderSource();
    this.field.replace(value, segmentNodes(value, this.#host.marks("target")));
  }

  #renderFindings() {
    const { target, warnings } = this.row;
    const inPanel = this.offer.shownWarnings(target).map(({ message }) => message);
    const stored = warnings.filter(({ message }) => !inPanel.includes(message));
    const messages = messagesOf([...stored, ...this.#host.known.findings.at(this.position)]);
    // A screen reader would read the same findings out again at each keystroke.
    if (this.#findings.textContent === messages.join("")) return;
    fill(
      this.#findings,
      messages.map((message) => notice("warning", message)),
    );
  }

  /** The warnings of a target that is a suggestion as it was made, by a pre-translation or just now. */
  #warningsOf(target) {
    const stored = [this.row, this.#loaded].find((row) => row.warnings.length && same(row.target, target));
    return stored?.warnings ?? this.offer.warnings(target);
  }

  #renderSource() {
    fill(this.#source, sourceNodes(this.row.source, this.#references, this.#host.marks("source")));
  }

  #load() {
    const { source, target, locked, status } = (this.#loaded = this.row);
    this.#seen = undefined;
    this.touched = false;
    this.offer.mayWrite = this.editable && status === "empty";
    this.#actions.hidden = !this.editable;
    this.field.reset(target, { source, readOnly: !this.editable });
    this.report(locked && "This segment is locked in the file, and cannot be changed.", "info");
    this.render();
    this.#checkSoon();
  }

  #typed() {
    this.offer.typed();
    this.#save();
  }

  /** A draft that is not sent yet knows where its text came from, also once the segment has been opened anew. */
  #detailsOf(target) {
    const draft = this.#job.drafts.get(this.position);
    const details = this.offer.details(target);
    if (details.origin !== "typed" || !same(draft?.target, target)) return details;
    const { warnings, ...told } = draft.details ?? {};
    return { ...details, ...told };
  }

  #save({ confirm = false } = {}) {
    const target = this.field.value;
    const details = this.#detailsOf(target);
    const warnings = confirm ? [] : this.#warningsOf(target);
    if (warnings.length) details.warnings = warnings;
    if (this.#scored) delete details.score;
    if (same(target, this.#job.rows[this.position].target)) delete details.origin;
    this.touched = true;
    this.offer.mayWrite = false;
    this.report(null);
    this.#job.edit(this.position, target, { details, confirm, seen: this.#seen });
    this.#seen = undefined;
    this.#checkSoon();
  }

  #checkSoon() {
    const { position, target, locked } = this.row;
    if (!locked && (this.touched || !isBlank(target))) this.#host.known.findings.checkSoon(position);
  }

  #missingTags() {
    return tagsMissing(this.row.source, this.field.value, this.#references.placeholders);
  }

  #renderTags() {
    const missing = isBlank(this.field.value) || !this.editable ? [] : this.#missingTags();
    fill(
      this.#tags,
      missingTagNodes(missing, (tag) => this.field.insert([tag])),
    );
  }
}

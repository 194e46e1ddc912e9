// The suggestion for the open segment, and the rule for when it may be written into the target.

import { targetNodes } from "../repair/marks.js";
import { RepairPanel } from "../repair/panel.js";
import { Review, carryOver } from "../repair/review.js";
import { fromTokens, isBlank, joined, rest, same, trimmed } from "../segment.js";
import { Continuation } from "./continuation.js";

const ORIGINS = { exact: "exact", repaired: "repaired", copied: "copied", scratch: "machine" };
/** Every segment of the document would have these, so they say nothing of one suggestion. */
const ABOUT_THE_PAIR = ["no_model", "model_unavailable", "decoder"];

/** The stream's first tokens are the match with this segment's tags in place of its own. */
const rawOf = (start) => trimmed(fromTokens(start.tokens));

const warningsOf = (done, target) =>
  same(target, done?.target) ? done.warnings.filter(({ code }) => !ABOUT_THE_PAIR.includes(code)) : [];

export class Offer {
  /** Whether a suggestion may be written into the target. Typing always takes this away. */
  mayWrite = false;
  #field;
  #desk;
  #start = null;
  #done = null;
  #review = null;
  /** The request for another match than the best, if that is the one being shown. */
  #steered = null;
  /** {start, done} of a suggestion that stayed in the target when the segment was looked up again. */
  #standing = null;

  /** `desk` has steered(fields), retry(), finished(), written(byTranslator), typing() and report(message). */
  constructor(field, document, desk) {
    this.#field = field;
    this.#desk = desk;
    this.continuation = new Continuation(field, (prefix) => this.#continue(prefix));
    this.panel = new RepairPanel(
      {
        started: (event) => (this.#start = event),
        finished: (event) => this.#finished(event),
        judge: (index, verdict) => this.#judge(() => this.#review.judge(index, verdict)),
        retry: desk.retry,
      },
      document,
    );
  }

  open(source) {
    this.clear(source);
    this.#standing = null;
  }

  clear(source) {
    if (same(this.#field.value, this.#done?.target)) this.#standing = { start: this.#start, done: this.#done };
    this.#steered?.cancel();
    this.#start = this.#done = this.#review = this.#steered = null;
    this.panel.clear(source);
    this.continuation.reset();
  }

  /** The best match's repair, unless the translator has meanwhile asked for another's. */
  play(recording) {
    if (!this.#steered) this.panel.play(recording);
  }

  repairMatch(source, { id }) {
    this.clear(source);
    this.mayWrite = true;
    this.panel.play((this.#steered = this.#desk.steered({ match: id })));
  }

  /** What the server is told about a target: where it came from, and what was offered for it. */
  details(target) {
    const { start, done } = this.#behind(target);
    if (!start) return { origin: "typed" };
    const { match } = start;
    const copied = match && same(target, rawOf(start)) && (match.score >= 100 ? "exact" : "copied");
    const origin = (same(target, done?.target) && ORIGINS[done.kind]) || copied || "typed";
    const offer = done?.kind === "repaired" ? { repair: done.target, match: rawOf(start), score: match.score } : undefined;
    return { origin, score: match?.score ?? 0, offer };
  }

  /** The suggestion's warnings, if this target is the suggestion. */
  warnings(target) {
    return warningsOf(this.#behind(target).done, target);
  }

  /** Those of them that the panel shows. */
  shownWarnings(target) {
    return warningsOf(this.#done, target);
  }

  /** The translator has changed the text. */
  typed() {
    this.mayWrite = false;
    if (this.#review?.recall(this.#field.value)) this.#showReview();
    this.continuation.follow();
  }

  toggleEdit(index) {
    const edit = this.#review?.edits[index];
    if (edit) this.#judge(() => this.#review.judge(index, edit.verdict === "rejected" ? "accepted" : "rejected"));
  }

  acceptAll() {
    if (!this.#review || isBlank(this.#done.target)) return;
    this.#review.judgeAll("accepted");
    this.#showReview();
    this.#put(this.#review.target, targetNodes(this.#review));
  }

  rawMatch() {
    if (!this.#start?.match) return this.#desk.report("There is no match to restore.");
    this.#review?.judgeAll("rejected");
    if (this.#review) this.#showReview();
    return this.#put(rawOf(this.#start));
  }

  continueTyped() {
    const prefix = this.#field.beforeCaret;
    if (isBlank(prefix)) return this.#desk.report("Type how the translation begins, and leave the caret after it.");
    return this.continuation.request(prefix, (target) => {
      // A suggestion that cannot continue the typed text is no reason to lose any of it.
      if (target === null || isBlank(rest(target, prefix)))
        this.#desk.report("Retouche has nothing to suggest after the caret.");
      else this.#put(joined(prefix, rest(target, prefix)));
    });
  }

  /** The suggestion that a target is to be judged by. */
  #behind(target) {
    const stands = same(target, this.#standing?.done.target) && !same(target, this.#done?.target);
    return stands ? this.#standing : { start: this.#start, done: this.#done };
  }

  #continue(prefix) {
    if (this.#done?.stop === "no_model") return null;
    return this.#desk.steered({ prefix, match: this.#start?.match?.id, pinned: this.#review?.pins ?? [] });
  }

  #finished(done) {
    this.#done = done;
    this.#review = new Review(this.#start, done);
    const writes = this.mayWrite && !this.#field.composing;
    if (!writes) this.#review.infer(this.#field.value);
    this.#showReview();
    if (writes) {
      this.#field.replace(done.target, targetNodes(this.#review));
      this.#desk.written(this.#steered !== null);
    } else if (this.#desk.typing()) {
      this.continuation.follow();
    }
    this.#desk.finished();
  }

  #showReview() {
    this.panel.show(this.#review);
    this.continuation.reset(this.#review.target);
  }

  /** A verdict changes only its own words, also in a target that has been edited elsewhere. */
  #judge(decide) {
    const [before, verdicts] = [this.#review.target, this.#review.edits.map((edit) => edit.verdict)];
    decide();
    const after = this.#review.target;
    const typed = isBlank(this.#field.value) ? before : this.#field.value;
    const target = same(before, after) ? typed : carryOver(typed, before, after);
    if (target === null) {
      verdicts.forEach((verdict, index) => this.#review.judge(index, verdict));
      return this.#desk.report("You have rewritten the words of that edit, so your text is left as it is.");
    }
    this.#showReview();
    return this.#put(target, same(target, after) ? targetNodes(this.#review) : undefined);
  }

  #put(target, nodes) {
    if (!this.#field.element.isContentEditable) return;
    this.#field.focus();
    this.#field.replace(target, nodes);
    this.continuation.dismiss();
    this.#desk.written(true);
  }
}

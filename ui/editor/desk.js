// The open segment: its source, match, repair and target, and the rule for who may write the target.

import * as api from "./api.js";
import { button, chip, el, fill, heading, segmentNodes } from "./dom.js";
import { MatchPanel } from "./match-panel.js";
import { Player } from "./player.js";
import { RepairPanel } from "./repair-panel.js";
import { beginsWith, codesMissing, fromTokens, isBlank, same, trimmed } from "./segment.js";
import { TargetField } from "./target.js";

const OFFLINE = { message: "No suggestion while Retouche is offline. You can go on typing." };

export class Desk {
  #source = el("p.text.source", { dir: "auto" });
  #position = el("span.quiet.aside");
  #match = new MatchPanel();
  #repair = new RepairPanel({
    reject: ({ start, end, inserted }) =>
      this.#steer({ pinned: [...this.#steering.pinned, { start, end, rejected: inserted }] }),
    restore: () => this.#steer({ pinned: [] }),
    retry: () => this.ask(),
  });
  #target = new TargetField(() => this.#typed());
  #tags = el("p.tags");
  #fault = el("p.notice.error", { hidden: true, role: "alert" });
  #takeRaw = button("Raw match", () => this.takeRawMatch(), "Ctrl+1");
  #takeRepair = button("Use the suggestion", () => this.#takeSuggestion());
  #continue = button("Continue from what I typed", () => this.continueTyped(), "Alt+Enter");

  #job;
  #stream;
  #host;
  #segment = null;
  #player = null;
  #steering = { pinned: [] };
  /** What the last request brought: {decoder, matchId, raw, done}. */
  #answer = {};
  /** Whether a suggestion may be written into the target. Typing always takes this away. */
  #mayWrite = false;
  #warnedAbout = null;
  #confirming = false;

  /** `host` has decoder(), saved(segment), confirmed(moveOn) and needMemory(). */
  constructor(job, stream, host) {
    this.#job = job;
    this.#stream = stream;
    this.#host = host;
    const confirm = button("Confirm", () => this.confirm(), "Ctrl+Enter");
    confirm.classList.add("primary");
    this.element = el(
      "div.desk.card",
      {},
      el("section", { ariaLabel: "Source" }, heading("Source", this.#position), this.#source),
      this.#match.element,
      this.#repair.element,
      el(
        "section.writing",
        {},
        heading("Target"),
        this.#target.element,
        this.#tags,
        this.#fault,
        el("footer", {}, this.#takeRaw, this.#continue, this.#takeRepair, confirm),
      ),
    );
  }

  /** The decoder of the last request; undefined if none was sent. */
  get decoder() {
    return this.#answer.decoder;
  }

  open(segment) {
    const { target, state } = this.#job.draft(segment);
    const { from, to, position } = this.#job.settings;
    this.#segment = segment;
    this.#steering = { pinned: [] };
    this.#answer = {};
    this.#mayWrite = state === "new" || state === "suggested";
    this.#position.textContent = `${position + 1} of ${this.#job.segments.length}`;
    fill(this.#source, segmentNodes(segment.source)).lang = from;
    this.#target.element.lang = to;
    this.#target.reset(target);
    this.#target.focus();
    this.#match.note(this.#stream.connected ? "Looking…" : "The memory cannot be reached.");
    this.#report(null);
    this.ask();
  }

  close() {
    this.#interrupt();
    this.#segment = null;
    this.#answer = {};
  }

  ask() {
    if (!this.#segment) return;
    const { memory, from, to } = this.#job.settings;
    this.#interrupt();
    this.#repair.clear(to);
    this.#answer.done = null;
    this.#renderControls();
    if (!this.#stream.connected) return this.#repair.error(OFFLINE);
    const decoder = (this.#answer.decoder = this.#host.decoder());
    const player = (this.#player = new Player({
      start: (event) => this.#started(event),
      runs: (runs) => this.#repair.runs(runs),
      done: (event) => this.#finished(event),
      error: (event) => this.#failed(event),
    }));
    // Pins count the tokens of one match, so they must not meet a better one that was confirmed since.
    const match = this.#steering.pinned.length ? this.#answer.matchId : null;
    const fields = { source: this.#segment.source, from, to, memories: memory ? [memory] : [], decoder, match };
    this.#stream.suggest({ ...fields, ...this.#steering }, (event) => player.push(event));
  }

  wentOffline() {
    if (!this.#segment) return;
    this.#player?.skip();
    if (!this.#answer.done) this.#failed(OFFLINE);
  }

  cameOnline() {
    if (!this.#answer.done) this.ask();
  }

  skipAnimation() {
    this.#player?.skip();
  }

  takeRawMatch() {
    if (this.#answer.raw) this.#take(this.#answer.raw);
  }

  copySource() {
    this.#take(this.#segment.source);
  }

  continueTyped() {
    const prefix = this.#target.beforeCaret;
    if (isBlank(prefix)) return this.#report("Type how the translation begins, and leave the caret after it.");
    this.#mayWrite = true;
    this.#steer({ prefix });
  }

  async confirm() {
    const segment = this.#segment;
    const { memory, from, to } = this.#job.settings;
    const target = this.#target.value;
    if (this.#confirming) return;
    // What the translator has not yet seen in the target is shown first, and never confirmed blind.
    this.skipAnimation();
    if (!same(target, this.#target.value)) return;
    if (isBlank(target)) return this.#report("The target is empty. Type a translation, or take the match.");
    if (!memory) return this.#host.needMemory();
    const wrongTags = codesMissing(segment.source, target).length + codesMissing(target, segment.source).length;
    if (wrongTags && !same(this.#warnedAbout, [segment.id, target])) {
      this.#warnedAbout = [segment.id, target];
      return this.#report("The target’s tags differ from the source’s. Mend them, or confirm again to save it so.");
    }
    this.#mayWrite = false;
    this.#confirming = true;
    try {
      await api.confirm({ memory, from, to, source: segment.source, target });
    } catch (error) {
      return this.#report(`Not saved to the memory. ${error.message} Your text is kept as a draft.`);
    } finally {
      this.#confirming = false;
    }
    // The translator may have typed on, or moved on, while it was being saved.
    const unchanged = same(this.#job.draft(segment, { from, to }).target, target);
    if (unchanged) this.#job.saveDraft(segment, { target, state: "confirmed" }, { from, to });
    this.#host.saved(segment);
    this.#host.confirmed(unchanged && segment === this.#segment);
  }

  #interrupt() {
    this.#stream.cancel();
    this.#player?.stop();
    this.#player = null;
  }

  #steer(steering) {
    Object.assign(this.#steering, steering);
    this.#report(null);
    this.#target.element.focus();
    this.ask();
  }

  #started(event) {
    const { memory } = this.#job.settings;
    // The stream's tokens are the match with this segment's tags in place of its own.
    Object.assign(this.#answer, { matchId: event.match?.id, raw: event.match && trimmed(fromTokens(event.tokens)) });
    if (event.match) this.#match.show(event.match, this.#job.pair);
    else this.#match.note(memory ? `No match in “${memory}”.` : "No match: no memory is chosen.");
    this.#repair.start(event);
    this.#renderControls();
  }

  #finished(done) {
    this.#answer.done = done;
    this.#repair.done(done, this.#steering.pinned.length);
    if (this.#mayWrite) this.#writeSuggestion();
    this.#renderControls();
  }

  #failed(error) {
    this.#interrupt();
    if (this.#answer.raw === undefined) this.#match.note("No look-up was made.");
    this.#repair.error(error);
  }

  #writeSuggestion() {
    const { target, spans, kind } = this.#answer.done;
    const { prefix, pinned } = this.#steering;
    // A suggestion that cannot continue the typed text is no reason to lose any of it.
    if (prefix && (kind === "none" || !beginsWith(target, prefix))) {
      return this.#report("Retouche could not continue from your text, and has left it as it is.");
    }
    this.#target.replace(target, spans);
    // A steered suggestion holds the translator's decisions, which opening the segment again must not undo.
    this.#save(prefix || pinned.length ? "edited" : "suggested");
  }

  #takeSuggestion() {
    this.#take(this.#answer.done.target);
    this.#mayWrite = true;
  }

  #take(segment) {
    this.#target.focus();
    this.#target.replace(segment);
    this.#typed();
  }

  #typed() {
    this.#mayWrite = false;
    this.#report(null);
    this.#save("edited");
  }

  #save(state) {
    const target = this.#target.value;
    this.#job.saveDraft(this.#segment, { target, state: isBlank(target) ? "new" : state });
    this.#host.saved(this.#segment);
    this.#renderControls();
  }

  #renderControls() {
    const { raw, done } = this.#answer;
    const target = this.#target.value;
    this.#takeRaw.disabled = !raw;
    this.#continue.disabled = isBlank(target);
    this.#takeRepair.hidden = !done || isBlank(done.target) || same(done.target, target);
    const missing = isBlank(target) ? [] : codesMissing(this.#segment.source, target);
    fill(
      this.#tags,
      missing.length > 0 && "Missing tags, click to insert:",
      missing.map((code) => button(chip(code), () => this.#target.insertCode(code))),
    );
  }

  #report(fault) {
    Object.assign(this.#fault, { hidden: !fault, textContent: fault });
  }
}

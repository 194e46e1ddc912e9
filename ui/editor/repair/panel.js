// The centrepiece: how the match's source differs, and beside it the repair that the difference causes.

import { button, el, fill, iconButton, notice, select } from "../dom.js";
import { keysOf } from "../keys.js";
import { confidenceLabel, penaltyLabel, provenance, scoreBadge, writing } from "../labels.js";
import { SPEEDS, prefer, speed } from "../preferences.js";
import { flat } from "../segment.js";
import { isPassing } from "../server/api.js";
import { diffNodes } from "../text.js";
import { reason, showEvidence } from "./evidence.js";
import { editNodes, frameNodes, reviewNodes } from "./marks.js";
import { Player } from "./player.js";

const KINDS = {
  exact: ["good", "Exact match, not edited"],
  repaired: ["close", "Repaired match"],
  copied: ["plain", "Raw match, not repaired"],
  scratch: ["fair", "Machine translation"],
  none: ["plain", "No suggestion"],
};
const STEPS = { start: "the start", delete: "delete", open: "open slots", fill: "fill", done: "the result" };
// A longer segment is set smaller, so that the desk still fits the screen.
const LONG_CHARS = 130;
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export class RepairPanel {
  #matchHeader = el("header");
  #difference = el("p.text.diff");
  #title = el("div.title");
  #stepLabel = el("span.quiet.step");
  #speed = select(
    "Animation",
    Object.keys(SPEEDS).map((name) => [name, capitalised(name)]),
    (name) => prefer({ speed: name }),
  );
  #back = iconButton("back", "Step back", () => this.step(-1), "stepBack");
  #forward = iconButton("forward", "Step forward", () => this.step(1), "stepForward");
  #again = iconButton("replay", "Play again", () => this.replay(), "replay");
  #live = el("p.text.live");
  #details = el("div.details", { ariaLive: "polite" });
  #suggestion = el(
    "section.repair",
    { ariaLabel: "Suggestion" },
    el(
      "header",
      {},
      this.#title,
      el("div.transport", {}, this.#stepLabel, this.#back, this.#forward, this.#again, this.#speed),
    ),
    this.#live,
    this.#details,
  );
  element = el(
    "div.stage",
    {},
    el("section.difference", { ariaLabel: "Source difference" }, this.#matchHeader, this.#difference),
    this.#suggestion,
  );

  #actions;
  #document;
  #source = "";
  #recording = null;
  #player = null;
  #frames = [];
  /** The frame on show while the translator steps through them; null for the latest. */
  #stepped = null;
  #done = null;
  #review = null;

  /** `actions` has started(event), finished(event), judge(index, verdict) and retry(). */
  constructor(actions, document) {
    this.#actions = actions;
    this.#document = document;
    Object.assign(this.#difference, writing(document.from));
    Object.assign(this.#live, writing(document.to));
  }

  /** Forget the last repair, and take no more of its events. */
  clear(source) {
    this.#stop();
    this.#source = source;
    this.element.classList.toggle("long", flat(source).length > LONG_CHARS);
    this.#recording = this.#done = this.#review = this.#stepped = null;
    this.#frames = [];
    this.#speed.value = speed();
    fill(this.#matchHeader, el("h2", {}, "Memory"), el("span.quiet.busy", {}, "Looking"));
    this.#setTitle("waiting");
    [this.#difference, this.#live, this.#details].forEach((node) => fill(node));
    this.#renderTransport();
  }

  play(recording) {
    this.#recording = recording;
    this.#run(SPEEDS[speed()], {
      start: (event) => this.#started(event),
      done: (event) => this.#actions.finished((this.#done = event)),
    });
  }

  /** Show it again, without offering it again. */
  replay() {
    if (this.#review) this.#run(SPEEDS[speed()] || SPEEDS.normal, { start() {}, done: () => this.show(this.#review) });
  }

  /** Returns whether anything was playing. */
  skip() {
    return this.#player?.skip() ?? false;
  }

  step(by) {
    this.skip();
    if (!this.#review) return;
    const last = this.#frames.length - 1;
    const from = this.#stepped ?? last;
    const to = Math.max(0, from + by);
    if (to >= last) return this.show(this.#review);
    this.#stepped = to;
    fill(this.#live, frameNodes(this.#frames[to].runs, by > 0 ? this.#frames[from].runs : undefined));
    this.#renderTransport();
  }

  nextSpeed() {
    const names = Object.keys(SPEEDS);
    prefer({ speed: names[(names.indexOf(speed()) + 1) % names.length] });
    this.#speed.value = speed();
  }

  /** The finished repair, with the translator's verdicts so far. */
  show(review) {
    const { kind, confidence, warnings, spans } = this.#done;
    const [tone, label] = KINDS[kind];
    const estimated = confidence !== null && (kind === "repaired" || kind === "scratch");
    const marked = review.pieces.flatMap((piece) => piece.runs).filter((run) => run.doubtful);
    this.#review = review;
    this.#stepped = null;
    this.#setTitle(
      kind,
      el(`span.badge.kind.${tone}`, {}, label),
      estimated &&
        el(
          "span.quiet",
          { title: "The chance that it needs no edit. It is not a match score." },
          `confidence ${confidenceLabel(confidence)}`,
        ),
    );
    const advice = this.#document.writable && el("span.quiet", {}, "Type the translation above.");
    fill(this.#live, spans.length ? reviewNodes(review) : advice);
    fill(
      this.#details,
      review.edits.length > 0 &&
        el(
          "ol.edits",
          { ariaLabel: "Edits" },
          review.edits.map((edit, index) => this.#editItem(edit, index)),
        ),
      review.edits.length > 0 && button("Evidence", () => this.showEvidence(), { command: "evidence", look: "subtle" }),
      marked.some((run) => !run.stale) &&
        el("p.quiet.legend", {}, "The ", el("span.doubtful", {}, "wavy"), " words are in doubt: check them."),
      marked.some((run) => run.stale) &&
        el("p.quiet.legend", {}, "The ", el("span.stale", {}, "boxed"), " words translate the old source: change them."),
      // Every segment with no match would have it.
      warnings.filter(({ code }) => code !== "no_model").map(({ message }) => notice("warning", message)),
    );
    this.#renderTransport();
  }

  /** Returns whether there was any. */
  showEvidence() {
    this.skip();
    if (!this.#review?.edits.length) return false;
    showEvidence(this.#review.edits, this.#done.changes, this.#document);
    return true;
  }

  fail({ code, message }) {
    if (!this.#frames.length)
      fill(this.#matchHeader, el("h2", {}, "Memory"), el("span.quiet", {}, "No look-up was made."));
    this.#setTitle("error");
    fill(this.#live);
    fill(
      this.#details,
      isPassing(code)
        ? notice("info", `No suggestion for now. ${message}${this.#document.writable ? " You can go on typing." : ""}`)
        : notice("error", message, button("Try again", this.#actions.retry)),
    );
    this.#stepLabel.textContent = "";
  }

  #run(beatMs, { start, done }) {
    this.#stop();
    this.#frames = [];
    this.#stepped = null;
    const view = { start, done, frame: (frame) => this.#frame(frame, beatMs > 0), error: (event) => this.fail(event) };
    const player = (this.#player = new Player(view, beatMs));
    this.#recording.follow((...events) => player.push(...events));
  }

  #stop() {
    this.#recording?.follow(null);
    this.#player?.stop();
    this.#player = null;
  }

  #started(event) {
    const { match } = event;
    fill(
      this.#matchHeader,
      el("h2", {}, "Memory"),
      match ? scoreBadge(match.score) : el("span.badge.plain", {}, "No match"),
      match && penaltyLabel(match),
      match && el("span.quiet.origin", {}, provenance(match)),
    );
    fill(
      this.#difference,
      match ? diffNodes(match, this.#source) : el("span.quiet", {}, "Nothing in the memories is like this segment."),
    );
    this.#setTitle(
      "working",
      el(`span.badge.busy.${match ? "plain" : "fair"}`, {}, match ? "Repairing" : "Machine translation"),
    );
    this.#actions.started(event);
  }

  #frame(frame, moving) {
    fill(this.#live, frameNodes(frame.runs, moving ? this.#frames.at(-1)?.runs : undefined));
    this.#frames.push(frame);
    this.#renderTransport(frame);
  }

  #setTitle(state, ...beside) {
    this.#suggestion.dataset.state = state;
    fill(this.#title, el("h2", {}, "Suggestion"), beside);
  }

  #renderTransport(frame = this.#frames[this.#stepped]) {
    const steps = this.#review ? this.#frames.length : 0;
    const round = frame?.round === undefined ? "" : `round ${frame.round}: `;
    this.#stepLabel.textContent = frame ? round + STEPS[frame.type] : "";
    this.#suggestion.classList.toggle("stepping", Boolean(frame));
    this.#back.disabled = steps < 2 || this.#stepped === 0;
    this.#forward.disabled = this.#stepped === null;
    this.#again.disabled = steps < 2;
  }

  #editItem(edit, index) {
    const { writable } = this.#document;
    const verdictButton = (name, verb, verdict) => {
      const node = iconButton(name, `${verb} edit ${index + 1}`, () => this.#actions.judge(index, verdict));
      node.ariaPressed = String(edit.verdict === verdict);
      return node;
    };
    return el(
      `li.${edit.verdict ?? ""}`,
      {},
      writable &&
        index < 9 &&
        el("kbd", { title: "Rejects this edit, or accepts it again" }, keysOf("toggleEdit", index)),
      el("bdi", {}, editNodes(edit)),
      el("bdi.quiet.reason", {}, reason(edit, this.#done.changes)),
      edit.verdict
        ? el("span.quiet", {}, edit.verdict)
        : edit.confidence !== null && el("span.quiet", { title: "Confidence" }, confidenceLabel(edit.confidence)),
      writable && [verdictButton("check", "Accept", "accepted"), verdictButton("close", "Reject", "rejected")],
    );
  }
}

// What each key of keys.js does in an open document. A command that returns false leaves the key to the browser.

import { showActions } from "../dialogs/actions.js";
import { askToChange } from "../dialogs/document.js";
import { askForRow } from "../dialogs/small.js";
import { WRITING } from "../keys.js";
import { speed } from "../preferences.js";
import { exportJob } from "./outcomes.js";
import { recuttingCommands } from "./recutting.js";
import { reviewingCommands } from "./reviewing.js";

export function commandsOf(bench, { desk, side, finder }, app) {
  const { catalogue, toast } = app;
  const { job } = bench;
  const { offer, field } = desk;
  const typing = () => document.activeElement === field.element;
  const withMatch = (use) => (index) => {
    const match = desk.references.matches[index];
    if (!match) desk.report(`There is no match ${index + 1}.`, "info");
    else if (!desk.row.locked) use(match);
  };
  const commands = {
    confirm: () => void bench.confirm(),
    nextUntranslated: () => bench.nextUntranslated(),
    takeMatch(index) {
      const fragment = desk.references.fragments[index];
      return fragment ? desk.insertWords(fragment.target) : withMatch((match) => desk.take(match.retagged))(index);
    },
    copySource: () => desk.take(desk.row.source),
    nextTag: () => desk.insertNextTag(),
    nextTerm: () => desk.insertNextTerm(),

    takeRest: () => typing() && desk.takeRest(),
    takeWord: () => typing() && offer.continuation.take({ oneWord: true }),
    continueTyped: () => void offer.continueTyped(),
    toggleEdit: (index) => offer.toggleEdit(index),
    acceptAll: () => offer.acceptAll(),
    evidence: () => offer.panel.showEvidence() || void desk.report("The suggestion has no edits.", "info"),
    rawMatch: () => void offer.rawMatch(),
    repairMatch: withMatch((match) => (field.focus(), offer.repairMatch(desk.row.source, match))),
    stepBack: () => offer.panel.step(-1),
    stepForward: () => offer.panel.step(1),
    replay: () => offer.panel.replay(),
    speed: () => (offer.panel.nextSpeed(), toast.show(`Animation: ${speed()}.`)),

    next: () => bench.step(1),
    previous: () => bench.step(-1),
    goTo: () => askForRow(job.rows.length, (position) => bench.open(position)),
    find: () => finder.find(),
    replace: () => finder.replace(),
    filter: () => finder.focusFilter(),
    nextFinding: () => side.nextFinding(desk.position),
    escape: () => bench.escape(),

    concordance: () => side.showConcordance(),
    addTerm: () => side.addTerm(),
    matches: () => side.showMatches(),
    checks: () => side.showChecks(),

    ...recuttingCommands(job, desk, app),
    ...reviewingCommands(bench, desk, app),
    more: () => showActions(app.run, job.document.writable),

    keepMine: () => desk.resolve(true),
    takeTheirs: () => desk.resolve(false),
    resources: () =>
      toast.attempt(async () => {
        // The form must not list a memory that has just been found deleted, or saving would make it again.
        if (job.refusals.length) await catalogue.refresh();
        askToChange(job.document, catalogue, () => toast.attempt(() => job.retry().then(() => bench.reload())));
      }),
    export() {
      desk.keepSuggestion();
      return toast.attempt(() => exportJob(job, toast, (position) => bench.open(position)));
    },
  };
  const ifWritable = (command) => (index) => job.document.writable && command(index);
  return Object.fromEntries(
    Object.entries(commands).map(([name, command]) => [name, WRITING.has(name) ? ifWritable(command) : command]),
  );
}

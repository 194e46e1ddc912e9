// The parts of the desk that only show something: its source, the tags that are missing, and its buttons.

import { button, el, iconButton } from "../dom.js";
import { keysOf } from "../keys.js";
import { anyOf } from "../patterns.js";
import { isText } from "../segment.js";
import { chip, segmentNodes } from "../text.js";

const placeholder = (text) => el("span.placeholder", {}, text);

/** The source, with its placeholders and terms marked. `hits` are the marks of a search. */
export function sourceNodes(source, { terms, placeholders }, hits) {
  const termNode = (words) => {
    const targets = terms.filter((term) => term.words === words);
    const title = targets.map(({ target, forbidden }) => (forbidden ? `not ${target}` : target)).join(", ");
    return el("span.term", { title }, words);
  };
  const phrases = terms.map((term) => term.words).filter(Boolean);
  return segmentNodes(source, [
    ...hits,
    [anyOf(placeholders), placeholder],
    [anyOf(phrases, { wholeWords: true }), termNode],
  ]);
}

export function missingTagNodes(tags, insert) {
  const tagButton = (tag) => button(isText(tag) ? placeholder(tag) : chip(tag), () => insert(tag));
  return tags.length > 0 && ["Missing:", tags.map(tagButton), el("kbd", {}, keysOf("nextTag"))];
}

export function actionBar(run) {
  const tool = (name, label, command) => iconButton(name, label, () => run(command), command);
  const action = (label, command, look) => button(label, () => run(command), { command, look });
  return el(
    "footer",
    {},
    tool("copy", "Copy the source", "copySource"),
    tool("tag", "Insert the next tag", "nextTag"),
    action("Raw match", "rawMatch", "subtle"),
    action("Use suggestion", "acceptAll", "subtle"),
    action("Confirm", "confirm", "primary"),
  );
}

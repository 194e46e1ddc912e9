// Choosing where a segment is split. The places between its words are radio buttons, so the arrow keys move the cut.

import { el } from "../dom.js";
import { writing } from "../labels.js";
import { CODE, flat, isBlank, partsOf, slice } from "../segment.js";
import { segmentNodes } from "../text.js";
import { ask } from "./dialog.js";

const WORD = /[\p{L}\p{N}]/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const PAUSES = [/[.!?…。！？]["”’»)」』\ufffc]*\s*$/, /[:;：；–—]\s*$/, /[,，、]\s*$/];

/** The offsets at which a segment can be split: before a word, with the quotation marks and tags that open it. */
export function placesIn(segment) {
  const text = flat(segment);
  const opens = (at) =>
    text[at] === CODE ? partsOf(slice(segment, at, at + 1))[0].kind === "open" : /[\p{Ps}\p{Pi}¿¡]/u.test(text[at]);
  const words = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)];
  const places = words
    .filter(({ segment: word }) => WORD.test(word))
    .flatMap(({ index, segment: word }, at, all) => {
      if (at === 0) return [];
      const before = all[at - 1];
      const end = before.index + before.segment.length;
      const gap = text.slice(end, index);
      const space = gap.search(/[^\S\u00a0\u202f]\S*$/);
      if (space >= 0) return [end + space + 1];
      // Not inside "built-in" or "user@host", but after a full stop that lacks its space.
      if (!(UNSPACED.test(word + before.segment) || /[.!?:;—\ufffc]/.test(gap))) return [];
      let place = index;
      while (place > end && opens(place - 1)) place -= 1;
      return [place];
    });
  return [...new Set(places)];
}

/** The likeliest of them: at the strongest pause, and of those the nearest to the middle. */
export function likeliest(segment, places) {
  const text = flat(segment);
  const paused = PAUSES.map((pause) => places.filter((at) => pause.test(text.slice(Math.max(at - 8, 0), at))));
  const distance = (at) => Math.abs(2 * at - text.length);
  return [...paused, places].find(({ length }) => length).toSorted((a, b) => distance(a) - distance(b))[0];
}

function chooser(name, label, segment, language, places, chosen) {
  const text = flat(segment);
  const cut = (at) => {
    const following = text.slice(at, at + 30).replaceAll(CODE, "");
    const ariaLabel = following ? `Before ${following}` : "At the end";
    // The server counts characters, and JavaScript their halves.
    return el("input", { type: "radio", name, value: [...text.slice(0, at)].length, checked: at === chosen, ariaLabel });
  };
  const pieces = [0, ...places].map((at, index) =>
    el("label", {}, index > 0 && cut(at), segmentNodes(slice(segment, at, places[index]))),
  );
  return el("fieldset.cuts", {}, el("legend", {}, label), el("p.text", writing(language), pieces));
}

/** `split` is given {at, target_at?}, and returns what to do once the dialog has closed. */
export function askWhereToSplit({ from, to }, { position, source, target }, split) {
  const places = placesIn(source);
  if (!places.length) throw new Error(`Segment ${position + 1} has only one word, and cannot be split.`);
  const end = flat(target).length;
  const dialog = ask({
    title: `Split segment ${position + 1}`,
    look: "wide",
    fields: [
      chooser("at", "Source", source, from, places, likeliest(source, places)),
      !isBlank(target) && chooser("target", "Target", target, to, [...placesIn(target), end], end),
      el("p.hint", {}, "The arrow keys move the cut.", !isBlank(target) && " Tab goes on to the target’s cut."),
    ],
    action: "Split",
    submit: (chosen) => split({ at: Number(chosen.at), target_at: chosen.target && Number(chosen.target) }),
  });
  dialog.querySelector("input:checked").focus();
}

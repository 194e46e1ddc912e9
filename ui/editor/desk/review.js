// What a review has left on the open segment: its decision, what has changed since the translator, and comments.

import { el } from "../dom.js";
import { day, writing } from "../labels.js";
import { diffNodes } from "../text.js";

const DECISIONS = { approved: ["good", "Approved"], rejected: ["fair", "Rejected"] };

export function reviewNodes({ review, target }, language) {
  if (!review) return [];
  const { decision, reviewer, translated, translator, diff, comments } = review;
  const [tone, label] = DECISIONS[decision] ?? [];
  const comment = ({ text, author, date }) =>
    el("li", {}, el("bdi", {}, text), " ", el("span.quiet", {}, [author, day(date)].filter(Boolean).join(" · ")));
  return [
    decision && el("p.group", {}, el(`span.badge.${tone}`, {}, label), reviewer && el("span.quiet", {}, `by ${reviewer}`)),
    translated && [
      el("h2", {}, `Changed since ${translator ?? "its translator"} left it`),
      el("p.text", writing(language), diffNodes({ diff, source: translated }, target)),
    ],
    comments.length > 0 && el("ol", { ariaLabel: "Comments" }, comments.map(comment)),
  ];
}

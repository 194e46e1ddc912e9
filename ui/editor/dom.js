// Building elements. Strings become text nodes and never markup, whoever wrote them.

import { icon } from "./icons.js";
import { keysOf } from "./keys.js";

/** `el("p.note", {title: "…", onclick}, "text", child)`. Children that are false, null or "" are left out. */
export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const [property, value] of Object.entries(properties)) {
    // Set as a property, a handler that happened to return false would cancel its event.
    if (property.startsWith("on")) node.addEventListener(property.slice(2), value);
    else node[property] = value;
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** `command` names the key that does the same, which the button then shows. */
export const button = (label, onclick, { command, look = "" } = {}) =>
  el(
    `button.${look}`,
    { type: "button", onclick },
    label,
    command && el("kbd", { ariaHidden: "true" }, keysOf(command)),
  );

export function iconButton(name, label, onclick, command) {
  const title = command ? `${label} (${keysOf(command)})` : label;
  return el("button.icon", { type: "button", ariaLabel: label, title, onclick }, icon(name));
}

export const select = (ariaLabel, options, onchange) =>
  el(
    "select",
    { ariaLabel, title: ariaLabel, onchange: ({ target }) => onchange?.(target.value) },
    options.map(([value, label]) => el("option", { value }, label)),
  );

export const textInput = (properties) =>
  el("input", { spellcheck: false, autocomplete: "off", dir: "auto", ...properties });

export const labelled = (label, control) => el("label.labelled", {}, el("span", {}, label), control);

export const checkbox = (label, properties) =>
  el("label.check", {}, el("input", { type: "checkbox", ...properties }), label);

/** `tone` is warning, error or info. */
export const notice = (tone, text, ...actions) =>
  el(`div.notice.${tone}`, {}, icon(tone === "info" ? "info" : "warning"), el("span.message", {}, text), actions);

/** What a panel shows when it has nothing to list: why, and what to do next. */
export const emptyState = (title, advice, ...actions) =>
  el("div.empty", {}, el("p.lead", {}, title), advice && el("p", {}, advice), actions);

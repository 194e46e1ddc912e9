// The text that the browser keeps apart: its banners, and the list in which it is put back, copied or discarded.

import { ask } from "./dialogs/dialog.js";
import { button, el } from "./dom.js";
import { discard, putBack } from "./job/kept.js";
import { count } from "./labels.js";
import { segmentNodes } from "./text.js";

const REASONS = {
  restored: (segments) => `A backup was restored, which undid your work in ${segments}. This browser has kept it.`,
  gone: (segments) => `This browser has kept your text of ${segments} whose document is no longer there.`,
  recut: (segments) => `This browser has kept your text of ${segments} whose source was split, joined or changed.`,
  unsigned: (segments) => `This browser holds unsent text for ${segments}, and does not know who typed it.`,
};

const messageOf = (reason, texts) => REASONS[reason](count(texts.length, "segment"));

/** `document` is the open one, if any. `then` is called once some text has been put back or discarded. */
export const keptBanners = (kept, document, then) =>
  [...Map.groupBy(kept, ({ reason }) => reason)].map(([reason, texts]) => [
    "warning",
    messageOf(reason, texts),
    ["Show the text", () => showKept(reason, texts, document, then)],
  ]);

function showKept(reason, texts, document, then) {
  const inOrder = texts.toSorted(
    (one, other) => (one.record.name ?? "").localeCompare(other.record.name ?? "") || one.position - other.position,
  );
  const act = (label, work) =>
    button(label, () => {
      work();
      dialog.close();
      then();
    });
  const homeless = ["gone", "recut"].includes(reason);
  const mayPutBack = !homeless && document.writable;
  const mine = reason === "unsigned";
  const textCell = (segment = "") => el("td", {}, el("p.text", { dir: "auto" }, segmentNodes(segment, [])));
  const row = (text) =>
    el(
      "tr",
      {},
      el("td", {}, [!document && text.record.name, text.position + 1].filter(Boolean).join(" · ")),
      textCell(text.record.source),
      textCell(text.record.target),
      mayPutBack &&
        el(
          "td",
          {},
          act(mine ? "Send as mine" : "Put back", () => putBack(document, [text])),
        ),
    );
  const headings = ["Segment", "Source", "Kept text", mayPutBack && "Action"].filter(Boolean);
  const head = el(
    "tr",
    {},
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  const dialog = ask({
    title: "Kept text",
    look: "wide",
    fields: [
      el("p", {}, messageOf(reason, texts), homeless && " Copy what you need."),
      el("table.kept", {}, el("thead", {}, head), el("tbody", {}, inOrder.map(row))),
      el(
        "div.group.controls",
        {},
        mayPutBack && act(mine ? "Send all as mine" : "Put all back", () => putBack(document, texts)),
        button("Discard all", () => (dialog.close(), askToDiscard(texts, then))),
      ),
    ],
  });
}

function askToDiscard(texts, then) {
  ask({
    title: "Discard this text?",
    fields: el("p", {}, `The text of ${count(texts.length, "segment")} will be deleted for good.`),
    action: "Discard",
    dangerous: true,
    submit: () => (discard(texts), then),
  });
}

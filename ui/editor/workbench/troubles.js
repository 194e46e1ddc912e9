// What the translator must know about an open document, most urgent first, each with what to do about it.

import { count } from "../labels.js";

/** Each is [tone, message, [label, action]?]. `actions` has open(position) and run(command). */
export function troubles(job, catalogue, position, { open, run }) {
  const { document, fault, drafts, refusals } = job;
  const conflicts = job.conflicts.filter((other) => other !== position);
  const [refused, reason, code] = refusals[0] ?? [];
  const gone = absences(document, catalogue);
  const which = refusals.length > 1 ? `${count(refusals.length, "segment")} are` : `Segment ${refused + 1} is`;
  const remedies = {
    unknown_memory: ["Choose a memory", () => run("resources")],
    bad_segment: ["Go there", () => open(refused)],
  };
  const unwritable = !catalogue.present(document, "memories").includes(document.memories[0]);
  const replace = unwritable ? remedies.unknown_memory : ["Choose another", () => run("resources")];
  return [
    fault &&
      fault.code !== "backend_unreachable" && ["error", `${fault.message} Your text is kept, and is sent again.`],
    drafts.volatile && ["error", "This browser will not store your text. Keep the page open until it says “Saved”."],
    conflicts.length > 0 && [
      "error",
      `Conflict in segment ${conflicts
        .slice(0, 5)
        .map((other) => other + 1)
        .join(", ")}: it was changed elsewhere too. Both texts are kept.`,
      ["Choose", () => open(conflicts[0])],
    ],
    reason && [
      "error",
      `${which} not saved. ${reason} Your text is kept in this browser.`,
      document.writable && (remedies[code] ?? ["Try again", () => job.retry()]),
    ],
    !document.writable &&
      !reason && ["info", `You may read this document, but not write to its memory, “${document.memories[0]}”.`],
    gone.length > 0 && ["warning", gone.join(" "), document.writable && replace],
    modelCaveat(catalogue, document),
  ].filter(Boolean);
}

function absences(document, catalogue) {
  const gone = (kind) => document[kind].filter((name) => !catalogue.present(document, kind).includes(name));
  return [
    ...gone("memories").map((name) => {
      const written = name === document.memories[0] ? " Nothing can be confirmed until you choose another." : "";
      return `The memory “${name}” no longer exists, so it gives no matches.${written}`;
    }),
    ...gone("glossaries").map((name) => `The glossary “${name}” no longer exists, so its terms are not checked.`),
  ];
}

function modelCaveat(catalogue, pair) {
  const model = catalogue.model(pair);
  if (!model) return null;
  if (model.state === "loading")
    return [
      "info",
      "The model is loading; the first time, it is downloaded too. Until then, your memory repairs the matches.",
    ];
  return model.state === "unavailable" && ["warning", model.message];
}

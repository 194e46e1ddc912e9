// What is wrong with a target's tags, and whether it can be confirmed all the same.

import { keysOf } from "../keys.js";
import { codesOf, pairsBroken, tagsMissing } from "../segment.js";

/** These formats must be well-formed, so an export would have to move or drop a tag that is out of place. */
const WELL_FORMED = ["xliff", "docx", "pptx", "xlsx", "html"];

/** Why the file cannot hold the target's tags as they stand, or false. The server knows of rarer reasons too. */
export function tagRefusal(format, source, target) {
  if (WELL_FORMED.includes(format) && pairsBroken(source, target))
    return "The file cannot hold the tags as they stand. Open each pair before closing it, and do not cross two pairs.";
  const lost = format !== "xliff" && WELL_FORMED.includes(format) && tagsMissing(codesOf(source), target, []).some(({ kind }) => kind === "standalone");
  return lost && `${format === "docx" ? "A Word" : "This"} file keeps each picture, note, field and break. Place its tag (${keysOf("nextTag")}).`;
}

/** What to warn of before a confirm, or false. */
export function tagWarning(source, target, placeholders) {
  if (tagsMissing(source, target, placeholders).length || tagsMissing(target, source, []).length)
    return `The target’s tags differ from the source’s. Mend them (${keysOf("nextTag")}), or confirm again to save it so.`;
  return (
    pairsBroken(source, target, placeholders) &&
    "The target’s tags are in the wrong order. Mend them, or confirm again to save it so."
  );
}

// The first release kept its one document in the browser. This moves it to the server, drafts and all.

import { isBlank, same } from "../segment.js";
import * as api from "../server/api.js";
import { unsigned } from "../storage.js";

const NAME = "My segments";

export const holdsSegments = () => Array.isArray(unsigned.read("segments"));

/** Returns the documents that it made: one for each language pair that has drafts. The browser's copy goes last. */
export async function bringOver() {
  if (!holdsSegments()) return [];
  const segments = unsigned.read("segments");
  const { memory, from = "en", to = "fr" } = unsigned.read("settings") ?? {};
  const drafts = segments.map(({ id }) => unsigned.read(id) ?? {});
  const worked = drafts.flatMap(Object.entries).filter(([, { state }]) => state === "edited" || state === "confirmed");
  const pairs = new Set(worked.map(([pair]) => pair));
  const sources = segments.map(({ source }) => source);
  if (!pairs.size && sources.length && !same(sources, (await api.demo()).segments)) pairs.add(`${from} ${to}`);
  const documents = [];
  for (const pair of pairs) {
    const rows = sources.map((source, index) => {
      const { target = "", state } = drafts[index][pair] ?? {};
      return isBlank(target) ? { source } : { source, target, confirmed: state === "confirmed" };
    });
    const [source, target] = pair.split(" ");
    documents.push(await api.pasteDocument({ name: NAME, from: source, to: target, memories: [memory || NAME], rows }));
  }
  for (const key of [...segments.map(({ id }) => id), "segments", "settings"]) unsigned.write(key, null);
  return documents;
}

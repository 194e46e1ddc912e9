// The first release kept its one document in the browser. This moves it to the server, drafts and all.

import { isBlank, same } from "../segment.js";
import * as api from "../server/api.js";
import { read, write } from "../storage.js";

const NAME = "My segments";

/** Returns the documents that it made: one for each language pair that has drafts. The browser's copy goes last. */
export async function bringOver() {
  const segments = read("segments");
  if (!Array.isArray(segments)) return [];
  const { memory, from = "en", to = "fr" } = read("settings") ?? {};
  const drafts = segments.map(({ id }) => read(id) ?? {});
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
  for (const key of [...segments.map(({ id }) => id), "segments", "settings"]) write(key, null);
  return documents;
}

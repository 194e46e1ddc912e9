// Text that the browser keeps, and sends only at the translator's word. Each is {key, position, record, part, reason}.

import { own, unsigned } from "../storage.js";
import { fits, newKey, placeOf, placed, prefixOf, recordOf, records } from "./records.js";

/** Keeps rows that the server no longer has. `rows` are what it has in their place. */
export function keep(document, lost, rows) {
  const mark = (position, { target }) => JSON.stringify([position, target]);
  // Another tab may have been first.
  const stored = new Set(records(document).map(({ position, record }) => mark(position, record)));
  for (const row of lost.filter((one) => !stored.has(mark(one.position, one)))) {
    const [base, confirm] = [rows[placeOf(row.id ?? row.position, rows)]?.target, row.state === "confirmed"];
    const record = recordOf({ target: row.target, base, confirm, details: {} }, document, row);
    own.write(newKey(document, row.position), { ...record, kept: true });
  }
}

const because = (reason, part, found) => found.map((one) => ({ ...one, part, reason }));

/** What a restore rolled back in an open document, what fits none of its rows, and what may be someone else's. */
export function keptFor({ document, rows }) {
  const mine = placed(records(document), rows);
  const nobodys = own === unsigned || !document.writable ? [] : placed(records(document, unsigned), rows);
  const fitting = (found) => fits(found, rows);
  const rolledBack = mine.filter((found) => fitting(found) && found.record.kept);
  const misfits = mine.filter((found) => !fitting(found));
  return [
    ...because("restored", own, rolledBack),
    ...because("recut", own, misfits.filter(({ lost }) => lost)),
    ...because("gone", own, misfits.filter(({ lost }) => !lost)),
    ...because("unsigned", unsigned, nobodys.filter(fitting)),
  ];
}

/** The text of documents other than these. */
export function keptApartFrom(documents) {
  const prefixes = documents.map(prefixOf);
  const strays = records().filter(({ key }) => !prefixes.some((prefix) => key.startsWith(prefix)));
  return because("gone", own, strays);
}

export const discard = (texts) => texts.forEach(({ part, key }) => part.write(key, null));

/** Makes them the translator's drafts, which are sent when the document is next opened. */
export function putBack(document, texts) {
  discard(texts);
  for (const { position, record } of texts)
    own.write(newKey(document, position), { ...record, kept: false, holder: null });
}

// How a translator's text lies in the browser's storage: one record for each segment and each tab that typed in it.

import { same } from "../segment.js";
import { own } from "../storage.js";

const ROOT = "unsaved.";

// The date tells a document from one that had its number in another database behind the same address.
export const prefixOf = ({ id, created }) => `${ROOT}${id}@${created}.`;

// `crypto.randomUUID` is absent over plain HTTP.
export const randomName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export const newKey = (document, position) => `${prefixOf(document)}${position}#${randomName()}`;

/** A draft as it is stored. It names its document and its source, and so can be read when they are gone. */
export const recordOf = (draft, { name }, { id, source }) => ({ ...draft, name, id, source, time: Date.now() });

/** {key, position, record} for each record of a document, or with none of all documents. */
export function records(document, part = own) {
  return part
    .keysUnder(document ? prefixOf(document) : ROOT)
    .map((key) => ({ key, position: Number.parseInt(key.split(".").at(-1), 10), record: part.read(key) }))
    .filter(({ record }) => record?.target !== undefined);
}

const positions = new WeakMap();

/** The position of the row that has an id. Until a document is first recut, ids are positions. */
export function placeOf(id, rows) {
  if (!positions.has(rows)) positions.set(rows, new Map(rows.map((row, at) => [row.id ?? at, at])));
  return positions.get(rows).get(id);
}

/** What `records` found, each at the position that its row has now. If that row is gone, it is `lost`. */
export const placed = (found, rows) =>
  found.map((one) => {
    const position = placeOf(one.record.id ?? one.position, rows);
    return position === undefined ? { ...one, lost: true } : { ...one, position };
  });

/** Whether the document has the segment that a record was typed for. The oldest records have no source. */
export const fits = ({ position, record, lost }, rows) =>
  !lost && position in rows && same(record.source ?? rows[position].source, rows[position].source);

/** Whether the browser has refused to store a record, which then lasts only as long as the tab. */
export const volatile = () => own.refusedUnder(ROOT);

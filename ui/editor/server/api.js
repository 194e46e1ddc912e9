// The backend's REST routes. A failure throws a Refusal, whose message is fit to show.

import { textOf } from "../segment.js";
import { signIn as leave, signInHeaders } from "./sign_in.js";

const TEXTS_A_CALL = 100;
const PASSING = [
  "backend_unreachable",
  "database_error",
  "too_many_requests",
  "overloaded",
  "shutting_down",
  "unauthorised",
];

/** Whether an error's code says that the same call may well succeed later. */
export const isPassing = (code) => PASSING.includes(code);

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** Blanks the editor and leaves. What is typed is in the browser's storage by now, and waits there for its owner. */
export function signIn() {
  document.querySelector(".retouche")?.remove();
  leave();
}

const unreachable = () => new Refusal({ code: "backend_unreachable", message: "Retouche does not answer." });

async function request(method, path, { query = {}, body, file } = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const search = new URLSearchParams(pairs.filter(([, value]) => value !== undefined && value !== ""));
  const type = (body || file) && { "Content-Type": file ? "application/octet-stream" : "application/json" };
  const response = await fetch(`/api/v1/${path}${search.size ? `?${search}` : ""}`, {
    method,
    headers: { ...signInHeaders, ...type },
    body: file ?? (body && JSON.stringify(body)),
  }).catch(() => Promise.reject(unreachable()));
  if (response.ok) return response;
  if (response.status === 401) signIn();
  const { error } = await response.json().catch(() => ({}));
  throw error ? new Refusal(error) : unreachable();
}

const call = async (...asked) => (await request(...asked)).json().catch(() => Promise.reject(unreachable()));
const post = (path, body) => call("POST", path, { body });

export const memories = async () => (await call("GET", "memories")).memories;
export const createMemory = (memory) => post("memories", memory);
export const glossaries = async () => (await call("GET", "glossaries")).glossaries;
export const createGlossary = (glossary) => post("glossaries", glossary);
export const models = async () => (await call("GET", "models")).models;
export const me = () => call("GET", "me");
export const loadDemo = () => post("demo");

export const documents = async () => (await call("GET", "documents")).documents;
export const readDocument = (id) => call("GET", `documents/${id}`);
export const uploadDocument = (file, query) =>
  call("POST", "documents", { file, query: { filename: file.name, ...query } });
export const pasteDocument = (pasted) => post("documents/pasted", pasted);
export const changeDocument = (id, body) => call("PATCH", `documents/${id}`, { body });
export const deleteDocument = (id) => call("DELETE", `documents/${id}`);
export const checkDocument = async (id) => (await post(`documents/${id}/check`)).findings;

export const rows = (id, since) => call("GET", `documents/${id}/rows`, { query: { since } });
export const saveRow = (id, position, body) => call("PUT", `documents/${id}/rows/${position}`, { body });
export const saveRows = (id, body) => call("PUT", `documents/${id}/rows`, { body });
export const checkRow = async (id, position, target) =>
  (await post(`documents/${id}/rows/${position}/check`, { target })).findings;

export const matches = async (asked) => (await post("matches", asked)).matches;
export const concordance = (asked) => post("concordance", asked);
export const links = (asked) => post("links", asked);
export const fragments = async (asked) => (await post("fragments", asked)).fragments;
export const unit = (id) => call("GET", `units/${id}`);
export const editUnit = (id, body) => call("PUT", `units/${id}`, { body });
export const deleteUnit = (id, author) => call("DELETE", `units/${id}`, { query: { author } });
export const restoreUnit = (id, author) => post(`units/${id}/restore`, { author });
export const findTerms = async (asked) => (await post("terms/find", asked)).terms;
export const addTerm = (term) => post("terms", term);

/** The placeholders of each segment. Only a text with one of their signs is worth asking about. */
export async function placeholders(segments) {
  const texts = segments.map(textOf);
  const asked = [...new Set(texts.filter((text) => /[%{<$@:[]/.test(text)))];
  const found = new Map();
  for (let at = 0; at < asked.length; at += TEXTS_A_CALL) {
    const some = asked.slice(at, at + TEXTS_A_CALL);
    (await post("placeholders", { texts: some })).placeholders.forEach((list, index) => found.set(some[index], list));
  }
  return texts.map((text) => found.get(text) ?? []);
}

/** Has the browser save the translated file. A plain link would save an error message under the file's name. */
export async function exportDocument({ id, name }) {
  const response = await request("GET", `documents/${id}/export`);
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/i)?.[1];
  const download = encoded ? decodeURIComponent(encoded) : (disposition.match(/filename="?([^";]+)/)?.[1] ?? name);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  URL.revokeObjectURL(href);
}

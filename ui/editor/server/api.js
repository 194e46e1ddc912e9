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

const upload = (path, file, query, method = "POST") =>
  call(method, path, { file, query: { filename: file.name, ...query } });
const pathOf = ({ id, documents }) => `${documents ? "projects" : "documents"}/${id}`;

export const memories = async () => (await call("GET", "memories")).memories;
export const createMemory = (memory) => post("memories", memory);
export const glossaries = async () => (await call("GET", "glossaries")).glossaries;
export const createGlossary = (glossary) => post("glossaries", glossary);
export const models = async () => (await call("GET", "models")).models;
export const me = () => call("GET", "me");
export const loadDemo = () => post("demo");

export const documents = async () => (await call("GET", "documents")).documents;
export const readDocument = (id) => call("GET", `documents/${id}`);
export const uploadDocument = (file, query) => upload("documents", file, query);
export const updateSource = (id, file, query) => upload(`documents/${id}/source`, file, query, "PUT");
export const importRevision = (id, file, query) => upload(`documents/${id}/review`, file, query);
export const pasteDocument = (pasted) => post("documents/pasted", pasted);
// These three take a document, or a project.
export const reread = (one) => call("GET", pathOf(one));
export const change = (one, body) => call("PATCH", pathOf(one), { body });
export const remove = (one) => call("DELETE", pathOf(one));
export const checkDocument = async (id) => (await post(`documents/${id}/check`)).findings;

export const projects = async () => (await call("GET", "projects")).projects;
export const uploadProject = (file, query) => upload("projects", file, query);
export const jobLanguages = (file) => upload("projects/languages", file);

export const align = (files, query) => upload("alignments", files, query);
export const importAlignment = (alignment, query) =>
  upload("alignments/import", new File([JSON.stringify(alignment)], "pairs.json"), query);
export const undoImport = (id) => call("DELETE", `imports/${id}`);

export const cutRow = (id, position, action, body) => post(`documents/${id}/rows/${position}/${action}`, body);
export const reviewRow = (id, position, body) => post(`documents/${id}/rows/${position}/review`, body);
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

/** Has the browser save a file. A plain link would save an error message under the file's name. */
async function save(path, name, query) {
  const response = await request("GET", path, { query });
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/i)?.[1];
  const download = encoded ? decodeURIComponent(encoded) : (disposition.match(/filename="?([^";]+)/)?.[1] ?? name);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  URL.revokeObjectURL(href);
}

/** A document, or a project. */
export const exportDocument = (one) => save(`${pathOf(one)}/export`, one.name);
export const exportForReviser = ({ id, name }, format) => save(`documents/${id}/review`, name, { format });

// A browser profile with its tabs, and a server for them that follows the real one's rules for rows.

import { afterEach } from "node:test";

import { Job } from "../../../ui/editor/job/job.js";
import { Refusal } from "../../../ui/editor/server/api.js";
import { storeAs } from "../../../ui/editor/storage.js";

/** It has a switch for each way in which a call can go wrong. */
class Server {
  document = { id: 1, created: "today", name: "Manual", writable: true };
  revision = 0;
  restored = null;
  layout = 0;
  stored = [0, 1, 2].map((position) => ({
    id: position,
    position,
    source: `s${position}`,
    target: "",
    state: "empty",
    version: 0,
    warnings: [],
  }));
  /** By position, the text that the row last wrote to the memory. */
  memory = {};
  /** The target of each save that arrived. */
  received = [];
  away = false;
  losesAnswers = false;

  write(position, target, state = "draft") {
    if (state === "confirmed") this.memory[position] = target;
    return (this.stored[position] = { ...this.stored[position], target, state, version: ++this.revision });
  }

  /** Gives the document these sources. A row whose source stays keeps its id and its work. */
  recut(...sources) {
    const [old, version] = [this.stored, (this.layout = ++this.revision)];
    const made = (source, at) => ({ id: 10 * version + at, source, target: "", state: "empty", warnings: [] });
    this.stored = sources.map((source, position) => ({
      ...(old.find((row) => row.source === source) ?? made(source, position)),
      position,
      version,
    }));
  }

  /** Returns a function that restores it. */
  backUp() {
    const { document, revision, layout, stored, memory } = structuredClone({ ...this });
    return () => Object.assign(this, { document, revision, layout, stored, memory, restored: `after ${this.revision}` });
  }

  async readDocument() {
    if (this.away) throw new Refusal({ code: "backend_unreachable" });
    if (!this.document) throw new Refusal({ code: "unknown_document" });
    return { ...this.document };
  }

  async rows(_, since = -1) {
    await this.readDocument();
    const { revision, restored, layout } = this;
    return { revision, restored, layout, rows: this.stored.filter(({ version }) => version > since) };
  }

  async saveRows(_, { rows, restored, confirm }) {
    await this.readDocument();
    this.received.push(...rows.map(({ target }) => target));
    if (rows.some(({ target }) => target === "too long"))
      throw new Refusal({ code: "segment_too_long", message: "No." });
    const stale = ({ position, version, target }) =>
      version !== this.stored[position]?.version && (version < this.layout || target !== this.stored[position].target);
    if (restored !== this.restored || rows.some(stale)) throw new Refusal({ code: "conflict" });
    const saved = rows.map(({ position, target, confirmed }) => {
      if (confirm || confirmed) return this.write(position, target, "confirmed");
      return target === this.stored[position].target ? this.stored[position] : this.write(position, target);
    });
    if (this.losesAnswers) throw new Refusal({ code: "backend_unreachable" });
    return { layout: this.layout, rows: saved };
  }

  saveRow(id, position, { restored, confirm, ...save }) {
    return this.saveRows(id, { rows: [{ ...save, position }], restored, confirm });
  }

  get targets() {
    return this.stored.map(({ target }) => target);
  }
}

const opened = [];
afterEach(() => opened.splice(0).forEach((job) => job.close()));

/** An empty profile with one tab, `job`. `open()` opens another, and `reload(job)` one in that one's place. */
export async function begin() {
  const methods = {
    getItem: { value: (key) => localStorage[key] ?? null },
    setItem: { value: (key, value) => (localStorage[key] = value), writable: true },
    removeItem: { value: (key) => delete localStorage[key] },
  };
  Object.defineProperty(globalThis, "localStorage", { value: Object.create(null, methods), configurable: true });
  storeAs(null);
  const server = new Server();
  async function open() {
    const job = new Job(await server.readDocument(), await server.rows(), server);
    opened.push(job);
    await job.drafts.callRoll();
    job.adopt();
    return job;
  }
  return { server, open, reload: (job) => (job.close(), open()), job: await open() };
}

// The document, its drafts and the chosen settings, kept in the browser so that a reload loses nothing.

const PREFIX = "retouche.";
const NO_DRAFT = { target: "", state: "new" };

export class Job {
  #unsaved = new Map();
  #onUnsaved;

  /** `onUnsaved` is called when the browser refuses to store something; it then lasts until the tab closes. */
  constructor(onUnsaved) {
    this.#onUnsaved = onUnsaved;
    const segments = this.#read("segments");
    this.firstVisit = segments === null;
    this.segments = segments ?? [];
    this.settings = { memory: null, from: "en", to: "fr", decoder: "", position: 0, ...this.#read("settings") };
  }

  get pair() {
    return { from: this.settings.from, to: this.settings.to };
  }

  get current() {
    return this.segments[this.settings.position];
  }

  choose(settings) {
    Object.assign(this.settings, settings);
    this.#write("settings", this.settings);
  }

  /** Append sources, and go to the first of them. */
  add(sources) {
    // Read again, since another tab may have added some.
    const before = this.#read("segments") ?? [];
    this.segments = [...before, ...sources.map((source) => ({ id: crypto.randomUUID(), source }))];
    this.#write("segments", this.segments);
    this.firstVisit = false;
    this.choose({ position: before.length });
  }

  clear() {
    for (const { id } of this.segments) this.#write(id, null);
    this.segments = [];
    this.#write("segments", []);
  }

  /** {target, state}; the state is new, suggested, edited or confirmed. Each pair has its own drafts. */
  draft(segment, { from, to } = this.pair) {
    return this.#read(segment.id)?.[`${from} ${to}`] ?? NO_DRAFT;
  }

  // One key a segment: a keystroke writes little, and two tabs do not undo each other's work.
  saveDraft(segment, draft, { from, to } = this.pair) {
    this.#write(segment.id, { ...this.#read(segment.id), [`${from} ${to}`]: draft });
  }

  #read(key) {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key);
    try {
      return JSON.parse(localStorage.getItem(PREFIX + key));
    } catch {
      return null;
    }
  }

  #write(key, value) {
    try {
      if (value === null) localStorage.removeItem(PREFIX + key);
      else localStorage.setItem(PREFIX + key, JSON.stringify(value));
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, value);
      this.#onUnsaved();
    }
  }
}

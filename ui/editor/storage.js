// The browser's local storage, which may be full, switched off, or hold anything. Each API key has its own part.

class Part {
  #prefix;
  /** What the browser would not take, which lasts only as long as the tab. */
  #refused = new Map();

  /** `name` is the key's, or null. */
  constructor(name) {
    this.name = name;
    this.#prefix = name === null ? "retouche." : `retouche:${encodeURIComponent(name)}:`;
  }

  read(key) {
    try {
      return this.#refused.get(key) ?? JSON.parse(localStorage.getItem(this.#prefix + key));
    } catch {
      return null;
    }
  }

  /** Null removes the key. */
  write(key, value) {
    this.#refused.delete(key);
    try {
      if (value === null) localStorage.removeItem(this.#prefix + key);
      else localStorage.setItem(this.#prefix + key, JSON.stringify(value));
    } catch {
      if (value !== null) this.#refused.set(key, value);
    }
  }

  keysUnder(start) {
    const keys = [...this.#storedKeys(), ...this.#refused.keys()];
    return [...new Set(keys.filter((key) => key.startsWith(start)))];
  }

  refusedUnder(start) {
    return [...this.#refused.keys()].some((key) => key.startsWith(start));
  }

  #storedKeys() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
      return keys.map((key) => key.slice(this.#prefix.length));
    } catch {
      return [];
    }
  }
}

/** What was stored with no key's name: on a server without keys, or by a version that did not record the name. */
export const unsigned = new Part(null);

/** The part of whoever is signed in. */
export let own = unsigned;

/** By name, so that a key which replaces a revoked one finds its holder's text. Null is a server without keys. */
export function storeAs(name) {
  own = name === null ? unsigned : new Part(name);
}

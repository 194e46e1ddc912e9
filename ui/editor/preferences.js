// The translator's own settings, and where they left off. None of this is a document's text.

import { own, unsigned } from "./storage.js";

const DEFAULTS = { name: "", speed: null, decoder: "", follow: true, spellcheck: false, document: null, places: {} };

export const preferences = { ...DEFAULTS };

/** Reads those of whoever is signed in. They start from the browser's, but never with a name that may be another's. */
export function loadPreferences() {
  Object.assign(preferences, DEFAULTS, unsigned.read("preferences"), { name: "" }, own.read("preferences"));
}

export function prefer(changes) {
  Object.assign(preferences, changes);
  // Another tab may have changed the others.
  own.write("preferences", { ...own.read("preferences"), ...changes });
}

/** Each speed of the live repair, with its milliseconds a step. */
export const SPEEDS = { slow: 600, normal: 240, fast: 90, off: 0 };

/** Someone who has asked their system for less motion gets none, until they choose a speed here. */
export const speed = () =>
  preferences.speed ?? (matchMedia("(prefers-reduced-motion: reduce)").matches ? "off" : "normal");

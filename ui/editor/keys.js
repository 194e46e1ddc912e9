// Every key of the editor: one table, which both works them and lists them in the page.

/** Each command is [name, keys, what it does]. "1…3" stands for each of those digits. */
export const KEYS = {
  Translate: [
    ["confirm", "Ctrl+Enter", "Confirm, and go to the next segment"],
    ["nextUntranslated", "Ctrl+Shift+Enter", "Next untranslated segment; confirms this one if you edited it"],
    ["takeMatch", "Ctrl+1…9", "Take a match as it is; with no match, insert a fragment"],
    ["copySource", "Ctrl+I", "Copy the source"],
    ["nextTag", "Alt+T", "Insert the next tag or placeholder"],
    ["nextTerm", "Alt+I", "Insert the next term"],
    ["noBreakSpace", "Ctrl+Shift+Space", "Insert a no-break space"],
    ["undo", "Ctrl+Z", "Undo"],
    ["redo", "Ctrl+Shift+Z|Ctrl+Y", "Redo"],
  ],
  Move: [
    ["next", "Alt+↓|Ctrl+↓", "Next segment"],
    ["previous", "Alt+↑|Ctrl+↑", "Previous segment"],
    ["goTo", "Ctrl+G", "Go to a segment by number"],
    ["find", "Ctrl+F", "Find; Enter goes to the next"],
    ["replace", "Ctrl+H", "Replace"],
    ["filter", "Alt+L", "Filter the segments"],
    ["nextFinding", "F8", "Next problem"],
    ["escape", "Esc", "Back to the target; from there, Esc and then Tab leaves it"],
  ],
  Repair: [
    ["takeRest", "Tab", "Take the rest of the suggestion"],
    ["takeWord", "Ctrl+→", "Take its next word"],
    ["continueTyped", "Alt+Enter", "Suggest again after the caret"],
    ["toggleEdit", "Alt+1…9", "Reject an edit, or accept it again"],
    ["acceptAll", "Alt+A", "Accept all edits: use the suggestion"],
    ["evidence", "Alt+E", "Show where the edits come from"],
    ["rawMatch", "Alt+R", "Restore the raw match"],
    ["repairMatch", "Ctrl+Shift+1…3", "Repair that match instead"],
    ["stepBack", "Alt+,", "Step back through the rounds"],
    ["stepForward", "Alt+.", "Step forward"],
    ["replay", "Alt+P", "Play the repair again; any key skips it"],
    ["speed", "Alt+V", "Change its speed, or turn it off"],
  ],
  "Look up": [
    ["concordance", "Alt+K", "Concordance of the selection"],
    ["addTerm", "Alt+G", "Add a term"],
    ["matches", "Alt+M", "Go to the matches, to edit or delete one"],
    ["checks", "Alt+Q", "Check the document"],
  ],
  Segments: [
    ["split", "Alt+Shift+S", "Split the segment"],
    ["join", "Alt+Shift+J", "Join it with the next"],
    ["undoCut", "Alt+Shift+Z", "Undo the split or the join"],
    ["newVersion", "Alt+Shift+N", "Take a new version of the source"],
  ],
  Review: [
    ["approve", "Alt+Shift+Enter", "Approve, and go to the next segment"],
    ["reject", "Alt+Shift+R", "Reject, with a comment"],
    ["comment", "Alt+C", "Comment"],
    ["reviser", "Alt+Shift+X", "Send to an outside reviser, or take it back"],
  ],
  Document: [
    ["keepMine", "Alt+Y", "In a conflict, keep your text"],
    ["takeTheirs", "Alt+U", "In a conflict, use the other text"],
    ["documents", "Alt+O", "All documents"],
    ["newDocument", "Alt+N", "New document"],
    ["align", "Alt+B", "Align an old translation"],
    ["resources", "Alt+J", "Memories and glossaries of this document"],
    ["export", "Alt+X", "Export"],
    ["settings", "Alt+S", "Your name and other settings"],
    ["help", "F1|Alt+H", "This list"],
  ],
};

/** The commands that change the open document. A reader is not offered them. */
export const WRITING = new Set([
  ...KEYS.Translate.map(([name]) => name),
  ...["replace", "takeRest", "takeWord", "continueTyped", "toggleEdit", "acceptAll", "rawMatch", "repairMatch"],
  ...KEYS.Segments.map(([name]) => name),
  ...["keepMine", "takeTheirs", "resources", "approve", "reject", "comment"],
]);

const MAC = /Mac|iP/.test(globalThis.navigator?.platform ?? "");
const NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→", Escape: "Esc" };
const PLACES = { Comma: ",", Period: "." };
const ROWS = Object.values(KEYS).flat();

const COMMANDS = new Map(
  ROWS.flatMap(([name, chords]) =>
    chords.split("|").flatMap((chord) => {
      const [, modifiers, last] = chord.match(/^(.*)1…(\d)$/) ?? [];
      if (!last) return [[chord, { name }]];
      return Array.from({ length: Number(last) }, (_, index) => [modifiers + (index + 1), { name, index }]);
    }),
  ),
);

/** A chord as this keyboard's caps spell it. */
export const spelt = (chord) => (MAC ? chord.replace("Ctrl", "⌘").replace("Alt", "⌥") : chord);

/** The keys of a command, or with `index` of one of a numbered row of commands. */
export function keysOf(command, index) {
  const [chord] = ROWS.find(([name]) => name === command)[1].split("|");
  return spelt(index === undefined ? chord : chord.replace(/1…\d/, index + 1));
}

/** The command that a key press stands for, as {name, index?}; undefined if it is typing, or nothing. */
export const commandOf = (event, mac = MAC) => COMMANDS.get(chordOf(event, mac));

export const selectsAll = (event) => chordOf(event, MAC) === "Ctrl+A";

/** By themselves these are only the start of a key press, such as a capital letter. */
export const isModifier = (key) => ["Control", "Meta", "Alt", "AltGraph", "Shift", "CapsLock"].includes(key);

function chordOf(event, mac) {
  // Safari ends a composition before the Enter that ended it arrives, and marks that key only by this code.
  if (event.isComposing || event.keyCode === 229) return undefined;
  if (event.getModifierState("AltGraph") && !mac) return undefined;
  // Option is the Mac's AltGr: on many layouts it is the only way to type { | } or an accent.
  if (mac && event.altKey && /^(Dead|[!-/:-@[-`{-~])$/.test(event.key)) return undefined;
  const control = mac ? event.metaKey : event.ctrlKey;
  if (mac ? event.ctrlKey : event.metaKey) return undefined;
  // Where AltGr arrives as Ctrl+Alt, it matches no chord.
  return `${control ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${event.shiftKey ? "Shift+" : ""}${cap(event)}`;
}

/** A `keydown` listener for a part of the page that answers some commands itself. */
export const answering = (actions) => (event) => {
  const action = actions[commandOf(event)?.name];
  if (!action) return;
  event.preventDefault();
  action();
};

/** A French keyboard's 1 types "&" and a Russian one's T types "е": those go by their place. */
function cap({ key, code }) {
  if (/^Digit\d$/.test(code)) return code.at(-1);
  // Alt with the keypad's digits types a character by its number.
  if (/^Numpad\d$/.test(code)) return code;
  if (/^[a-z,.]$/i.test(key)) return key.toUpperCase();
  if (/^Key[A-Z]$/.test(code) && !/^[ -~]$/.test(key)) return code.at(-1);
  return code === "Space" ? "Space" : (NAMES[key] ?? PLACES[code] ?? key);
}

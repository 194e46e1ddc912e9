// Line icons on a grid of 16.

const CIRCLE = "M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11";
const PATHS = {
  add: "M8 3v10M3 8h10",
  glossary: "M8 4.5C6.5 3 4 3 2 3.5v9c2-.5 4.5-.5 6 1c1.5-1.5 4-1.5 6-1v-9c-2-.5-4.5-.5-6 1v9",
  memory: "M3 4c0-2.4 10-2.4 10 0s-10 2.4-10 0v8c0 2.4 10 2.4 10 0V4M3 8c0 2.4 10 2.4 10 0",
  back: "M10 3.5L5.5 8l4.5 4.5",
  check: "M3 8.5l3.2 3.2L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M2.5 8h10M9 4.5L12.5 8L9 11.5",
  delete: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  down: "M3.5 6L8 10.5L12.5 6",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
  edit: "M3 13l.6-3L10.8 2.8l2.4 2.4L6 12.4z",
  empty: CIRCLE,
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  forward: "M6 3.5L10.5 8L6 12.5",
  info: `${CIRCLE}M8 7.5v3.2M8 5.3v.1`,
  keyboard: "M1.5 4h13v8h-13zM4 6.5h.1M6.6 6.5h.1M9.3 6.5h.1M12 6.5h.1M5 9.5h6",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  more: "M3.5 8h.1M8 8h.1M12.5 8h.1",
  approved: "M1.5 8.5l3 3L10.5 4.5M8 11l.5.5L14.5 4.5",
  note: "M2.5 3h11v8H8l-3 2.5V11H2.5z",
  repair: "M3 13l7-7M11.5 2v2M13 5.5h1.5M8 2.5l.7 1M13 8.5l-1-.7",
  repeat: "M3 7V5h9.5M10.5 3l2 2l-2 2M13 9v2H3.5M5.5 9l-2 2l2 2",
  replay: "M3 8a5 5 0 1 0 1.6-3.7L3 6M3 2.8V6h3.2",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2",
  settings: "M2.5 5h6M12 5h1.5M2.5 11H4M7.5 11h6M10.2 3.2v3.6M5.8 9.2v3.6",
  tag: "M2.5 4.5h8L13.5 8l-3 3.5h-8z",
  up: "M3.5 10L8 5.5L12.5 10",
  upload: "M8 11V3M4.8 6L8 2.8L11.2 6M3 13.5h10",
  user: "M8 2.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5M3 13.5c.5-5 9.5-5 10 0",
  waiting: `${CIRCLE}M8 5v3l2 1.5`,
  warning: "M8 2.2l6.2 11H1.8zM8 6.5v3M8 11.3v.1",
};

const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

// The files of a job as they were chosen or dropped, made into one upload.

import { zipped } from "../server/zip.js";

const PACKAGED = /\.(zip|gz|sdlppx|sdlrpx|mqxlz|xlz)$/i;

export const isProject = (file) => PACKAGED.test(file.name);

const called = (method) => new Promise(method);

async function within(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await called(entry.file.bind(entry))]];
  const [reader, entries] = [entry.createReader(), []];
  // A folder gives its entries a hundred at a time.
  for (let some; (some = await called(reader.readEntries.bind(reader))).length; ) entries.push(...some);
  return (await Promise.all(entries.map(within))).flat();
}

/** One file as it is, and more as a zip: named after their folder, if they share one, or else after the first. */
function asUpload(members) {
  const [[path, file] = []] = members;
  if (members.length < 2 && !path?.includes("/")) return file;
  const [top] = path.split("/");
  if (members.every(([other]) => other.startsWith(`${top}/`)))
    return zipped(
      top,
      members.map(([other, member]) => [other.slice(top.length + 1), member]),
    );
  return zipped(`${top.replace(/\.[^.]*$/, "")} and ${members.length - 1} more`, members);
}

export const chosenFiles = async ({ files }) => asUpload([...files].map((file) => [file.webkitRelativePath || file.name, file]));

export async function droppedFiles(dataTransfer) {
  const entries = [...dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  return entries.length ? asUpload((await Promise.all(entries.map(within))).flat()) : chosenFiles(dataTransfer);
}

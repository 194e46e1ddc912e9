// Several files as one upload: a zip whose members are stored as they are.

const MOST_FILES = 5000;
const MOST_BYTES = 1e9;
const UTF8_NAMES = 0x800;
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) =>
  Array.from({ length: 8 }).reduce((crc) => (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0), byte),
);

const crcOf = (bytes) => ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 255] ^ (crc >>> 8), -1) >>> 0;

/** Little-endian fields of two bytes. One of four is given as `wide(number)`. */
const fields = (...halves) => Uint8Array.from(halves.flat().flatMap((half) => [half & 255, half >>> 8]));
const wide = (number) => [number & 0xffff, number >>> 16];

/** `members` are [path, file]. */
export async function zipped(name, members) {
  if (members.length > MOST_FILES || members.reduce((sum, [, file]) => sum + file.size, 0) > MOST_BYTES)
    throw new Error("That is over 5,000 files or 1 GB. Choose fewer.");
  const [parts, directory] = [[], []];
  let offset = 0;
  for (const [path, file] of members) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const title = new TextEncoder().encode(path);
    const about = [20, UTF8_NAMES, 0, 0, 0x21, ...[crcOf(bytes), bytes.length, bytes.length].flatMap(wide), title.length, 0];
    const header = new Blob([fields(wide(0x04034b50), about), title]);
    parts.push(header, file);
    directory.push(fields(wide(0x02014b50), 20, about, 0, 0, 0, wide(0), wide(offset)), title);
    offset += header.size + file.size;
  }
  const listing = new Blob(directory);
  const end = fields(wide(0x06054b50), 0, 0, members.length, members.length, wide(listing.size), wide(offset), 0);
  return new File([...parts, listing, end], `${name}.zip`);
}

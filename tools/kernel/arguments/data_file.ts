/** The contents of a buffer, an image or a struct from a user's file: raw bytes, `.npy`, or numbers as text. */
import { Buffer } from "node:buffer";
import { InputError } from "../../../base/input.ts";
import { KiB } from "../../../runner/mod.ts";
import type { Elements } from "./elements.ts";
import { NPY_MAGIC, type NpyArray, readNpy, readNpyHeader } from "./npy.ts";
import { type OpenFile, withFile } from "./open_file.ts";
import { readTextTable } from "./text_table.ts";

/** Files that hold their values in an encoding, by their extension or their first bytes. */
const ENCODED: { what: string; advice: string; extension: RegExp; magic?: string[] }[] = [{
  what: "NumPy's archive of arrays",
  advice: "save one array with numpy.save",
  extension: /\.npz$/i,
}, {
  what: "a spreadsheet",
  advice: "save it as .csv",
  extension: /\.(xlsx?|ods)$/i,
}, {
  what: "an encoded picture",
  advice: "save its pixels as .npy",
  extension: /\.(png|jpe?g|gif|bmp|tiff?|webp|avif|heic|exr|hdr|tga|dds|p[bgpnfa]m)$/i,
  magic: ["\x89PNG", "\xff\xd8\xff\xe0", "\xff\xd8\xff\xe1", "GIF87a", "GIF89a", "II*\0\b\0\0\0"],
}, {
  what: "a container of data",
  advice: "save the values as .npy",
  extension: /\.(mat|h5|hdf5?|nc|pkl|pickle|pth?|safetensors|gguf|parquet|wav|mp[34]|y4m|pdf)$/i,
  magic: ["\x89HDF", "MATLAB", "RIFF", "GGUF", "%PDF-"],
}, {
  what: "an archive or compressed",
  advice: "unpack it",
  extension: /\.(zip|tar|t?gz|bz2|xz|zst|7z|rar|lz4)$/i,
  magic: ["PK\x03\x04", "\x1f\x8b\b\0", "\x1f\x8b\b\b", "\xfd7zXZ", "(\xb5/\xfd", "7z\xbc\xaf"],
}];

/** Whether the start of a file is lines of text, or a list of numbers. */
function isText(head: string): boolean {
  const characters = /^(\xff\xfe|\xfe\xff)/.test(head) ? head.replaceAll("\0", "") : head;
  return /^[\t\n\r -~\x80-\xff]*$/.test(characters) &&
    /[!-~]\r?[\n\r]|\d[,; ]+[-+.]?\d/.test(characters) &&
    characters.replace(/[^\x80-\xff]/g, "").length < characters.length / 8 + 3;
}

/** How a file holds its values. Refuses what would be mistaken for raw values. */
function formatOf({ path, size, read }: OpenFile, isUntyped: boolean): "npy" | "text" | "raw" {
  const head = Buffer.from(read(0, Math.min(size, 4 * KiB))).toString("latin1");
  if (head.startsWith(NPY_MAGIC)) return "npy";
  if (/\.npy$/i.test(path)) throw new InputError("it is not an .npy file");
  if (/\.(bin|raw)$/i.test(path)) return "raw";
  const orRaw = "or name it .bin if its bytes are the data";
  const encoded = ENCODED.find(({ extension, magic }) =>
    extension.test(path) || magic?.some((each) => head.startsWith(each))
  );
  if (encoded) throw new InputError(`it is ${encoded.what}; ${encoded.advice}, ${orRaw}`);
  if (/\.[ct]sv$/i.test(path)) return "text";
  // A kernel that takes bytes may well work on prose.
  const isProse = head.replace(/[^a-z]/gi, "").length > head.replace(/\D/g, "").length;
  if (isUntyped && isProse) return "raw";
  if (/\.txt$/i.test(path)) return "text";
  if (!isText(head)) return "raw";
  throw new InputError(`it is text; name it .txt if it is a table of numbers, ${orRaw}`);
}

/** The data of a file as elements. Throws an {@linkcode InputError} that names the file and the cause. */
export function readDataFile(path: string, elements: Elements): Uint8Array {
  return withFile(path, (file) => {
    const format = formatOf(file, elements.isUntyped ?? false);
    if (format === "raw") return file.read(0, file.size);
    return format === "npy" ? readNpy(file, elements) : readTextTable(file, elements);
  });
}

/** The shape and type of a file's array, if it is an `.npy` file. */
export function describeArray(path: string): NpyArray | undefined {
  return withFile(
    path,
    (file) => formatOf(file, false) === "npy" ? readNpyHeader(file) : undefined,
  );
}

/** Values as C writes them, with OpenCL's constants by name. */
import { CL, constantName } from "../../ffi/mod.ts";
import { asWords } from "./call_arguments.ts";

/** A C string literal. Whatever is not plain ASCII, or could end it or make a trigraph, is escaped. */
export function cLiteral(text: string): string {
  const characters = Array.from(new TextEncoder().encode(text), (byte) => {
    const character = String.fromCharCode(byte);
    if (character === "\n") return "\\n";
    if (/["\\]/.test(character)) return `\\${character}`;
    return /[ -~]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  });
  return `"${characters.join("").replace(/(?<=\?)\?/g, "\\?")}"`;
}

/** Source as one literal for each of its lines, without its blank lines. */
export function cTextLines(text: string): string[] {
  const lines = text.split(/(?<=\n)/);
  // After a backslash, even a blank line counts.
  const kept = lines.filter((line, n) => line.trim() || lines[n - 1]?.trimEnd().endsWith("\\"));
  return (kept.length > 0 ? kept : [text]).map(cLiteral);
}

/** Each type of bit field, and how the names of its bits begin. */
const BIT_FIELDS: Readonly<Record<string, RegExp>> = {
  cl_mem_flags: /^MEM_(?!.*_INTEL$)/,
  cl_svm_mem_flags: /^MEM_(?!.*_INTEL$)/,
  cl_map_flags: /^MAP_/,
  cl_mem_migration_flags: /^MIGRATE_/,
  cl_command_queue_properties: /^QUEUE_/,
  cl_device_type: /^DEVICE_TYPE_/,
};

/** From here on, each of OpenCL's enumerated constants has a value of its own. */
const FIRST_ENUMERATED = 0x900;

function bitNames(prefix: RegExp, value: bigint): string {
  const bits = Object.entries(CL).filter(([name, bit]) =>
    prefix.test(name) && Number.isInteger(Math.log2(bit)) && value & BigInt(bit)
  );
  const rest = bits.reduce((left, [, bit]) => left & ~BigInt(bit), value);
  return [
    ...bits.map(([name]) => `CL_${name}`),
    ...rest || bits.length === 0 ? [cInteger(rest)] : [],
  ].join(" | ");
}

/** An integer, with the suffix that its size needs. */
export function cInteger(value: number | bigint): string {
  if (value === -(2n ** 63n)) return "CL_LONG_MIN";
  return value >= 2n ** 63n ? `${value}u` : String(value);
}

/** An enumerated constant by its name, if it has one. */
export function cEnumerated(value: number | bigint): string {
  const name = value >= FIRST_ENUMERATED && constantName(Number(value));
  return name ? `CL_${name}` : cInteger(value);
}

/** A number of a C type, by name where the type has names. */
export function cScalar(type: string, value: number | bigint): string {
  if (Object.hasOwn(BIT_FIELDS, type)) return bitNames(BIT_FIELDS[type], BigInt(value));
  if (type === "cl_bool") return value ? "CL_TRUE" : "CL_FALSE";
  return /^cl_\w+_(info|type|mode)(_intel)?$/.test(type) ? cEnumerated(value) : cInteger(value);
}

const DESCRIPTOR_SIZES = ["width", "height", "depth", "array_size", "row_pitch", "slice_pitch"];

/** The initialiser of an image's format or descriptor, if the type is one. `handle` names a buffer. */
export function cStruct(
  type: string,
  bytes: Uint8Array,
  handle: (address: bigint) => string,
): string | undefined {
  if (!/^const cl_image_(format|desc)\*$/.test(type)) return undefined;
  const halves = new Uint32Array(bytes.slice().buffer);
  if (type.includes("format")) return `{${cEnumerated(halves[0])}, ${cEnumerated(halves[1])}}`;
  const words = asWords(bytes);
  const fields = [
    `.image_type = ${cEnumerated(halves[0])}`,
    ...DESCRIPTOR_SIZES.map((name, n) =>
      words[1 + n] && `.image_${name} = ${cInteger(words[1 + n])}`
    ),
    halves[14] && `.num_mip_levels = ${halves[14]}`,
    halves[15] && `.num_samples = ${halves[15]}`,
    words[8] && `.buffer = ${handle(words[8])}`,
  ];
  return `{${fields.filter(Boolean).join(", ")}}`;
}

/** The items of a list of properties. `value` writes the one that follows a name. */
export function cProperties(
  bytes: Uint8Array,
  value: (word: bigint, name: bigint) => string,
): string {
  const items = asWords(bytes).map((word, n, all) => {
    if (n % 2 === 0) return cEnumerated(word);
    return all[n - 1] === BigInt(CL.QUEUE_PROPERTIES)
      ? cScalar("cl_command_queue_properties", word)
      : value(word, all[n - 1]);
  });
  return `{${items.join(", ")}}`;
}

import { CL } from "./constants.ts";
import { checkStatus } from "./errors.ts";
import { opencl } from "./library.ts";
import { QUERIES } from "./queries.ts";

/**
 * What each kind of answer becomes in JavaScript. `size` also serves `cl_ulong` and bit fields.
 * @internal
 */
export interface Decoded {
  string: string;
  words: string[];
  bool: boolean;
  int: number;
  uint: number;
  uints: number[];
  size: number;
  sizes: number[];
  timestamp: bigint;
  bytes: Uint8Array;
  handle: Deno.PointerValue;
  handles: Deno.PointerValue[];
  /** `cl_name_version`s, with versions such as `1.2.0`. */
  versions: { name: string; version: string }[];
}

/**
 * A row of the table. The third column is a fixed size, for a query whose size must not be asked first:
 * AMD's free-memory query gives its second value only when offered 16 bytes.
 * @internal
 */
export type Query = readonly [constant: keyof typeof CL, kind: keyof Decoded, size?: number];

/**
 * The names of the queries on one kind of object.
 * @internal
 */
export type QueryName<On extends keyof typeof QUERIES> = keyof typeof QUERIES[On];

/**
 * The type of one query's answer.
 * @internal
 */
export type Answer<On extends keyof typeof QUERIES, Name extends QueryName<On>> =
  typeof QUERIES[On][Name] extends { 1: infer Kind extends keyof Decoded } ? Decoded[Kind] : never;

const text = (bytes: ArrayBuffer): string => new TextDecoder().decode(bytes).split("\0")[0].trim();

const NAME_VERSION_BYTES = 4 + CL.NAME_VERSION_MAX_NAME_SIZE;

/** A `cl_version` as `major.minor.patch`. */
export const versionText = (bits: number): string =>
  `${bits >>> 22}.${bits >>> 12 & 0x3ff}.${bits & 0xfff}`;

const DECODERS: { [Kind in keyof Decoded]: (bytes: ArrayBuffer) => Decoded[Kind] } = {
  string: text,
  words: (bytes) => text(bytes).match(/\S+/g) ?? [],
  bool: (bytes) => new Uint32Array(bytes)[0] !== 0,
  int: (bytes) => new Int32Array(bytes)[0],
  uint: (bytes) => new Uint32Array(bytes)[0],
  uints: (bytes) => [...new Uint32Array(bytes)],
  // Some drivers answer with 32 bits where 64 are due.
  size: (bytes) => Number(new BigUint64Array(bytes.transferToFixedLength(8))[0]),
  sizes: (bytes) => Array.from(new BigUint64Array(bytes), Number),
  timestamp: (bytes) => new BigUint64Array(bytes)[0],
  bytes: (bytes) => new Uint8Array(bytes),
  handle: (bytes) => Deno.UnsafePointer.create(new BigUint64Array(bytes)[0] ?? 0n),
  handles: (bytes) => Array.from(new BigUint64Array(bytes), Deno.UnsafePointer.create),
  versions: (bytes) =>
    Array.from({ length: bytes.byteLength / NAME_VERSION_BYTES }, (_, n) => {
      const entry = bytes.slice(n * NAME_VERSION_BYTES, (n + 1) * NAME_VERSION_BYTES);
      return { name: text(entry.slice(4)), version: versionText(new Uint32Array(entry)[0]) };
    }),
};

/** The last four arguments, which all `clGet…Info` calls share. */
type Getter = (
  constant: number,
  size: bigint,
  value: BufferSource | null,
  actual: BufferSource | null,
) => number;

/** Asks for the answer's size, then for the answer, and decodes it. */
export function query<On extends keyof typeof QUERIES, Name extends QueryName<On>>(
  on: On,
  name: Name,
  call: string,
  get: Getter,
): Answer<On, Name> {
  if (!Object.hasOwn(QUERIES[on], name)) throw new TypeError(`no ${on} query "${String(name)}"`);
  const [constant, kind, fixed] = QUERIES[on][name] as Query;
  const label = `${call}(CL_${constant})`;
  const size = BigUint64Array.of(BigInt(fixed ?? 0));
  if (!fixed) checkStatus(label, get(CL[constant], 0n, null, size));
  const bytes = new ArrayBuffer(Number(size[0]));
  if (size[0] > 0n) checkStatus(label, get(CL[constant], size[0], bytes, null));
  return DECODERS[kind](bytes) as Answer<On, Name>;
}

/** Each kind of object as its `clGet…Info` call spells it, for the calls that take just one handle. */
export const CALL_NAMES = {
  platform: "Platform",
  device: "Device",
  context: "Context",
  memory: "MemObject",
  image: "Image",
  queue: "CommandQueue",
  event: "Event",
  profile: "EventProfiling",
  program: "Program",
  kernel: "Kernel",
  sampler: "Sampler",
} as const;

/** Answers a query about a handle. */
export function ask<On extends keyof typeof CALL_NAMES, Name extends QueryName<On>>(
  on: On,
  handle: Deno.PointerValue,
  name: Name,
): Answer<On, Name> {
  const call = `clGet${CALL_NAMES[on as keyof typeof CALL_NAMES]}Info` as const;
  return query(on, name, call, (...rest) => opencl()[call](handle, ...rest));
}

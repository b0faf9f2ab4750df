/** `--trace`: a list of every OpenCL call. Each is written before it is made, so that a crash leaves its line. */
import { plain } from "../../base/format.ts";
import {
  addListener,
  type Call,
  type CallArgument,
  type CallResult,
  type CParameter,
  statusName,
} from "../../ffi/mod.ts";
import { cProperties, cScalar, cStruct } from "./c_syntax.ts";
import { argumentOf, asWords, stringsIn } from "./call_arguments.ts";

/** Bytes of an array that are shown. */
const MOST_BYTES = 32;

let file: Deno.FsFile | undefined;
/** The latest lines could not be written, or only in part. */
let hasGap = false;

/**
 * Adds lines to the trace in one write, so that those of several workers stay whole. A full disk must not
 * look like a failure of the call that is traced, so it only leaves a gap.
 */
function write(text: string): void {
  const lines = plain(hasGap ? `\n# some lines could not be written\n${text}` : text).split("\n");
  const bytes = new TextEncoder().encode(lines.map((line) => `${Deno.pid} ${line}\n`).join(""));
  try {
    hasGap = file!.writeSync(bytes) < bytes.length;
  } catch {
    hasGap = true;
  }
}

/** Adds this process's calls to a file. Call it before the library is loaded. */
export function traceCallsTo(path: string): void {
  file = Deno.openSync(path, { append: true, create: true });
  addListener({
    onCall: traceCall,
    onHostEvent(event): void {
      if (event.kind === "callOnThread") traceRemark(`${event.name}(…) on another thread`);
    },
  });
}

/** Adds a comment to the trace, if there is one. */
export function traceRemark(text: string): void {
  if (file) write(`# ${text}`);
}

const hex = (word: number | bigint): string => `0x${word.toString(16)}`;

function describeBytes({ type }: CParameter, bytes: Uint8Array): string {
  if (type === "const char*") return JSON.stringify(new TextDecoder().decode(bytes.slice(0, -1)));
  if (type === "const size_t*") return `[${asWords(bytes).join(" ")}]`;
  if (type.endsWith("_properties*")) return cProperties(bytes, hex);
  const { buffer } = new Uint8Array(bytes.subarray(0, MOST_BYTES));
  const words = bytes.length % 8 === 0
    ? new BigUint64Array(buffer)
    : bytes.length % 4 === 0
    ? new Uint32Array(buffer)
    : new Uint8Array(buffer);
  return cStruct(type, bytes, hex) ??
    `[${[...words].map(hex).join(" ")}${
      bytes.length > MOST_BYTES ? ` … ${bytes.length} bytes` : ""
    }]`;
}

function describe(parameter: CParameter, value: CallArgument): string {
  if (value instanceof Uint8Array) return describeBytes(parameter, value);
  if (value === null) return "NULL";
  return typeof value === "object" ? hex(value.address) : cScalar(parameter.type, value);
}

function traceCall(call: Call): (result: CallResult) => void {
  const { name, parameters, args, storesStatus } = call;
  const before = args.map((value, n) => describe(parameters[n], value));
  write(`${name}(${parameters.map(({ name }, n) => `${name}=${before[n]}`).join(", ")})`);
  for (const source of stringsIn(call, argumentOf(call, "strings"))) {
    write((source ?? "").replace(/^/gm, "  | "));
  }
  return ({ status, address }) => {
    const written = parameters.slice(0, storesStatus ? -1 : undefined).flatMap((parameter, n) => {
      const after = describe(parameter, args[n]);
      return after === before[n] ? [] : `${parameter.name}=${after}`;
    });
    const made = address === undefined ? [] : [address ? hex(address) : "NULL"];
    write(`  = ${[...made, statusName(status), ...written].join(", ")}`);
  };
}

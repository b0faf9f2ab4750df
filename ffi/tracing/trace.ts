/** A list of every OpenCL call. Each is written before it is made, so that a crash leaves its line. */
import { plain } from "../../base/format.ts";
import { constantName, statusName } from "../bindings/errors.ts";
import { PARAMETER_NAMES } from "../bindings/parameter_names.ts";

type Call = (...args: unknown[]) => unknown;

/** Bytes of an array that are shown. */
const MOST_BYTES = 32;

let file: Deno.FsFile | undefined;

/** Adds lines to the trace in one write, so that those of several workers stay whole. */
function write(text: string): void {
  const lines = plain(text).split("\n").map((line) => `${Deno.pid} ${line}\n`);
  file?.writeSync(new TextEncoder().encode(lines.join("")));
}

/** Adds this process's calls to a file. Call it before the library is loaded. */
export function traceCallsTo(path: string): void {
  file = Deno.openSync(path, { append: true, create: true });
}

/** Adds a comment to the trace, if there is one. */
export function traceRemark(text: string): void {
  if (file) write(`# ${text}`);
}

function asBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

function describeBytes(name: string, bytes: Uint8Array): string {
  if (/^(options|kernel_name)$/.test(name)) {
    return JSON.stringify(new TextDecoder().decode(bytes.slice(0, -1)));
  }
  const { buffer } = new Uint8Array(bytes.subarray(0, MOST_BYTES));
  const words = bytes.length % 8 === 0
    ? new BigUint64Array(buffer)
    : bytes.length % 4 === 0
    ? new Uint32Array(buffer)
    : new Uint8Array(buffer);
  const shown = [...words].map((word) => `0x${word.toString(16)}`).join(" ");
  return `[${shown}${bytes.length > MOST_BYTES ? ` … ${bytes.length} bytes` : ""}]`;
}

function describe(name: string, value: unknown): string {
  const bytes = asBytes(value);
  if (bytes) return describeBytes(name, bytes);
  if (value === null) return "NULL";
  if (typeof value === "object") {
    return `0x${Deno.UnsafePointer.value(value as Deno.PointerObject).toString(16)}`;
  }
  const constant = name === "param_name" && constantName(Number(value));
  return constant ? `CL_${constant}` : String(value);
}

function writeSources(count: number, strings: Uint8Array): void {
  for (const address of new BigUint64Array(strings.slice(0, 8 * count).buffer)) {
    const source = Deno.UnsafePointerView.getCString(Deno.UnsafePointer.create(address)!);
    write(source.replace(/^/gm, "  | "));
  }
}

function withTracing(name: string, call: Call): Call {
  const names = PARAMETER_NAMES[name].split(" ");
  return (...args) => {
    const before = args.map((value, index) => describe(names[index], value));
    write(`${name}(${names.map((each, index) => `${each}=${before[index]}`).join(", ")})`);
    // Without lengths, the sources end in a NUL.
    if (name === "clCreateProgramWithSource" && args[3] === null) {
      writeSources(Number(args[1]), asBytes(args[2])!);
    }
    const result = call(...args);
    const written = args.flatMap((value, index) => {
      if (names[index] === "errcode_ret") {
        return value ? statusName(new Int32Array(asBytes(value)!.slice(0, 4).buffer)[0]) : [];
      }
      const after = describe(names[index], value);
      return after === before[index] ? [] : `${names[index]}=${after}`;
    });
    const show = (value: unknown): void =>
      write(
        `  = ${
          [typeof value === "number" ? statusName(value) : describe("", value), ...written].join(
            ", ",
          )
        }`,
      );
    if (result instanceof Promise) result.then(show);
    else show(result);
    return result;
  };
}

/** The symbols themselves or, if there is a trace, ones that write to it. */
export function traced<Symbols extends object>(symbols: Symbols): Symbols {
  if (!file) return symbols;
  const entries = Object.entries(symbols).map((
    [name, call],
  ) => [name, call && withTracing(name, call)]);
  return Object.fromEntries(entries);
}

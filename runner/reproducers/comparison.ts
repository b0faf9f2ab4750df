/** Finding a failed check's wrong value among the driver's outputs, and writing the check as C. */
import { Buffer } from "node:buffer";
import type { Mismatch } from "../../base/result.ts";
import { asBytes, CL, elementTypeOf, numeric, type ScalarName, statusName } from "../../ffi/mod.ts";
import { cValue, hostType, sizeOf } from "./c_data.ts";
import { cLiteral } from "./c_syntax.ts";
import { type Output, type Recorder, recorder } from "./recorder.ts";
import type { RecordedComparison } from "./recording.ts";

type Value = number | bigint;

/** Where a wrong value lies among those that were compared, and what would have been right. */
export interface Probe {
  /** The values as the driver gave them, or a list of the same values. */
  values: ArrayLike<unknown>;
  index: number;
  /** The type of the values, if `values` has only their bytes. */
  type?: string;
  /** The right values as inclusive ranges, or the right text. By default, every value but the wrong one counts as right. */
  right?: readonly (readonly [Value, Value])[] | string;
  /** The value is an address that a call has returned, and must be a multiple of this. */
  alignment?: number;
}

/** A wrong value, and where it is if the check knows. */
export interface ProbedMismatch extends Mismatch {
  probe?: Probe;
}

type Check = Pick<RecordedComparison, "step" | "earlier" | "isOfStatus" | "code">;

const INTEGER_TYPES: readonly ScalarName[] = [
  "uint",
  "int",
  "ulong",
  "long",
  "ushort",
  "short",
  "uchar",
  "char",
];
/** A single value is looked for in this many of the latest outputs. */
const RECENT_OUTPUTS = 8;

/** A probe for one value, with `expected` as the right one if it is of the same kind. */
export function probeFor(values: ArrayLike<unknown>, index: number, expected: unknown): Probe {
  const isNumeric = (value: unknown): boolean => /number|bigint|boolean/.test(typeof value);
  if (typeof expected === "string" && typeof values[index] === "string") {
    return { values, index, right: expected };
  }
  const value = typeof expected === "boolean" ? Number(expected) : expected as Value;
  return { values, index, right: isNumeric(expected) ? [[value, value]] : undefined };
}

function report(
  { what, expected }: Mismatch,
  format: string,
  actual: string,
  isRight: string,
): string[] {
  return [
    `printf("%s\\n  expected %s\\n  actual   ${format}\\n",`,
    `       ${cLiteral(what)}, ${cLiteral(expected)}, ${actual});`,
    `return verdict(${isRight});`,
  ];
}

/** A list of values as the bytes of a type, if that holds them all. */
function encoded(type: ScalarName, values: readonly unknown[]): Uint8Array | undefined {
  const { scalar, size } = numeric(type)!;
  const view = new DataView(new ArrayBuffer(size * values.length));
  const holdsAll = values.every((given, n) => {
    const isWhole = typeof given === "boolean" || (typeof given === "bigint" && size < 8);
    const value = isWhole ? Number(given) : given;
    if (!scalar.accepts(value)) return false;
    scalar.set(view, n * size, value);
    return Number.isNaN(value) || String(scalar.get(view, n * size)) === String(value);
  });
  return holdsAll ? new Uint8Array(view.buffer) : undefined;
}

/** Where a probe's value lies in an output, if it can be told. */
function locateIn(
  output: Output,
  { values, index, type: given, right }: Probe,
): { type: ScalarName; offset: number } | undefined {
  const haystack = Buffer.from(output.bytes.buffer, output.bytes.byteOffset, output.bytes.length);
  const own = ArrayBuffer.isView(values) ? given as ScalarName ?? elementTypeOf(values) : undefined;
  const filling = [...INTEGER_TYPES, "float", "double"] as const;
  const types = own
    ? [own]
    : [output.type, ...filling.filter((type) => sizeOf(type) * values.length === haystack.length)];
  for (const type of types) {
    const needle = asBytes(values) ?? encoded(type, Array.from(values));
    const canBeRight = own || typeof right !== "object" || encoded(type, right.flat()) ||
      /float|double/.test(type);
    if (!needle || !canBeRight || (output.kind !== "data" && needle.length !== haystack.length)) {
      continue;
    }
    const starts: number[] = [];
    for (
      let at = haystack.indexOf(needle);
      at >= 0 && starts.length < 2;
      at = haystack.indexOf(needle, at + 1)
    ) {
      if (at % sizeOf(type) === 0) starts.push(at);
    }
    if (starts.length === 1) {
      return { type: hostType(type), offset: starts[0] + index * sizeOf(type) };
    }
  }
}

function rangeTest(type: ScalarName, [low, high]: readonly [Value, Value]): string {
  if (Number.isNaN(low)) return "isnan(actual)";
  if (low === 0 && high === 0 && /float|double/.test(type)) {
    return `(actual == 0 && ${Object.is(low, 0) ? "!" : ""}signbit(actual))`;
  }
  const [from, to] = [low, high].map((value) =>
    cValue(type, type === "float" ? Math.fround(Number(value)) : value)
  );
  return from === to ? `actual == ${from}` : `(actual >= ${from} && actual <= ${to})`;
}

function checkValue(
  { ledger }: Recorder,
  output: Output,
  mismatch: Mismatch,
  probe: Probe,
): Check | undefined {
  const place = locateIn(output, probe);
  if (!place) return undefined;
  const { type, offset } = place;
  const size = sizeOf(type);
  const seen = numeric(type)!.scalar.get(
    new DataView(output.bytes.buffer, output.bytes.byteOffset),
    offset,
  );
  const ranges = typeof probe.right === "object" ? probe.right : undefined;
  const pointer = size === 8 && typeof ranges?.[0][0] === "bigint"
    ? ledger.resolve(ranges[0][0])
    : undefined;
  const isRight = pointer
    ? `actual == (cl_ulong)(${pointer.code})`
    : ranges
    ? [...new Set(ranges.map((range) => rangeTest(type, range)))].join(" || ")
    : `!(${rangeTest(type, [seen, seen])})`;
  const [format, cast] = /float|double/.test(type)
    ? [`%.${size === 4 ? 9 : 17}g`, ""]
    : type.startsWith("u")
    ? ["%llu", "(unsigned long long)"]
    : ["%lld", "(long long)"];
  const array = type === output.type && !output.isPointer
    ? output.name
    : `((cl_${type} *)${output.name})`;
  return {
    step: output.step,
    earlier: [pointer?.object.creator ?? []].flat(),
    code: [
      `cl_${type} actual = ${array}[${offset / size}];`,
      ...report(
        pointer ? { ...mismatch, expected: "an address that the program knows" } : mismatch,
        format,
        `${cast}actual`,
        isRight,
      ),
    ],
  };
}

function checkText(
  output: Output,
  mismatch: Mismatch,
  { values, index, right }: Probe,
): Check | undefined {
  const text = new TextDecoder().decode(output.bytes).split("\0")[0];
  const bare = (each: unknown): string => String(each).replace(/\s/g, "");
  if (output.kind === "data" || bare(text) !== bare(values[index])) return undefined;
  const actual = `(const char *)${output.name}`;
  // If the check normalised the text, the right raw text is unknown, so the program only looks for the wrong one.
  const isRight = typeof right === "string" && text === values[index]
    ? `!strcmp(${actual}, ${cLiteral(right)})`
    : `strcmp(${actual}, ${cLiteral(text)})`;
  return { step: output.step, code: report(mismatch, "%s", actual, isRight) };
}

/** For a wrong value that cannot be located: the program fails if all `outputs` (the latest first) are as they were. */
function checkWhole(outputs: readonly Output[], { what, expected, actual }: Mismatch): Check {
  const differs = outputs.map(({ name, bytes }) =>
    `checksum(${name}, ${bytes.length}) != ${
      bytes.reduce((hash, byte) => Math.imul(hash, 31) + byte >>> 0, 0)
    }u`
  );
  const [step, ...earlier] = outputs.map(({ step }) => step);
  return {
    step,
    earlier,
    code: [
      "// The check named no single value, so this compares whole outputs with those that failed.",
      `puts(${
        cLiteral(expected ? `${what}: it was ${actual}, and should be ${expected}` : what)
      });`,
      `return verdict(${differs.join(" || ")});`,
    ],
  };
}

function checkStatus({ returned }: Recorder, mismatch: Mismatch): Check | undefined {
  const alike = returned.filter(({ status }) => statusName(status) === mismatch.actual);
  const named = alike.findLast(({ call }) => mismatch.what.match(/cl[A-Z]\w+/)?.[0] === call);
  const found = named ?? alike.at(-1) ?? returned.findLast(({ status }) => status !== CL.SUCCESS);
  if (!found) return undefined;
  const allowed = mismatch.expected.match(/\bCL_\w+/g)?.filter((name) => name.slice(3) in CL) ?? [];
  const log = /^cl(Build|Compile)Program/.test(found.call) && found.subject?.type === "cl_program"
    ? [`print_log(${found.subject.name}, device);`]
    : [];
  const isRight = allowed.map((name) => `status == ${name}`).join(" || ") ||
    `status != ${found.status}`;
  return {
    step: found.step,
    isOfStatus: true,
    code: [...log, ...report(mismatch, "%d", "status", isRight)],
  };
}

function checkAlignment(
  { ledger }: Recorder,
  mismatch: Mismatch,
  { values, index, alignment }: Probe,
): Check | undefined {
  const { object, code } = ledger.resolve(values[index] as bigint) ?? {};
  if (object?.creator === undefined) return undefined;
  return {
    step: object.creator,
    code: report(mismatch, "%p", code!, `(size_t)(${code}) % ${alignment} == 0`),
  };
}

/** The probe that a mismatch's text amounts to, if its wrong value is one number. */
function probeFromText({ expected, actual }: Mismatch): Probe | undefined {
  const parse = (text: string): Value | undefined =>
    /^(-?\d+n?|0x[\da-f]+)$/.test(text)
      ? BigInt(text.replace("n", ""))
      : /^-?[\d.]+(e[-+]?\d+)?$|^NaN$|^-?Infinity$/.test(text)
      ? Number(text)
      : undefined;
  const value = parse(actual);
  const asNumber = (each: Value | undefined): Value | undefined =>
    typeof each === "bigint" && Number.isSafeInteger(Number(each)) ? Number(each) : each;
  return value === undefined
    ? undefined
    : probeFor([asNumber(value)], 0, asNumber(parse(expected)));
}

function findCheck(from: Recorder, mismatch: ProbedMismatch): Check | undefined {
  if (/^(CL_[A-Z_]+|an unknown error)$/.test(mismatch.actual)) return checkStatus(from, mismatch);
  const probe = mismatch.probe ?? probeFromText(mismatch);
  if (probe?.alignment) return checkAlignment(from, mismatch, probe);
  const outputs = from.outputs.filter(({ kind, bytes }) =>
    bytes.length > 0 && (kind !== "poll" || /status/.test(mismatch.what))
  ).toReversed();
  const [latest] = outputs;
  if (!latest) return undefined;
  // If the check names no value, only a read just before the failure can be assumed to be what it checked.
  if (!probe) {
    return from.outputs.at(-1)!.kind === "data" ? checkWhole([latest], mismatch) : undefined;
  }
  const isList = probe.values.length > 1;
  const reads = outputs.filter(({ kind }) => kind === "data");
  // Many answers are 0 or 1, so such a value is looked for only where it most likely came from.
  const isCommon = [0, 1].includes(Number(probe.values[probe.index]));
  const recent = (latest.kind === "data" ? reads : outputs).slice(
    0,
    isCommon && latest.kind !== "data" ? 1 : RECENT_OUTPUTS,
  );
  // A list that was read from the wrong place is also a part of some larger output.
  const isWhole = ({ bytes }: Output): number =>
    Number(bytes.length === asBytes(probe.values)?.length);
  for (const output of isList ? outputs.toSorted((a, b) => isWhole(b) - isWhole(a)) : recent) {
    const check = typeof probe.values[probe.index] === "string"
      ? checkText(output, mismatch, probe)
      : checkValue(from, output, mismatch, probe);
    if (check) return check;
  }
  // A single value may have been derived from several answers, or from a read before them.
  const answers = isList || latest.kind === "data"
    ? []
    : outputs.filter(({ kind, type }) => kind !== "data" && type !== "ulong");
  const sources = [...answers.slice(0, RECENT_OUTPUTS / 2), ...reads.slice(0, 1)];
  return sources.length > 0 ? checkWhole(sources, mismatch) : undefined;
}

/** Writes a failed check into the recording, if there is one. */
export type RecordFailure = () => void;

/** Looks for a check's wrong value now, while the outputs are as the check saw them. */
export function captureFailure(mismatch: ProbedMismatch): RecordFailure | undefined {
  const from = recorder;
  if (!from) return undefined;
  const check = findCheck(from, mismatch);
  const after = from.steps;
  const obstacle = "its check is about no value or status that a call has returned";
  return () => from.write(check ? { comparison: { ...check, after } } : { obstacle });
}

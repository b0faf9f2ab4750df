/** What a simulation's log says about the kernel. */
import { parseOclgrindLog } from "../../../runner/drivers/oclgrind.ts";
import type { Launch } from "../launch.ts";
import { REPORT_BUFFER } from "./helpers.ts";
import { CHECKS } from "./undefined_behaviour.ts";

/** One kind of misbehaviour at one place of a kernel. */
export interface Fault {
  kind: typeof CHECKS[number]["kind"] | "access" | "race" | "divergence" | "unset";
  /** Such as `Read-write data race in local memory`. */
  what: string;
  /** The preprocessed lines that take part. */
  lines: number[];
  /** It only gives an arbitrary value, which is harmless unless a result depends on it. */
  isUnspecified?: boolean;
  /** For an access to one of the launch's memories: its index, and the range of bytes that all such accesses span. */
  bytes?: { memory: number; start: number; end: number };
}

/** Whether a fault counts whatever the results are. */
export const isCertain = ({ isUnspecified }: Fault): boolean => !isUnspecified;

/** Oclgrind's addresses have the number of a buffer in their top 16 bits, and an offset in the rest. */
const OFFSET_BITS = 48n;

/** What Oclgrind reports and every compiler supports. */
const IDIOMS = [
  // A plain read of the value that a compare-and-swap then checks, as in an atomic sum of floats.
  /^Read-write data race(?=[^]* = load )(?=[^]*@_Z\d+atom(ic)?_cmpxchg)/,
  // An array of one element that stands for the rest of a buffer. Accesses beyond the buffer are still reported.
  /^Index \(\d+\) exceeds static array size \([01]\)/,
];

function kindOf(what: string): Fault["kind"] {
  if (/data race/.test(what)) return "race";
  return /^Work-/.test(what) ? "divergence" : "access";
}

/** The distinct faults in a log. */
export function faultsIn(log: string, { memories }: Launch): Fault[] {
  const faults = new Map<string, Fault>();
  for (const { what, lines, globalAddress, size = 1, text } of parseOclgrindLog(log)) {
    if (IDIOMS.some((idiom) => idiom.test(text))) continue;
    let fault: Fault = {
      kind: kindOf(what),
      what,
      lines,
    };
    if (globalAddress !== undefined) {
      const offset = BigInt.asIntN(Number(OFFSET_BITS), globalAddress);
      const [buffer, start] = [Number(globalAddress - offset >> OFFSET_BITS), Number(offset)];
      // The launch's memories are made first, and buffer 0 is the null pointer.
      const memory = buffer - 1;
      if (buffer === REPORT_BUFFER) fault = { ...CHECKS[start & 0xff], lines: [start >> 8] };
      else if (memory in memories) fault.bytes = { memory, start, end: start + size };
    }
    const key = JSON.stringify([fault.what, fault.lines, fault.bytes?.memory]);
    const earlier = faults.get(key)?.bytes;
    if (earlier && fault.bytes) {
      fault.bytes.start = Math.min(fault.bytes.start, earlier.start);
      fault.bytes.end = Math.max(fault.bytes.end, earlier.end);
    }
    faults.set(key, fault);
  }
  return [...faults.values()];
}

/** How the time of a build grows as a pattern is repeated. A build that does not end times out. */
import type { Device } from "../../../ffi/mod.ts";
import { type Fixture, formatNumber, prefersSmall, type Subcase } from "../../../runner/mod.ts";
import { runDirected } from "../../kit/checks/directed_kernel.ts";
import { indices, times } from "../../kit/numbers/inputs.ts";

const REPEATS = { quick: [2, 14], full: [2, 4, 8, 14, 28, 56] };
const ITEMS = 4;
const BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);";
/** The kernel's argument `mask`, whose bits decide the uniform branches. */
const MASK = 0x5b6d_b6db;

/** Code that changes each work-item's `x`. */
interface Pattern {
  /** Prints repeat `n`. In a pattern that nests, `rest` holds the later repeats. */
  print(n: number, rest: string): string;
  /** Returns the group's values after repeat `n`. */
  apply(values: number[], n: number): number[];
}

const bit = (n: number): string => `mask & ${2 ** (n % 31)}`;
const isSet = (n: number): boolean => (MASK >> n % 31 & 1) === 1;
const exchange = (n: number): string =>
  `room[id] = x; ${BARRIER} x += room[(id + 1) % get_local_size(0)] ^ ${n}; ${BARRIER}`;
const exchanged = (values: number[], n: number): number[] =>
  values.map((x, id) => x + (values[(id + 1) % values.length] ^ n) >>> 0);

export const PATTERNS: Readonly<Record<string, Pattern>> = {
  barriersInLoops: {
    print: (n, rest) => `for (uint turn = 0; turn < (mask & 2); turn++) { ${exchange(n)} }${rest}`,
    apply: (values, n) => exchanged(exchanged(values, n), n),
  },
  divergentBranches: {
    print: (n, rest) =>
      `if (x & 4 && x & 1 || x % 3 == 0) out[id] = x = x * 5 + ${n}; else x = x / 2 + 7;${rest}`,
    apply: (values, n) =>
      values.map((x) => (x & 5) === 5 || x % 3 === 0 ? x * 5 + n >>> 0 : (x >>> 1) + 7),
  },
  nestedLoops: {
    print: (n, rest) =>
      `for (uint n${n} = 0; n${n} < (mask & 1); n${n}++) { x = x * 3 + n${n} + ${n};${rest} }`,
    apply: (values, n) => values.map((x) => x * 3 + n >>> 0),
  },
  sharedSubexpressions: {
    print: (n, rest) => `x = (x > ${n} ? x * x : x) + (x ^ x >> 3);${rest}`,
    apply: (values, n) => values.map((x) => (x > n ? Math.imul(x, x) : x) + (x ^ x >>> 3) >>> 0),
  },
  barriersInBranches: {
    print: (n, rest) => `if (${bit(n)}) { ${exchange(n)} }${rest}`,
    apply: (values, n) => isSet(n) ? exchanged(values, n) : values,
  },
};

/** Builds and checks a kernel, and returns how many seconds that took. PoCL finishes compiling at the launch. */
function timeBuild(t: Fixture, { print, apply }: Pattern, repeats: number): number {
  const code = indices(repeats).reduceRight((rest, n) => `\n    ${print(n, rest)}`, "");
  // A constant that is new each time keeps the driver from taking the program from its cache.
  const [salt] = crypto.getRandomValues(new Uint32Array(1));
  const source = `
  kernel void k(global uint *out, uint mask) {
    local uint room[${ITEMS}];
    uint id = get_local_id(0), x = out[id] ^ ${salt}u;${code}
    out[id] = x;
  }`;
  const start = performance.now();
  runDirected(t, {
    source,
    items: ITEMS,
    launch(items, { random }) {
      const inputs = times(items, random.uint32);
      return {
        args: { out: Uint32Array.from(inputs, (x) => x ^ salt), mask: MASK },
        expected: indices(repeats).reduce(apply, inputs),
      };
    },
  });
  return (performance.now() - start) / 1000;
}

/** The devices whose compiler this worker has started. A first build takes longer, and so is not timed. */
const started = new WeakSet<Device>();

/** A subcase for each number of repeats. The result has the times of those that were right. */
export function* growthSubcases(t: Fixture, pattern: Pattern): Generator<Subcase> {
  const timed: [repeats: number, seconds: number][] = [];
  if (!started.has(t.device) && !prefersSmall(t)) timeBuild(t, pattern, 0);
  started.add(t.device);
  for (const repeats of REPEATS[t.level]) {
    yield {
      key: `repeats=${repeats}`,
      run: (t) => void timed.push([repeats, timeBuild(t, pattern, repeats)]),
    };
  }
  if (timed.length === 0) return;
  t.record({ buildSeconds: Object.fromEntries(timed) });
  const parts = timed.map(([repeats, seconds]) => `${formatNumber(seconds)} s for ${repeats}`);
  t.note(`built in ${parts.join(", ")} repeats`);
}

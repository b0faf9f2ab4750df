/** The ways in which a kernel can reach an element beyond a boundary. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { needsType } from "../../kit/device/requirements.ts";
import { paint } from "../../kit/patterns/painter.ts";
import { type Allocation, onOneAllocation } from "./allocation.ts";
import { BOUNDARIES, type Range } from "./boundaries.ts";
import { rangesNear } from "./linear.ts";

/** How work-item `n` exchanges `value` with the element `first + n` of `data`. */
interface Access {
  element: string;
  bytes: number;
  /** Statements that leave the element's old value in `small[n]`. */
  exchange: string;
  /** The indices that it can express. Default: all. */
  indices?: number;
  /** The launch's global offset is `first`. */
  isOffset?: boolean;
}

const at = (place: string): string => `small[n] = ${place}; ${place} = value;`;

const ACCESSES: Readonly<Record<string, Access>> = {
  ulongIndex: { element: "uchar", bytes: 1, exchange: at("data[first + n]") },
  // These must be extended with zeros, and before they are scaled.
  uintIndex: {
    element: "uchar",
    bytes: 1,
    exchange: at("data[(uint)first + n]"),
    indices: 2 ** 32,
  },
  scaledUintIndex: { element: "ushort", bytes: 2, exchange: at("data[(uint)first + n]") },
  scaledIntIndex: { element: "uint4", bytes: 16, exchange: at("data[(int)first + (int)n]") },
  globalId: { element: "uchar", bytes: 1, exchange: at("data[get_global_id(0)]"), isOffset: true },
  vload: {
    element: "uint4",
    bytes: 16,
    exchange: `small[n] = vload4(first + n, (global uint *)data);
      vstore4(value, first + n, (global uint *)data);`,
  },
  atomic: {
    element: "uint",
    bytes: 4,
    exchange: "small[n] = atomic_xchg(data + first + n, value);",
  },
};

const SOURCE = Object.entries(ACCESSES).map(([name, { element, exchange }]) => `
  kernel void by_${name}(global ${element} *data, ulong first, global ${element} *small) {
    uint n = get_global_id(0) - get_global_offset(0);
    ${element} value = small[n];
    ${exchange}
  }`).join("");

function checkAccess(allocation: Allocation, name: string, range: Range): void {
  const { t, memory, inspector } = allocation;
  skipFor(t, needsType(t.device, "ulong"));
  const { bytes, isOffset } = ACCESSES[name];
  const first = range.offset / bytes;
  const small = t.context.createBuffer(range.size);
  const seed = t.random.uint32();
  paint(t, small, seed);
  const old = allocation.paint(range);
  allocation.expectWrites([range], () => {
    t.queue.run(t.kernel(SOURCE, `by_${name}`), [memory, BigInt(first), small], {
      global: range.size / bytes,
      offset: isOffset ? first : undefined,
    });
    return [{ seed }];
  });
  inspector.verify("the loaded elements", small, { seed: old }, { origin: range.offset });
}

/** Each access, across each boundary and beyond it. */
export function* indexSubcases(t: Fixture): Generator<Subcase> {
  for (const [label, boundary] of BOUNDARIES) {
    const trials = Object.entries(ACCESSES)
      .filter(([, { bytes, indices = Infinity }]) => boundary / bytes < indices)
      .flatMap(([name]) =>
        Object.entries(rangesNear(boundary)).map(([place, range]) => ({
          key: `${label}/${name}/${place}`,
          reach: range,
          run: (allocation: Allocation) => checkAccess(allocation, name, range),
        }))
      );
    yield* onOneAllocation(t, "buffer", boundary, trials);
  }
}

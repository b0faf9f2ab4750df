/** Running a kernel that was written by hand. Its failure shows the kernel and its inputs. */
import type { Argument, Device } from "../../../ffi/mod.ts";
import { announceKernel, type Fixture, type Subcase } from "../../../runner/mod.ts";
import { groupSize } from "../device/launch_sizes.ts";
import { pick } from "../numbers/inputs.ts";
import { findWrongValues, skipFor } from "./expect.ts";

type Values = Int32Array<ArrayBuffer> | Uint32Array<ArrayBuffer> | Float32Array<ArrayBuffer>;

/** One launch of a directed kernel. */
export interface DirectedLaunch {
  /** By the names of its parameters, in their order. An array becomes a buffer. */
  args: Readonly<Record<string, Values | Argument>>;
  /** What the buffer `out` holds afterwards. Where a value is `undefined`, any will do. */
  expected: readonly (number | undefined)[];
  /** Default: one group of the size that was offered. */
  global?: number | number[];
  local?: number | number[];
}

/** A kernel named `k`, with a buffer named `out`. */
export interface DirectedKernel {
  source: string;
  flags?: string;
  /** The reason to skip it on a device. */
  requires?(device: Device): string | false;
  /** The size of group that it wants. It is offered the largest power of two up to that. Default: 64. */
  items?: number;
  launch(items: number, t: Fixture): DirectedLaunch;
}

const MOST_SHOWN = 16;

/** Cells that no kernel of these writes by chance. */
export const UNTOUCHED = 0x5a5a5a5a;

/** Room for results. */
export const untouched = (length: number): Uint32Array<ArrayBuffer> =>
  new Uint32Array(length).fill(UNTOUCHED);

function describeArgument(value: Values | Argument): string {
  if (!ArrayBuffer.isView(value)) return JSON.stringify(value);
  const values = value as Values;
  return `{${values.subarray(0, MOST_SHOWN).join(", ")}${values.length > MOST_SHOWN ? ", …" : ""}}`;
}

/** Builds and launches a kernel, and fails unless its results are right. */
export function runDirected(
  t: Fixture,
  { source, flags, requires, items: wanted = 64, launch }: DirectedKernel,
): void {
  skipFor(t, requires?.(t.device));
  const built = flags ? `, built with ${flags}` : "";
  announceKernel(t, `before its launch${built}:${source}`);
  const kernel = t.kernel(source, "k", flags);
  const items = groupSize(t, kernel, wanted);
  const { args, expected, ...sizes } = launch(items, t);
  const shape = sizes.global ? { ...sizes, global: sizes.global } : { global: items, local: items };
  const out = t.context.createBuffer(args.out as Values);
  const given = Object.entries(args).map(([name, value]) =>
    name === "out"
      ? out
      : ArrayBuffer.isView(value)
      ? t.context.createBuffer(value as Values)
      : value
  );
  const inputs = Object.entries(args).filter(([, value]) => (value as Values)[0] !== UNTOUCHED)
    .map(([name, value]) => `\n${name} = ${describeArgument(value)}`);
  const groups = shape.local ? ` in groups of ${[shape.local].flat().join(" × ")}` : "";
  const workItems = `${[shape.global].flat().join(" × ")} work-items${groups}`;
  const description = `${workItems}${built}${flags ? "," : ""} of${source}${inputs.join("")}`;
  announceKernel(t, description);
  t.queue.run(kernel, given, shape);
  const actual = t.queue.read(out, (args.out as Values).slice());
  findWrongValues(t, expected, actual, (index) => `out[${index}]`).concludeAbout(
    "the results",
    expected.length,
    `, on ${description}`,
  );
}

/** A subcase for each kernel of a table. */
export function kernelSubcases(kernels: Readonly<Record<string, DirectedKernel>>): Subcase[] {
  return Object.entries(kernels).map(([key, kernel]) => ({
    key,
    run: (t) => runDirected(t, kernel),
  }));
}

/** One computation, in the ways that programs write it. */
export interface Idiom extends Omit<DirectedKernel, "source"> {
  /** The source of each spelling, by its name. */
  spellings: Readonly<Record<string, string>>;
}

/** A subcase for one seeded spelling of each idiom; in a wide run, for every spelling. */
export function idiomSubcases(t: Fixture, idioms: Readonly<Record<string, Idiom>>): Subcase[] {
  return Object.entries(idioms).flatMap(([name, { spellings, ...kernel }]) => {
    const all = Object.entries(spellings);
    const seeded = pick(t.random, all);
    return (t.wide ? all : [seeded]).map(([spelling, source]) => ({
      key: `${name}/${spelling}`,
      run: (t: Fixture) => runDirected(t, { ...kernel, source }),
    }));
  });
}

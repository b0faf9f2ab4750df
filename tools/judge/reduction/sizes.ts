/** Shrinks a launch's groups, buffers and images. */
import { type ImageArgument, type Launch, type LaunchMemory, volumeOf } from "../launch.ts";
import type { Search } from "./search.ts";

/** One size of a launch. */
interface Size {
  value: number;
  /** It stays a multiple of this, and at least this. */
  step: number;
  /** The launch with another value for it. */
  with(value: number): Launch;
}

/** A cut at a multiple of this many bytes splits no scalar. */
const LARGEST_SCALAR = 8;

/** Shrinks the search's best launch, with a few tries for each size, until `end` aborts. */
export async function shrinkSizes(search: Search, end: AbortSignal): Promise<void> {
  const attempt = async (candidate: Launch): Promise<boolean> =>
    !end.aborted && await search.attempt(withoutUnusedMemory(candidate));

  /** Tries the least value, and then bisects the number of halvings. */
  async function shrink(size: Size | undefined): Promise<void> {
    const values = size ? halvings(size) : [];
    let [low, high, next] = [0, values.length, 0];
    while (size && low < high && !end.aborted) {
      if (await attempt(size.with(values[next]))) high = next;
      else low = next + 1;
      next = (low + high) >> 1;
    }
  }

  const dimensions = [...search.best.global.keys()];
  for (const dimension of dimensions) await shrink(globalSize(search.best, dimension));
  for (const dimension of dimensions) await shrink(groupSize(search.best, dimension));
  if (search.best.offset?.some((offset) => offset > 0)) {
    const { offset: _, ...withoutOffset } = search.best;
    await attempt(withoutOffset);
  }
  if (withoutUnusedMemory(search.best) !== search.best) await attempt(search.best);
  for (let index = 0; index < search.best.args.length; index++) {
    await shrink(bufferSize(search.best, index));
    for (const axis of [0, 1, 2]) await shrink(imageSize(search.best, index, axis));
  }
}

/** What halving a size again and again gives, with the least first. */
function halvings({ value, step }: Size): number[] {
  const values: number[] = [];
  while (value > step) values.unshift(value = Math.ceil(value / step / 2) * step);
  return values;
}

function globalSize(launch: Launch, dimension: number): Size {
  return {
    value: launch.global[dimension],
    step: launch.local?.[dimension] ?? 1,
    with: (value) => ({ ...launch, global: launch.global.with(dimension, value) }),
  };
}

/** The number of groups stays as it is. */
function groupSize(launch: Launch, dimension: number): Size | undefined {
  const { global, local } = launch;
  if (!local) return;
  const scaled = (value: number): number => Math.ceil(global[dimension] * value / local[dimension]);
  return {
    value: local[dimension],
    step: 1,
    with: (value) => ({
      ...launch,
      global: global.with(dimension, scaled(value)),
      local: local.with(dimension, value),
    }),
  };
}

function bufferSize(launch: Launch, index: number): Size | undefined {
  const buffer = launch.args[index];
  if (buffer?.kind !== "buffer") return;
  return {
    value: buffer.size,
    step: LARGEST_SCALAR,
    with: (size) => ({ ...launch, args: launch.args.with(index, { ...buffer, size }) }),
  };
}

/** An image is cropped in all the arguments that pass it. One that shares its memory otherwise stays. */
function imageSize(launch: Launch, index: number, axis: number): Size | undefined {
  const image = launch.args[index];
  if (image?.kind !== "image" || axis >= image.extent.length) return;
  const users = launch.args.filter((arg) => "memory" in arg && arg.memory === image.memory);
  if (users.some((arg) => arg.kind !== "image" || `${arg.extent}` !== `${image.extent}`)) return;
  return {
    value: image.extent[axis],
    // Some drivers refuse a 3D image of one slice.
    step: image.type === "3D" && axis === 2 ? 2 : 1,
    with(value): Launch {
      const extent = image.extent.with(axis, value);
      const memory = cropped(launch.memories[image.memory], image, axis, value);
      return {
        ...launch,
        args: launch.args.map((arg) => users.includes(arg) ? { ...arg, extent } : arg),
        memories: launch.memories.with(image.memory, memory),
      };
    },
  };
}

/** The memory of an image that has only `length` pixels along an axis. They keep their coordinates. */
function cropped(
  memory: LaunchMemory,
  { extent }: ImageArgument,
  axis: number,
  length: number,
): LaunchMemory {
  const runs = volumeOf(extent.slice(axis + 1));
  const before = memory.bytes.length / runs;
  const after = before / extent[axis] * length;
  if (runs === 1) return startOf(memory, after);
  const bytes = new Uint8Array(runs * after);
  for (let run = 0; run < runs; run++) {
    bytes.set(memory.bytes.subarray(run * before, run * before + after), run * after);
  }
  // These are no longer the first values of a seeded range.
  return { bytes };
}

/** The first bytes of a memory. Its seeded range still gives them, unless the cut splits a value. */
function startOf(memory: LaunchMemory, length: number): LaunchMemory {
  if (length >= memory.bytes.length) return memory;
  const bytes = memory.bytes.slice(0, length);
  return length % LARGEST_SCALAR === 0 ? { ...memory, bytes } : { bytes };
}

/**
 * The launch without the memories, and the ends of memories, that no argument has. If there are
 * none, it is the same object.
 */
function withoutUnusedMemory(launch: Launch): Launch {
  const ends = launch.memories.map(() => 0);
  for (const arg of launch.args) {
    if (!("memory" in arg)) continue;
    const end = arg.kind === "buffer" ? arg.offset + arg.size : Infinity;
    ends[arg.memory] = Math.max(ends[arg.memory], end);
  }
  if (launch.memories.every(({ bytes }, index) => ends[index] >= bytes.length)) return launch;
  const used = [...ends.keys()].filter((index) => ends[index] > 0);
  return {
    ...launch,
    args: launch.args.map((arg) =>
      "memory" in arg ? { ...arg, memory: used.indexOf(arg.memory) } : arg
    ),
    memories: used.map((index) => startOf(launch.memories[index], ends[index])),
  };
}

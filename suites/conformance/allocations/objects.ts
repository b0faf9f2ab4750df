/** The three kinds of object that `allocations` fills and checks, one stretch at a time. */
import { CL, type Event, type Image, type Memory, type Queue } from "../../../ffi/mod.ts";
import { type Fixture, MiB } from "../../../runner/mod.ts";
import { COMPARE, Inspector } from "../../kit/patterns/painter.ts";
import { asWords, failOn, paintHost, verifyHost, wordAt } from "../../kit/patterns/pattern.ts";
import { type Count, launchShape, requirePlantedErrors, Tally } from "../../kit/patterns/tally.ts";
import { imageShape, type Limits, PIXEL } from "./plan.ts";

const SOURCE = `${COMPARE}
  #define PLACE(i) (int2)((i) % width, top + (i) / width)

  kernel void paint_rows(write_only image2d_t image, uint width, uint top, uint count, uint seed) {
    EACH(i, count) write_imageui(image, PLACE(i), QUAD(seed, i));
  }

  kernel void inspect_rows(read_only image2d_t image, uint width, uint top, uint count, uint seed,
                           global uint *tally) {
    const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    uint seen = 0, wrong = 0, first_wrong = UINT_MAX;
    EACH(i, count) COMPARE(read_imageui(image, exact, PLACE(i)), QUAD(seed, i), i)
    report(tally, seen, wrong, first_wrong);
  }
`;

const FORMAT = { order: CL.RGBA, dataType: CL.UNSIGNED_INT32 };

/** The most bytes in one stretch, unless a single row has more. */
export const STRETCH: number = 32 * MiB;

/** Part of an object, in bytes, and the seed of the pattern that belongs there. */
export interface Stretch {
  offset: number;
  size: number;
  seed: number;
}

/** One allocated object. */
export interface Allocation {
  memory: Memory;
  bytes: number;
  /** Stretches are whole multiples of this many bytes. */
  grain: number;
  /** Enqueues the filling of all of it with zeros. */
  clear(): void;
  /** Puts the pattern there. `source` gives it in host memory. Returns the event if it is pending. */
  fill(stretch: Stretch, source: () => Uint8Array, blocking: boolean): Event | void;
  verify(what: string, stretch: Stretch): void;
}

/**
 * Prepares the checking kernels on a queue, and returns a function that allocates an object of
 * about a given size.
 */
export type Kind = (t: Fixture, queue: Queue, limits: Limits) => (bytes: number) => Allocation;

export const buffers: Kind = (t, queue) => {
  const inspector = new Inspector(t, queue);
  return (bytes) => {
    const buffer = queue.context.createBuffer(Math.floor(bytes / PIXEL) * PIXEL);
    return {
      memory: buffer,
      bytes: buffer.size,
      grain: PIXEL,
      clear: () => queue.fill(buffer, Uint32Array.of(0)),
      fill: ({ offset }, source, blocking) =>
        blocking
          ? queue.write(buffer, source(), { offset })
          : queue.startWrite(buffer, source(), { offset, event: true }),
      verify: (what, { seed, ...range }) => inspector.verify(what, buffer, { seed }, range),
    };
  };
};

function makeImage(
  queue: Queue,
  limits: Limits,
  bytes: number,
  access: "read_only" | "write_only",
): Pick<Allocation, "bytes" | "grain" | "clear"> & { memory: Image } {
  const { width, height } = imageShape(bytes, limits.image!);
  const memory = queue.context.createImage({ type: "2D", format: FORMAT, width, height, access });
  return {
    memory,
    bytes: width * height * PIXEL,
    grain: width * PIXEL,
    clear: () => queue.fillImage(memory, new Uint32Array(4)),
  };
}

/** A stretch as rows of an image. */
function asImageRows(
  image: Image,
  { offset, size }: Stretch,
): { origin: number[]; region: number[] } {
  const [width] = image.extent;
  return { origin: [0, offset / PIXEL / width], region: [width, size / PIXEL / width] };
}

/** A stretch as the first arguments of the kernels above. */
function kernelArguments(image: Image, { offset, size, seed }: Stretch): [Image, ...number[]] {
  const [width] = image.extent;
  return [image, width, offset / PIXEL / width, size / PIXEL, seed];
}

export const readImages: Kind = (t, queue, limits) => {
  const tally = new Tally(t, queue);
  const kernel = t.kernel(SOURCE, "inspect_rows");
  const count = (image: Image, stretch: Stretch): Count =>
    tally.count(kernel, kernelArguments(image, stretch), stretch.size / PIXEL, stretch.size / 4);

  const data = new Uint8Array(64 * PIXEL);
  const seed = t.random.uint32();
  paintHost(data, seed);
  const planted = [t.random.integer(0, 254), 255];
  for (const index of planted) asWords(data)[index] ^= 1;
  const shape = { type: "2D", format: FORMAT, width: 8, height: 8, access: "read_only" } as const;
  using trial = queue.context.createImage({ ...shape, data });
  requirePlantedErrors(count(trial, { offset: 0, size: data.length, seed }), planted);

  return (bytes) => {
    const made = makeImage(queue, limits, bytes, "read_only");
    const image = made.memory;
    return {
      ...made,
      fill: (stretch, source, blocking) =>
        blocking
          ? queue.writeImage(image, source(), asImageRows(image, stretch))
          : queue.startWriteImage(image, source(), { ...asImageRows(image, stretch), event: true }),
      verify(what, stretch): void {
        const { wrong, first } = count(image, stretch);
        if (wrong === 0) return;
        const words = queue.readImage(
          image,
          new Uint32Array(stretch.size / 4),
          asImageRows(image, stretch),
        );
        const expected = wordAt(stretch, first);
        const actual = words[first] ?? 0;
        const offset = stretch.offset + 4 * first;
        failOn(what, { offset, expected, actual, wrong, seen: words.length });
      },
    };
  };
};

export const writeImages: Kind = (t, queue, limits) => {
  const inspector = new Inspector(t, queue);
  const kernel = t.kernel(SOURCE, "paint_rows");
  const staging = queue.context.createBuffer(Math.min(STRETCH, limits.allocation));
  queue.fill(staging, Uint32Array.of(0));
  return (bytes) => {
    const made = makeImage(queue, limits, bytes, "write_only");
    const image = made.memory;
    return {
      ...made,
      fill(stretch, _source, blocking): Event {
        const launch = { ...launchShape(t, kernel, stretch.size / PIXEL), event: true } as const;
        const painted = queue.run(kernel, kernelArguments(image, stretch), launch);
        if (blocking) painted.wait();
        return painted;
      },
      verify(what, stretch): void {
        const { offset, size, seed } = stretch;
        const { origin, region: [width, rows] } = asImageRows(image, stretch);
        queue.copyImageToBuffer(image, staging, { origin, region: [width, rows] });
        inspector.verify(what, staging, { seed }, { size, origin: offset });

        const row = t.random.integer(0, rows - 1);
        const place = { origin: [0, origin[1] + row], region: [width, 1] };
        const pixels = queue.readImage(image, new Uint8Array(made.grain), place);
        verifyHost(`${what}, row ${origin[1] + row}`, pixels, { seed: seed + row * width * 4 });
      },
    };
  };
};

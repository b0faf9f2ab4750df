/** The commands that take an offset and a size, on buffers, sub-buffers and shared memory. */
import { Buffer, CL, type Image, type SharedMemory } from "../../../ffi/mod.ts";
import { type Fixture, MiB, type Subcase } from "../../../runner/mod.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { groupSize } from "../../kit/device/launch_sizes.ts";
import { needsImages } from "../../kit/device/requirements.ts";
import { kernelFor, paint } from "../../kit/patterns/painter.ts";
import { MIX, paintHost, verifyHost } from "../../kit/patterns/pattern.ts";
import {
  allocate,
  type Allocation,
  type Contents,
  hostArray,
  onOneAllocation,
  type Trial,
} from "./allocation.ts";
import { BOUNDARIES, PAGE, type Range, requireBrevity, timeOf } from "./boundaries.ts";

/** The object that a command is given, and the range within that. */
interface Target extends Range {
  t: Fixture;
  allocation: Allocation;
  memory: Buffer | SharedMemory;
}

/** A command either writes its range, or reads it and verifies that it got the pattern of `seed`. */
type Command =
  & { /** Where it needs as much memory again. */ copy?: "device" | "host" }
  & ({ write(target: Target): Contents } | { read(source: Target, seed: number): void });

const SOURCE = `${MIX}
  kernel void store(global uint4 *data, uint start, uint seed) {
    data[start + get_global_id(0)] = QUAD(seed, (uint)get_global_id(0));
  }`;

/** The bytes of a launch that shows how long a large one will take. */
const PROBE = 64 * MiB;

/** A command that writes the pattern of a new seed. */
const seeded = (write: (target: Target, seed: number) => void) => (target: Target): Contents => {
  const seed = target.t.random.uint32();
  write(target, seed);
  return { seed };
};

/** A second object of the target's kind and size, which holds the pattern of `seed`. */
function partner({ t, memory, size }: Target, seed: number): Buffer | SharedMemory {
  const other = allocate(t.context, memory instanceof Buffer ? "buffer" : "svm", size);
  paint(t, other, seed);
  return other;
}

function paintedArray({ t, size }: Target, seed: number): Uint8Array {
  const bytes = hostArray(t, size);
  paintHost(bytes, seed);
  return bytes;
}

const fill = (period: number): Command => ({
  write({ t, memory, offset, size }): Contents {
    // Fresh memory holds zeros, which must not pass for the pattern.
    const pattern = Uint8Array.from({ length: period }, () => t.random.integer(1, 255));
    t.queue.fill(memory, pattern, { offset, size });
    return { fill: pattern };
  },
});

const COMMANDS: Readonly<Record<string, Command>> = {
  // Drivers have a path for each scalar size, and one for vectors.
  ...Object.fromEntries(
    [1, 2, 4, 8, 128].map((period) => [`fill/pattern=${period}`, fill(period)]),
  ),
  kernel: {
    write: seeded(({ t, memory, offset, size }, seed) => {
      const kernel = kernelFor(t, memory, SOURCE, "store");
      const store = (bytes: number): void =>
        t.queue.run(kernel, [memory, offset / 16, seed], {
          global: bytes / 16,
          local: groupSize(t, kernel),
        });
      if (size > PROBE) requireBrevity(t, timeOf(t, () => store(PROBE)) * size / PROBE);
      store(size);
    }),
  },
  write: {
    copy: "host",
    write: seeded((target, seed) =>
      target.t.queue.write(target.memory, paintedArray(target, seed), { offset: target.offset })
    ),
  },
  read: {
    copy: "host",
    read({ t, memory, offset, size }, seed): void {
      verifyHost("the bytes read", t.queue.read(memory, hostArray(t, size), { offset }), { seed });
    },
  },
  mapToWrite: {
    copy: "host",
    write: seeded(({ t, memory, offset, size }, seed) => {
      using mapping = t.queue.map(memory, { offset, size, access: "overwrite" });
      paintHost(mapping.bytes, seed);
    }),
  },
  mapToRead: {
    copy: "host",
    read({ t, memory, offset, size }, seed): void {
      using mapping = t.queue.map(memory, { offset, size, access: "read" });
      verifyHost("the mapped bytes", mapping.bytes, { seed });
    },
  },
  copyTo: {
    copy: "device",
    write: seeded((target, seed) =>
      target.t.queue.copy(partner(target, seed), target.memory, { targetOffset: target.offset })
    ),
  },
  copyFrom: {
    copy: "device",
    read(source, seed): void {
      const { t, allocation, memory, offset, size } = source;
      const copy = partner(source, t.random.uint32());
      t.queue.copy(memory, copy, { offset, size });
      allocation.inspector.verify("the copy", copy, { seed }, { origin: offset });
    },
  },
};

/** An image with a row for each page of the range, which holds the pattern of `seed`. */
function paintedImage(target: Target, seed: number): Image {
  const { t, size } = target;
  skipFor(t, needsImages(t.device));
  const format = { order: CL.RGBA, dataType: CL.UNSIGNED_INT32 };
  const image = t.context.createImage({
    type: "2D",
    format,
    width: PAGE / 16,
    height: size / PAGE,
  });
  t.queue.writeImage(image, paintedArray(target, seed));
  return image;
}

/** The commands between an image and a buffer. */
const IMAGE_COMMANDS: Readonly<Record<string, Command>> = {
  copyFromImage: {
    write: seeded((target, seed) => {
      const { t, memory, offset } = target;
      t.queue.copyImageToBuffer(paintedImage(target, seed), memory as Buffer, { offset });
    }),
  },
  copyToImage: {
    read(source, seed): void {
      const { t, memory, offset, size } = source;
      const image = paintedImage(source, t.random.uint32());
      t.queue.copyBufferToImage(memory as Buffer, image, { offset });
      verifyHost("the image", t.queue.readImage(image, new Uint8Array(size)), { seed });
    },
  },
};

type View = "buffer" | "subBuffer" | "svm";

function runCommand(allocation: Allocation, view: View, command: Command, range: Range): void {
  const { t, memory } = allocation;
  using part = view === "subBuffer" ? (memory as Buffer).subBuffer(range) : undefined;
  const target = { t, allocation, ...range, memory, ...part && { memory: part, offset: 0 } };
  if ("write" in command) allocation.expectWrites([range], () => [command.write(target)]);
  else command.read(target, allocation.paint(range));
}

/** Each view's commands on each of a boundary's ranges. */
function* linearSubcases(
  t: Fixture,
  commands: Record<View, Readonly<Record<string, Command>>>,
  rangesAt: (boundary: number) => Record<string, Range>,
): Generator<Subcase> {
  for (const [name, boundary] of BOUNDARIES) {
    const trials = (view: View): Trial[] =>
      Object.entries(commands[view]).flatMap(([label, command]) =>
        Object.entries(rangesAt(boundary)).map(([place, range]) => ({
          key: `${name}/${view}/${label}/${place}`,
          reach: range,
          extra: command.copy && { [command.copy]: range.size },
          run: (allocation) => runCommand(allocation, view, command, range),
        }))
      );
    yield* onOneAllocation(t, "buffer", boundary, [...trials("buffer"), ...trials("subBuffer")]);
    yield* onOneAllocation(t, "svm", boundary, trials("svm"));
  }
}

/** Two pages on either side of a boundary. */
export const rangesNear = (boundary: number): Record<string, Range> => ({
  across: { offset: boundary - PAGE, size: 2 * PAGE },
  beyond: { offset: boundary + PAGE, size: 2 * PAGE },
});

/** Small commands at large offsets. */
export function offsetSubcases(t: Fixture): Iterable<Subcase> {
  const onBuffers = { ...COMMANDS, ...IMAGE_COMMANDS };
  return linearSubcases(t, { buffer: onBuffers, subBuffer: onBuffers, svm: COMMANDS }, rangesNear);
}

/** Commands whose size is a boundary, or a little more. */
export function sizeSubcases(t: Fixture): Iterable<Subcase> {
  // At these sizes, the two directions of a copy are the same command.
  const { copyFrom: _, ...commands } = COMMANDS;
  const subBuffer = { kernel: COMMANDS.kernel };
  return linearSubcases(t, { buffer: commands, subBuffer, svm: commands }, (boundary) => ({
    exactly: { offset: 0, size: boundary },
    longer: { offset: PAGE, size: boundary + 2 * PAGE },
  }));
}

/** Memory on the device, and a model of what it must hold. */
import {
  type Buffer,
  type BufferOptions,
  type CommandBuffer,
  type Context,
  type Kernel,
  pageAligned,
  type Queue,
  type SharedMemory,
} from "../../../ffi/mod.ts";
import { type Fixture, type ProbedMismatch, probeFor, type Random } from "../../../runner/mod.ts";
import { limit } from "../../kit/device/limits.ts";
import { randomBytes } from "../../kit/numbers/inputs.ts";

/** How one piece of memory is made: a buffer, with or without contents, or shared memory. */
export type Allocation = (BufferOptions & { empty?: boolean }) | { shared: "coarse" | "fine" };

const ACCESS = {
  read_only: "only read",
  write_only: "only write",
  read_write: "read and write",
  none: "not access",
};

/** Such as `a pinned buffer copied from a host array, which kernels may only read`. */
export function describeAllocation(allocation: Allocation): string {
  if ("shared" in allocation) return `${allocation.shared}-grained shared memory`;
  const { pinned, inPlace, empty, access, hostAccess } = allocation;
  const origin = inPlace
    ? "stored in a host array"
    : empty
    ? "filled by a write"
    : "copied from a host array";
  const rules = [
    ...access ? [`kernels may ${ACCESS[access]}`] : [],
    ...hostAccess ? [`the host may ${ACCESS[hostAccess]}`] : [],
  ];
  const buffer = `a ${pinned ? "pinned " : ""}buffer ${origin}`;
  return rules.length > 0 ? `${buffer}, which ${rules.join(" and ")}` : buffer;
}

/** A whole allocation, or a part of one. */
export interface View {
  /** For messages, such as `A` or `A.sub1`. */
  name: string;
  allocation: number;
  offset: number;
  size: number;
}

/**
 * The allocations and views that commands work on. It is plain data, so that a sequence can be
 * replayed on fresh memory.
 */
export interface Layout {
  allocations: readonly Allocation[];
  views: readonly View[];
}

/** A layout in which each allocation has an odd size, and two overlapping sub-buffers. */
export function randomLayout(t: Fixture, allocations: readonly Allocation[]): Layout {
  const unit = limit(t, "memBaseAddrAlign") / 8;
  const views = allocations.flatMap((_, allocation) => {
    const name = "ABCD"[allocation];
    return [
      { name, allocation, offset: 0, size: 2 * unit + 2051 },
      { name: `${name}.sub1`, allocation, offset: unit, size: unit + 1029 },
      { name: `${name}.sub2`, allocation, offset: 2 * unit, size: 2051 },
    ];
  });
  return { allocations, views };
}

const FLIP = `
  kernel void flip(global uchar *bytes, uint mask) {
    bytes[get_global_id(0)] ^= mask;
  }`;

/** Where commands run. */
export interface Stage {
  context: Context;
  /** They begin on the first of these. */
  queues: readonly Queue[];
  /** A kernel that flips some bits of each byte. */
  flip(): Kernel;
}

/** The fixture's own queue. */
export const plainStage = (t: Fixture): Stage => ({
  context: t.context,
  queues: [t.queue],
  flip: () => t.kernel(FLIP, "flip"),
});

/** A queue on each device of a context. */
export function stageOnDevices(context: Context): Stage {
  const kernel = context.build(FLIP).kernel("flip");
  return {
    context,
    queues: context.devices.map((device) => context.createQueue({ device })),
    flip: () => kernel,
  };
}

/** What takes the commands that need no host memory: a queue, or a command buffer. */
export type CommandSink = Pick<CommandBuffer, "fill" | "copy" | "copyRect" | "run">;

/** One reading that differs from the model: its first wrong byte, and how many of its bytes are wrong. */
export interface WrongBytes {
  first: ProbedMismatch;
  wrong: number;
  total: number;
}

/** A layout's memory on the device and in the model. */
export class ModelledMemory implements Disposable {
  /** The queue that the next command goes to. */
  queue: Queue;
  /** Where commands are recorded, if they are not enqueued. */
  recording: CommandSink | undefined;
  readonly stage: Stage;
  readonly #context: Context;
  readonly #layout: Layout;
  readonly #models: Uint8Array<ArrayBuffer>[];
  readonly #memories = new Map<View, Buffer | SharedMemory>();
  readonly #readings: { what: string; expected: Uint8Array; actual: Uint8Array }[] = [];

  constructor(stage: Stage, layout: Layout, random: Random) {
    this.stage = stage;
    this.queue = stage.queues[0];
    this.#context = stage.context.scope();
    this.#layout = layout;
    this.#models = this.#wholes.map(({ size }) => randomBytes(random, size));
    this.#wholes.forEach((whole, n) => {
      const memory = this.#allocate(layout.allocations[n], this.#models[n]);
      for (const view of layout.views.filter(({ allocation }) => allocation === n)) {
        const { offset, size } = view;
        const part = (): Buffer | SharedMemory =>
          "from" in memory ? memory.from(offset) : memory.subBuffer({ offset, size });
        this.#memories.set(view, view === whole ? memory : part());
      }
    });
  }

  get #wholes(): View[] {
    return this.#layout.views.filter(({ offset }) => offset === 0);
  }

  #allocate(allocation: Allocation, contents: Uint8Array): Buffer | SharedMemory {
    const context = this.#context;
    if ("shared" in allocation) {
      const memory = context.createSharedMemory(contents.length, {
        fine: allocation.shared === "fine",
      });
      this.queue.write(memory, contents);
      return memory;
    }
    const { empty, ...options } = allocation;
    const array = options.inPlace ? pageAligned(contents.length) : new Uint8Array(contents.length);
    array.set(contents);
    const buffer = context.createBuffer(empty ? array.length : array, options);
    if (empty) this.queue.write(buffer, contents);
    // A buffer that was given a copy must not look at the array again.
    if (!options.inPlace) array.fill(0);
    return buffer;
  }

  /** A view's memory on the device. */
  memory(view: View): Buffer | SharedMemory {
    return this.#memories.get(view)!;
  }

  /** The bytes that a view must hold. */
  model({ allocation, offset, size }: View): Uint8Array {
    return this.#models[allocation].subarray(offset, offset + size);
  }

  get sink(): CommandSink {
    return this.recording ?? this.queue;
  }

  /** Notes what an array must hold when the commands so far have ended. */
  expect(what: string, expected: Uint8Array, actual: Uint8Array): void {
    this.#readings.push({ what, expected: expected.slice(), actual });
  }

  /** Reads all the memory back, and returns the first byte that was wrong there or in any reading. */
  firstMismatch(): WrongBytes | undefined {
    this.#wholes.forEach((whole, n) => {
      const allocation = this.#layout.allocations[n];
      let memory = this.memory(whole);
      if ("hostAccess" in allocation) {
        memory = this.#context.createBuffer(whole.size);
        this.queue.copy(this.memory(whole), memory);
      }
      this.expect(
        `${whole.name} at the end`,
        this.model(whole),
        this.queue.read(memory, new Uint8Array(whole.size)),
      );
    });
    this.queue.drain();
    for (const { what, expected, actual } of this.#readings) {
      const index = expected.findIndex((byte, n) => byte !== actual[n]);
      if (index < 0) continue;
      const first = {
        what: `byte ${index} of ${what}`,
        expected: String(expected[index]),
        actual: String(actual[index]),
        probe: probeFor(actual, index, expected[index]),
      };
      const wrong = expected.filter((byte, n) => byte !== actual[n]).length;
      return { first, wrong, total: expected.length };
    }
  }

  [Symbol.dispose](): void {
    for (const queue of this.stage.queues) queue.drain();
    this.#context.release();
  }
}

/** Creating objects, using them for the first time, and releasing them. Drivers put off work from one stage to the next. */
import {
  bareBuffers,
  bareContexts,
  bareImages,
  type BareKind,
  BareObjects,
  bareQueues,
  bareSvm,
  bareUsm,
  type Buffer,
  CL,
  type Queue,
  type Resource,
  rootOf,
  type SharedMemory,
} from "../../../ffi/mod.ts";
import {
  type Case,
  type Experiment,
  type Fixture,
  formatBytes,
  KiB,
  measure,
  MiB,
  type Workload,
} from "../../../runner/mod.ts";
import { expectValues } from "../../kit/checks/expect.ts";
import { powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { needsImages, needsSharedMemory, needsUsm } from "../../kit/device/requirements.ts";
import { DRIFT } from "../../kit/measurements/figures.ts";
import { indices } from "../../kit/numbers/inputs.ts";

/** A kind of object, and the least work that makes a driver provide all of one. */
interface LifeCycle<T> {
  kind: BareKind<T>;
  /** The memory that each takes, where that is known. */
  bytes?: number;
  /** The most to have at once. */
  most: number;
  /** Stores a word through an object. Returns a function that reads it back. */
  use(object: T, word: number): () => number;
}

/** The stages that are timed, in their order. A batch that has been released is ready for the first. */
const STAGES = ["create", "first use", "release"] as const;
/** A batch takes no longer for all its stages, unless it has only one object. */
const BATCH_SECONDS = 0.01;

/** A batch of objects on its way through the stages. */
class Batch<T extends Resource> implements Disposable {
  readonly #t: Fixture;
  readonly #cycle: LifeCycle<T>;
  readonly #bare: BareObjects<T>;
  #objects: T[] = [];
  #readers: (() => number)[] = [];
  #firstWord: number;
  /** The index of the next stage. */
  next = 0;

  constructor(t: Fixture, cycle: LifeCycle<T>) {
    this.#t = t;
    this.#cycle = cycle;
    this.#bare = new BareObjects(cycle.kind);
    this.#firstWord = t.random.uint32() >>> 2;
  }

  /** The timed part of the next stage. */
  perform(count: number): void {
    const stage = STAGES[this.next];
    if (stage === "create") this.#bare.create(count);
    else if (stage === "release") this.#bare[Symbol.dispose]();
    else this.#readers = this.#objects.map((each, n) => this.#cycle.use(each, this.#firstWord + n));
  }

  /** What follows that, untimed. Each object must have kept a word of its own. */
  complete(): void {
    const stage = STAGES[this.next];
    this.next = (this.next + 1) % STAGES.length;
    // Outside the case's scope, the runner's own markers cannot be a new queue's first use.
    if (stage === "create") this.#objects = this.#bare.adopt(rootOf(this.#t.context));
    if (stage !== "first use") return;
    this.#t.queue.drain();
    const words = indices(this.#objects.length).map((n) => this.#firstWord + n);
    this.#firstWord += words.length;
    expectValues(this.#t, "the words in new objects", words, this.#readers.map((read) => read()));
    this.#releaseAdopted();
  }

  /** Goes through stages, untimed, until `stage` is next. */
  advanceTo(stage: number, count: number): void {
    while (this.next !== stage) {
      this.perform(count);
      this.complete();
    }
  }

  #releaseAdopted(): void {
    for (const object of this.#objects.splice(0)) object.release();
  }

  [Symbol.dispose](): void {
    this.#releaseAdopted();
    this.#bare[Symbol.dispose]();
  }
}

/** A workload for each stage. They are sampled in turn, so that one batch gives a sample of each. */
function stagesOf<T extends Resource>(t: Fixture, cycle: LifeCycle<T>): Experiment {
  const batch = new Batch(t, cycle);
  t.defer(() => batch[Symbol.dispose]());
  const most = powerOfTwo(Math.max(1, Math.min(cycle.most, t.memory.budget / (cycle.bytes ?? 1))));
  const calls = t.calibrate({ least: 1, most, seconds: BATCH_SECONDS }, (count) => {
    batch.advanceTo(1, count);
    batch.advanceTo(0, count);
  });
  const workloads = STAGES.map((name, stage): Workload => ({
    name,
    calls,
    size: cycle.bytes ? formatBytes(cycle.bytes) : undefined,
    drift: DRIFT.latency,
    reset: () => batch.advanceTo(stage, calls),
    run: () => batch.perform(calls),
    hasArrived: () => name !== "first use",
    verify: () => batch.complete(),
  }));
  // Only their use proves that the objects of the last batch were made.
  const audit = (): void => batch.advanceTo(0, calls);
  return { workloads: workloads.map((each) => ({ ...each, audit })) };
}

/** Fills the last word of some memory. */
function storeWord(queue: Queue, memory: Buffer | SharedMemory, word: number): () => number {
  const offset = memory.size - 4;
  queue.fill(memory, Uint32Array.of(word), { offset });
  return () => queue.read(memory, new Uint32Array(1), { offset })[0];
}

const SIZES = { small: 4 * KiB, large: 16 * MiB };
const size = ["small", "large"] as const;
const MOST_MEMORIES = 256;

function ofMemory<T extends Buffer | SharedMemory>(
  t: Fixture,
  which: keyof typeof SIZES,
  kindOf: (bytes: number) => BareKind<T>,
): Experiment {
  const bytes = Math.min(SIZES[which], powerOfTwo(t.memory.budget));
  return stagesOf(t, {
    kind: kindOf(bytes),
    bytes,
    most: MOST_MEMORIES,
    use: (memory, word) => storeWord(t.queue, memory, word),
  });
}

const describe = (what: string): string =>
  `The time to create ${what}, to use it for the first time, and to release it.`;

const buffer = measure("buffer", {
  description: describe("a buffer"),
  axes: { size },
  setup: (t, { size }) => ofMemory(t, size, (bytes) => bareBuffers(t.context, bytes)),
});

const svm = measure("svm", {
  description: describe("an allocation of SVM"),
  axes: { size },
  requires: (device) => needsSharedMemory(device),
  setup: (t, { size }) => ofMemory(t, size, (bytes) => bareSvm(t.context, bytes)),
});

const usm = measure("usm", {
  description: describe("an allocation of USM"),
  axes: { kind: ["host", "device", "shared"], size },
  requires: (device, { kind }) => needsUsm(device, kind),
  setup: (t, { kind, size }) => ofMemory(t, size, (bytes) => bareUsm(t.context, kind, bytes)),
});

const IMAGE = {
  side: 256,
  format: { order: CL.RGBA, dataType: CL.UNSIGNED_INT32 },
  pixelBytes: 16,
};

const image = measure("image", {
  description: describe("an image"),
  requires: needsImages,
  setup: (t) =>
    stagesOf(t, {
      kind: bareImages(t.context, IMAGE.format, IMAGE.side),
      bytes: IMAGE.pixelBytes * IMAGE.side ** 2,
      most: MOST_MEMORIES,
      use(made, word): () => number {
        const pixel = { region: [1, 1] };
        t.queue.startWriteImage(made, Uint32Array.of(word, 0, 0, 0), pixel);
        return () => t.queue.readImage(made, new Uint32Array(4), pixel)[0];
      },
    }),
});

const queue = measure("queue", {
  description: describe("a queue"),
  setup(t) {
    const most = 16;
    const cells = indices(most).map(() => t.context.createBuffer(Uint32Array.of(0)));
    return stagesOf(t, {
      kind: bareQueues(t.context),
      most,
      use(made, word): () => number {
        const read = storeWord(made, cells[word % most], word);
        made.drain();
        return read;
      },
    });
  },
});

const context = measure("context", {
  description: describe("a context"),
  setup: (t) =>
    stagesOf(t, {
      kind: bareContexts(t.device),
      // On a GPU, each takes hundreds of megabytes.
      most: t.device.type === "gpu" ? 1 : 8,
      use(made, word): () => number {
        const own = made.createQueue();
        const read = storeWord(own, made.createBuffer(4), word);
        own.drain();
        return read;
      },
    }),
});

export const lifeCycles: Case[][] = [buffer, image, queue, context, svm, usm];

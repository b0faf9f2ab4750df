import { CL, OpenCLError, type Queue } from "../../../ffi/mod.ts";
import {
  check,
  type Fixture,
  formatBytes,
  formatCount,
  isOutOfMemory,
  MiB,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { limit } from "../../kit/device/limits.ts";
import { needsImages } from "../../kit/device/requirements.ts";
import { slowDeviceByteLimit } from "../../kit/device/sizing.ts";
import { mapPinned } from "../../kit/measurements/pinned.ts";
import { paintHost } from "../../kit/patterns/pattern.ts";
import { openclApi } from "../../kit/specification.ts";
import {
  type Allocation,
  buffers,
  readImages,
  STRETCH,
  type Stretch,
  writeImages,
} from "./objects.ts";
import { type Limits, plan } from "./plan.ts";

const KINDS = {
  buffer: { prepare: buffers, argumentLimit: undefined },
  image2d_read: { prepare: readImages, argumentLimit: "maxReadImageArgs" },
  image2d_write: { prepare: writeImages, argumentLimit: "maxWriteImageArgs" },
} as const;

interface Variant {
  mode: "single" | "multiple";
  kind: keyof typeof KINDS;
  blocking: boolean;
  /** Zeros are written first, so that a lost write leaves the same words in every run. */
  clears?: boolean;
}

const MOST_OBJECTS = 100;
/**
 * The offset in words between the patterns of consecutive stretches. A whole cache line keeps DMA
 * fast.
 */
const SKEW = 16;

function readLimits(t: Fixture, { kind }: Variant): Limits {
  const globalMemory = limit(t, "globalMemSize");
  const allocation = limit(t, "maxMemAllocSize");
  if (allocation > globalMemory) {
    t.fail("the largest allocation exceeds global memory", [{
      what: "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
      expected: `at most ${globalMemory}`,
      actual: String(allocation),
    }]);
  }
  const { argumentLimit } = KINDS[kind];
  if (!argumentLimit) return { globalMemory, allocation, objects: MOST_OBJECTS };
  return {
    globalMemory,
    allocation,
    // Any number but 0 can be worked with. Whether it is enough is for api/minimums to say.
    objects: Math.min(MOST_OBJECTS, t.device.info(argumentLimit) || limit(t, argumentLimit)),
    image: { width: limit(t, "image2dMaxWidth"), height: limit(t, "image2dMaxHeight") },
  };
}

/**
 * Fills all objects, then checks all. No two stretches have the same pattern, so memory that two
 * addresses share, in one object or in two, holds the wrong words for one of them.
 */
function fillAndVerify(t: Fixture, queue: Queue, objects: Allocation[], blocking: boolean): void {
  const seed = t.random.uint32();
  const stretches: (Stretch & { object: number; skew: number })[] = [];
  for (const [object, { bytes, grain }] of objects.entries()) {
    const step = Math.max(1, Math.floor(STRETCH / grain)) * grain;
    for (let offset = 0; offset < bytes; offset += step) {
      const skew = SKEW * stretches.length;
      const size = Math.min(step, bytes - offset);
      stretches.push({ object, offset, size, skew, seed: (seed + skew) >>> 0 });
    }
  }
  let tile: Uint8Array | undefined;
  const source = (skew: number, size: number): Uint8Array => {
    if (!tile) {
      paintHost(tile = mapPinned(queue, stretches[0].size + 4 * SKEW * stretches.length), seed);
    }
    return tile.subarray(4 * skew, 4 * skew + size);
  };

  t.step("fill");
  const pending = stretches.map((stretch) => {
    t.step();
    return objects[stretch.object].fill(
      stretch,
      () => source(stretch.skew, stretch.size),
      blocking,
    );
  });
  for (const event of pending) {
    t.step();
    if (event) event.wait();
  }
  t.step("verify");
  for (const stretch of stretches) {
    t.step();
    objects[stretch.object].verify(`object ${stretch.object + 1} of ${objects.length}`, stretch);
  }
}

/** One try, with a queue of its own: a failed allocation may leave a queue invalid. */
function attempt(
  t: Fixture,
  variant: Variant,
  limits: Limits,
  bytes: number,
  count: number,
): number {
  const scope = t.context.scope();
  let verified: number;
  try {
    t.step(`allocate ${formatBytes(bytes)}`);
    const queue = scope.createQueue();
    const allocate = KINDS[variant.kind].prepare(t, queue, limits);
    const objects = Array.from({ length: count }, () => allocate(bytes / count));
    for (const { memory, bytes } of objects) {
      const reported = memory.memoryInfo("size");
      if (Math.abs(reported - bytes) <= MiB) continue;
      t.fail("an object reports another size than was asked for", [
        { what: "CL_MEM_SIZE", expected: `${bytes} ± 1 MiB`, actual: String(reported) },
      ]);
    }
    if (variant.clears) objects.forEach((object) => object.clear());
    fillAndVerify(t, queue, objects, variant.blocking);
    verified = objects.reduce((sum, object) => sum + object.bytes, 0);
  } catch (error) {
    try {
      scope.release();
    } catch {
      // What fails after the first error only follows from it.
    }
    throw error;
  }
  t.step("release");
  scope.release();
  return verified;
}

function isTooBig(error: unknown): error is OpenCLError {
  return error instanceof OpenCLError &&
    (isOutOfMemory(error) || error.code === CL.INVALID_IMAGE_SIZE);
}

function checkAllocation(t: Fixture, variant: Variant): void {
  const limits = readLimits(t, variant);
  const { bytes: target, objects, uncut } = plan(
    variant.mode,
    t.level,
    t.memory,
    limits,
    slowDeviceByteLimit(t),
  );
  t.record({ advertisedBytes: limits.globalMemory, targetBytes: target, objects });
  if (uncut) {
    t.warn(
      `the ${t.memory.shared ? "host" : "device"}'s free memory cut the target ` +
        `from ${formatBytes(uncut)} to ${formatBytes(target)}`,
    );
  }
  let refusal = "";
  for (let sixteenths = 16; sixteenths > 2; sixteenths--) {
    try {
      const verified = attempt(t, variant, limits, target * sixteenths / 16, objects);
      t.record({ verifiedBytes: verified });
      t.note(
        `${formatBytes(verified)} verified in ${formatCount(objects, "object")}, ` +
          `of ${formatBytes(limits.globalMemory)} advertised`,
      );
      if (refusal) t.note(`reduced from ${formatBytes(target)}, because ${refusal}`);
      return;
    } catch (error) {
      if (!isTooBig(error)) throw error;
      refusal = error.message;
    }
  }
  t.fail(`no more than an eighth of ${formatBytes(target)} can be allocated: ${refusal}`);
}

const checks = (["single", "multiple"] as const).flatMap((mode) =>
  [true, false].flatMap((blocking) =>
    (Object.keys(KINDS) as Variant["kind"][]).map((kind) =>
      check(`${mode}/${kind}${blocking ? "" : "_non_blocking"}`, {
        description: `The advertised memory can be filled and read back, as ${
          mode === "single" ? "one large object" : "many objects"
        } of the kind ${kind}.`,
        specification: openclApi(kind === "buffer" ? "clCreateBuffer" : "clCreateImage"),
        requires: (device) => kind !== "buffer" && needsImages(device),
        run: (t) => checkAllocation(t, { mode, kind, blocking }),
      }).map((each) => ({
        ...each,
        rerun: (t: Fixture) => checkAllocation(t, { mode, kind, blocking, clears: true }),
      }))
    )
  )
);

/** Can the device deliver the memory that it advertises? */
export const allocations: Suite = builtInSuite("allocations", checks, { parallel: false });

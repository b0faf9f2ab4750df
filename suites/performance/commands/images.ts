/** The commands on a 2D image. Its pixels are painted and checked by way of a buffer. */
import { CL, type Image } from "../../../ffi/mod.ts";
import { type Case, formatBytes, measure } from "../../../runner/mod.ts";
import { imageLimits } from "../../kit/device/images.ts";
import { powerOfTwo } from "../../kit/device/launch_sizes.ts";
import { needsImages } from "../../kit/device/requirements.ts";
import { chartedAsBars } from "../../kit/measurements/figures.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { Inspector, paint } from "../../kit/patterns/painter.ts";
import { painted } from "../bandwidth/streams.ts";
import { transferSize, writeAndRead } from "./transfers.ts";

/** Formats of four integer channels, which every device has and no command converts. */
const FORMATS = {
  rgba8: { dataType: CL.UNSIGNED_INT8, Channels: Uint8Array },
  rgba32: { dataType: CL.UNSIGNED_INT32, Channels: Uint32Array },
};

export const images: Case[] = measure("image", {
  description:
    "The rates of writing, reading, copying and filling an image, where a copy counts bytes read and written.",
  axes: { format: ["rgba8", "rgba32"] },
  requires: needsImages,
  setup(t, { format: name }) {
    const { dataType, Channels } = FORMATS[name];
    const pixelBytes = 4 * Channels.BYTES_PER_ELEMENT;
    const side = powerOfTwo(Math.min(...imageLimits(t, "2D")));
    const size = Math.min(transferSize(t, 4), pixelBytes * side ** 2);
    const height = powerOfTwo(Math.sqrt(size / pixelBytes));
    const shape = {
      format: { order: CL.RGBA, dataType },
      width: size / pixelBytes / height,
      height,
    };
    const [source, target] = [0, 1].map(() => t.context.createImage({ type: "2D", ...shape }));
    const seed = t.random.uint32();
    const original = painted(t, size, seed);
    t.queue.copyBufferToImage(original, source);
    const stage = t.context.createBuffer(size);
    const inspector = new Inspector(t);

    function paintTarget(seed: number): void {
      paint(t, stage, seed);
      t.queue.copyBufferToImage(stage, target);
    }
    function unload(image: Image): void {
      t.queue.fill(stage, Uint32Array.of(0));
      t.queue.copyImageToBuffer(image, stage);
    }
    function verifyTarget(what: string, seed: number): void {
      unload(target);
      inspector.verify(what, stage, { seed });
    }
    const copy = {
      bytes: 2 * size,
      size: formatBytes(size),
      reset: () => paintTarget(seed + 1),
      verify: () => verifyTarget("the copied pixels", seed),
    };
    const color = Channels.from(times(4, t.random.uint32));
    return chartedAsBars(t, `Commands on an image of ${name}`, [
      ...writeAndRead(t, {
        size,
        write: (data) => t.queue.writeImage(target, data),
        read: (into) => t.queue.readImage(target, into),
        paint: paintTarget,
        verify: verifyTarget,
      }),
      { ...copy, name: "copy", run: () => t.queue.copyImage(source, target) },
      {
        ...copy,
        name: "copy from a buffer",
        run: () => t.queue.copyBufferToImage(original, target),
      },
      {
        ...copy,
        name: "copy to a buffer",
        reset: () => paint(t, stage, seed + 1),
        run: () => t.queue.copyImageToBuffer(source, stage),
        verify: () => inspector.verify("the copied pixels", stage, { seed }),
      },
      {
        ...copy,
        name: "fill",
        bytes: size,
        run: () => t.queue.fillImage(target, Uint32Array.from(color)),
        verify(): void {
          unload(target);
          inspector.verifyFill("the filled pixels", stage, new Uint8Array(color.buffer), {});
        },
      },
    ]);
  },
});

/** Images over memory that exists already, the host's access to images, and the formats that must be there. */
import {
  CL,
  hasImagesFromBuffers,
  type Image,
  IMAGE_TYPES,
  type ImageType,
  pageAligned,
  unchecked,
} from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture } from "../../../runner/mod.ts";
import {
  expectAddress,
  expectValue,
  expectValues,
  skipFor,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { formatName, supportedAccesses } from "../../kit/device/images.ts";
import { needsImageType } from "../../kit/device/requirements.ts";
import { randomBytes, times } from "../../kit/numbers/inputs.ts";

const WIDTH = 13;
const HEIGHT = 5;
const ROW = 4 * WIDTH;
const SHAPE = {
  type: "2D",
  format: { order: CL.RGBA, dataType: CL.UNSIGNED_INT8 },
  width: WIDTH,
  height: HEIGHT,
} as const;

const COPY = `
  kernel void copy(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(to, at, read_imageui(from, at));
  }`;

const copyByKernel = (t: Fixture, from: Image, to: Image): void =>
  void t.queue.run(t.kernel(COPY, "copy"), [from, to], { global: [WIDTH, HEIGHT] });

const tightRows = (bytes: Uint8Array, pitch: number): number[] =>
  times(HEIGHT, (y) => [...bytes.subarray(y * pitch, y * pitch + ROW)]).flat();

/** What a kernel reads from an image. */
function seenByKernel(t: Fixture, image: Image): Uint8Array {
  const copy = t.context.createImage(SHAPE);
  copyByKernel(t, image, copy);
  return t.queue.readImage(copy, new Uint8Array(ROW * HEIGHT));
}

/** Has a kernel write seeded pixels to an image, and returns them. */
function writeByKernel(t: Fixture, image: Image): Uint8Array {
  const data = randomBytes(t.random, ROW * HEIGHT);
  copyByKernel(t, t.context.createImage({ ...SHAPE, data }), image);
  return data;
}

function checkHostPointer(t: Fixture, rowPitch: number): void {
  const data = pageAligned(rowPitch * HEIGHT);
  data.set(randomBytes(t.random, data.length));
  const image = t.context.createImage({ ...SHAPE, data, rowPitch, inPlace: true });
  expectValues(t, "what a kernel reads", tightRows(data, rowPitch), seenByKernel(t, image));
  const written = writeByKernel(t, image);
  using mapping = t.queue.mapImage(image, { access: "read" });
  expectAddress(
    t,
    "the result of clEnqueueMapImage",
    "the host pointer",
    unchecked.addressOf(data),
    unchecked.addressOf(mapping),
  );
  expectValue(t, "the mapping's row pitch", rowPitch, mapping.rowPitch);
  expectValues(
    t,
    "the host's array after a kernel has written",
    written,
    tightRows(data, rowPitch),
  );
}

function checkFromBuffer(t: Fixture): void {
  skipFor(t, !hasImagesFromBuffers(t.device) && "the device lacks cl_khr_image2d_from_buffer");
  const unit = 4 * Math.max(1, t.device.info("imagePitchAlignment"));
  const rowPitch = (Math.floor(ROW / unit) + 1) * unit;
  const data = randomBytes(t.random, rowPitch * HEIGHT);
  const buffer = t.context.createBuffer(data.length);
  const image = t.context.createImage({ ...SHAPE, buffer, rowPitch });
  t.queue.write(buffer, data);
  expectValues(t, "what a kernel reads", tightRows(data, rowPitch), seenByKernel(t, image));
  const written = writeByKernel(t, image);
  expectValues(
    t,
    "the buffer after a kernel has written",
    written,
    tightRows(t.queue.read(buffer, data), rowPitch),
  );
}

/** Kernels are not restricted, and the host can do what the flag allows. */
function checkHostAccess(t: Fixture, hostAccess: "read_only" | "write_only" | "none"): void {
  const image = t.context.createImage({ ...SHAPE, hostAccess });
  let data = writeByKernel(t, image);
  if (hostAccess === "read_only") {
    expectValues(
      t,
      "what the host reads",
      data,
      t.queue.readImage(image, new Uint8Array(data.length)),
    );
  }
  if (hostAccess === "write_only") {
    t.queue.writeImage(image, data = randomBytes(t.random, data.length));
  }
  expectValues(t, "what a kernel reads", data, seenByKernel(t, image));
}

export const storageSubcases = (): BuiltInSubcase[] =>
  subcasesFrom({
    "hostPointer/tight": (t) => checkHostPointer(t, ROW),
    "hostPointer/padded": (t) => checkHostPointer(t, ROW + 12),
    buffer: checkFromBuffer,
    "hostAccess/read_only": (t) => checkHostAccess(t, "read_only"),
    "hostAccess/write_only": (t) => checkHostAccess(t, "write_only"),
    "hostAccess/none": (t) => checkHostAccess(t, "none"),
  });

const INTEGERS = [
  "SIGNED_INT8",
  "SIGNED_INT16",
  "SIGNED_INT32",
  "UNSIGNED_INT8",
  "UNSIGNED_INT16",
  "UNSIGNED_INT32",
];
const COMMON = ["UNORM_INT8", ...INTEGERS, "HALF_FLOAT", "FLOAT"];
const ALL = [...COMMON, "UNORM_INT16", "SNORM_INT8", "SNORM_INT16"];

/** The channel types that each order must have. The depth and sRGB formats, which have exceptions, are left out. */
function requiredFormats(version: number, access: string): Record<string, string[]> {
  if (access === "read_write") return { R: COMMON, RGBA: COMMON };
  return Math.floor(version) === 2
    ? { R: ALL, RG: ALL, RGBA: ALL, BGRA: ["UNORM_INT8"] }
    : { RGBA: [...COMMON, "UNORM_INT16"], BGRA: ["UNORM_INT8"] };
}

export function requiredFormatSubcases(t: Fixture): BuiltInSubcase[] {
  skipFor(t, t.device.embedded && "the embedded profile has a list of its own");
  const types = (Object.keys(IMAGE_TYPES) as ImageType[]).filter((type) =>
    !needsImageType(t.device, type)
  );
  return types.flatMap((type) =>
    supportedAccesses(t.device, type).map((access): BuiltInSubcase => ({
      key: `${type}/${access}`,
      tests: "query",
      run(t): void {
        const listed = new Set(t.context.imageFormats(type, access).map(formatName));
        const required = Object.entries(requiredFormats(t.device.version, access)).flatMap((
          [order, names],
        ) => names.map((name) => `${order}/${name}`));
        expectValue(
          t,
          "the required formats that are missing",
          "none",
          required.filter((name) => !listed.has(name)).join(" ") || "none",
        );
      },
    }))
  );
}

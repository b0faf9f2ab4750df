import {
  type Access,
  channelName,
  CL,
  type Context,
  type Device,
  type Image,
  IMAGE_TYPES,
  type ImageFormat,
  type ImageOptions,
  type ImageType,
  type Kernel,
  MAX_PIXEL_SIZE,
  OpenCLError,
  pixelSize,
} from "../../../ffi/mod.ts";
import {
  check,
  type Fixture,
  formatCount,
  formatHex,
  isOutOfMemory,
  MiB,
  type Mismatch,
  type Suite,
} from "../../../runner/mod.ts";
import { needsImageType } from "../../kit/requirements.ts";
import { hostAnswers, isDepth, kernelsOf, languageFlag, QueryKernel } from "./queries.ts";
import { limitsOf, type Shape, shapesOf } from "./sizes.ts";
import { limit } from "../../kit/limits.ts";
import { builtInSuite } from "../../kit/built_in.ts";

/** The largest image at the quick level. Its size is the point, not its contents. */
const QUICK_BYTES = 64 * MiB;
const POISON = -1;

const nameOf = (value: number): string => channelName(value) ?? formatHex(value, 4);
const formatName = ({ order, dataType }: ImageFormat): string =>
  `${nameOf(order)}/${nameOf(dataType)}`;

function accessesOf(device: Device, type: ImageType): Access[] {
  if (type === "3D" && !device.has("cl_khr_3d_image_writes")) return ["read_only"];
  const lacksArrayWrites = device.embedded && device.version < 2 &&
    !device.has("cles_khr_2d_image_array_writes");
  if (type === "2Darray" && lacksArrayWrites) return ["read_only"];
  const readWrite = languageFlag(device) !== "" && device.info("maxReadWriteImageArgs") > 0;
  return readWrite ? ["read_only", "write_only", "read_write"] : ["read_only", "write_only"];
}

/** A vendor's format, such as YUV, may need even sizes or flags of its own. So may OpenGL's. */
function hasKnownRules({ order, dataType }: ImageFormat): boolean {
  const fromOpenGl = order === CL.DEPTH_STENCIL || dataType === CL.UNORM_INT24;
  return !fromOpenGl && channelName(order) !== undefined && channelName(dataType) !== undefined;
}

/** Formats in the groups that one kernel can serve. */
function formatGroups(t: Fixture, type: ImageType, formats: ImageFormat[]): ImageFormat[][] {
  const hasDepthType = (type === "2D" || type === "2Darray") && t.device.has("cl_khr_depth_images");
  return [formats.filter((format) => !isDepth(format)), hasDepthType ? formats.filter(isDepth) : []]
    .filter((group) => group.length > 0);
}

function makeImage(
  t: Fixture,
  scope: Context,
  base: Pick<ImageOptions, "type" | "format" | "access">,
  { extent, padded }: Shape,
): Image {
  const { type, format } = base;
  const sides = IMAGE_TYPES[type].dimensions.map((dimension, axis) => [dimension, extent[axis]]);
  const options: ImageOptions = { ...base, ...Object.fromEntries(sides) };
  const pixel = pixelSize(format);
  if (type === "1Dbuffer") {
    options.buffer = scope.createBuffer(extent[0] * (pixel ?? MAX_PIXEL_SIZE));
  } else if (padded && pixel) {
    const rowPitch = options.rowPitch = (extent[0] + t.random.integer(1, 16)) * pixel;
    const slices = options.depth ?? options.layers;
    const rows = (options.height ?? 1) + (slices ? t.random.integer(1, 4) : 0);
    if (slices) options.slicePitch = rowPitch * rows;
    options.data = new Uint8Array(rowPitch * rows * (slices ?? 1));
  }
  return scope.createImage(options);
}

/** Wrong answers, grouped by question: one bug usually shows in many formats. */
class Faults {
  readonly #groups = new Map<string, { formats: Set<string>; example: Mismatch }>();

  add(question: string, format: ImageFormat, example: Mismatch): void {
    if (!this.#groups.has(question)) this.#groups.set(question, { formats: new Set(), example });
    this.#groups.get(question)!.formats.add(formatName(format));
  }

  settle(t: Fixture): void {
    const groups = [...this.#groups];
    if (groups.length === 0) return;
    const summary = (question: string, { size }: Set<string>): string =>
      `${question} is wrong for ${formatCount(size, "format")}`;
    t.record({
      wrong: Object.fromEntries(groups.map(([key, { formats }]) => [key, [...formats]])),
    });
    t.fail(
      groups.map(([question, { formats }]) => summary(question, formats)).join("; "),
      groups.map(([question, { formats, example }]) => ({
        ...example,
        what: `${question} on ${example.what}; wrong for ${[...formats].join(", ")}`,
      })),
    );
  }
}

function checkType(t: Fixture, type: ImageType): void {
  const limits = limitsOf(t, type);
  const most = t.level === "quick" ? QUICK_BYTES : Infinity;
  const bytes = Math.min(most, t.memory.budget, limit(t, "maxMemAllocSize"));
  const [faults, unnamed, seen] = [new Faults(), new Set<number>(), new Set<string>()];
  let [checked, refused] = [0, 0];

  function checkFormat(format: ImageFormat, questions: QueryKernel, kernel: Kernel): void {
    const { access } = questions;
    const pixels = Math.floor(bytes / (pixelSize(format) ?? MAX_PIXEL_SIZE));
    t.step(`query ${access} ${type} ${formatName(format)}`);
    seen.add(formatName(format));
    for (const shape of shapesOf(type, limits, pixels, t.level, t.random)) {
      t.step();
      const what = `a ${access} ${formatName(format)} image of ${shape.extent.join(" × ")}`;
      using scope = t.context.scope();
      try {
        const image = makeImage(t, scope, { type, format, access }, shape);
        const words = new Int32Array(questions.words).fill(POISON);
        t.queue.fill(out, Int32Array.of(POISON));
        t.queue.run(kernel, [image, out], { global: 1, local: 1 });
        const graded = questions.grade(image, t.queue.read(out, words));
        graded.unnamed.forEach((value) => unnamed.add(value));
        for (const [question, expected, actual] of [...graded.answers, ...hostAnswers(image)]) {
          if (actual === expected && actual !== POISON) continue;
          faults.add(question, format, { what, expected: `${expected}`, actual: `${actual}` });
        }
        checked++;
      } catch (error) {
        if (!(error instanceof OpenCLError)) throw error;
        const refusal = { what, expected: "CL_SUCCESS", actual: error.codeName };
        if (isOutOfMemory(error)) refused++;
        else faults.add(error.call, format, refusal);
      }
    }
  }

  const out = t.context.createBuffer(1024);
  const unjudged = new Set<string>();
  const all = accessesOf(t.device, type).flatMap((access) => {
    const listed = t.context.imageFormats(type, access);
    for (const format of listed) if (!hasKnownRules(format)) unjudged.add(formatName(format));
    return formatGroups(t, type, listed.filter(hasKnownRules))
      .map((formats) => new QueryKernel(type, access, formats));
  });
  for (const [index, kernel] of kernelsOf(t, all).entries()) {
    for (const format of all[index].formats) checkFormat(format, all[index], kernel);
  }
  t.record({
    formats: seen.size,
    images: checked,
    refusedForMemory: refused,
    unjudgedFormats: [...unjudged],
  });
  faults.settle(t);
  if (seen.size === 0) t.skip(`the device lists no format for ${type} images`);
  if (checked === 0) t.fail("every image, down to a single pixel, was refused for lack of memory");
  t.note(`${formatCount(checked, "image")} in ${formatCount(seen.size, "format")}`);
  if (unjudged.size > 0) t.note(`${formatCount(unjudged.size, "other format")} not judged`);
  if (refused > 0) t.note(`${refused} more were refused for lack of memory`);
  if (unnamed.size > 0) {
    t.note(`the compiler has no constant to compare for ${[...unnamed].map(nameOf).join(", ")}`);
  }
}

/** Do a kernel's image query functions tell the truth? */
export const images: Suite = builtInSuite(
  "images",
  (Object.keys(IMAGE_TYPES) as ImageType[]).map((type) =>
    check(type, {
      requires: (device) => needsImageType(device, type),
      run: (t) => checkType(t, type),
    })
  ),
);

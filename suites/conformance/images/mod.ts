import {
  type Buffer,
  type Context,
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
  isOutOfMemory,
  MiB,
  type Mismatch,
  type Subcase,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import {
  channelLabel,
  formatGroups,
  formatName,
  hasKnownRules,
  imageLimits,
  supportedAccesses,
  withExtent,
} from "../../kit/device/images.ts";
import { limit } from "../../kit/device/limits.ts";
import { needsImages, needsImageType } from "../../kit/device/requirements.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import { buildQueryKernels, hostAnswers, QueryKernel } from "./queries.ts";
import { type ImageShape, listShapes } from "./sizes.ts";
import { requiredFormatSubcases, storageSubcases } from "./storage.ts";

/** The largest image at the quick level. Its size is the point, not its contents. */
const QUICK_BYTES = 64 * MiB;
const POISON = -1;

function makeImage(
  t: Fixture,
  scope: Context,
  base: Pick<ImageOptions, "type" | "format" | "access">,
  { extent, padded }: ImageShape,
): Image {
  const { type, format } = base;
  const options = withExtent(base, extent);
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

/** What the subcases of one image type share, and what they count together. */
interface TypeTest {
  type: ImageType;
  limits: ReturnType<typeof imageLimits>;
  /** The size of the largest image. */
  bytes: number;
  out: Buffer;
  checked: number;
  refused: number;
  /** Channel orders and types for which the compiler has no constant. */
  unnamed: Set<number>;
}

/** Asks about images of one format and access, in every shape. */
function checkFormat(
  t: Fixture,
  test: TypeTest,
  format: ImageFormat,
  questions: QueryKernel,
  kernel: Kernel,
): void {
  const { type, out } = test;
  const pixels = Math.floor(test.bytes / (pixelSize(format) ?? MAX_PIXEL_SIZE));
  const checkedBefore = test.checked;
  const firstWrong = new Map<string, Mismatch>();
  for (const shape of listShapes(type, test.limits, pixels, t.level, t.random)) {
    const note = (question: string, expected: unknown, actual: unknown): void => {
      if (firstWrong.has(question)) return;
      const what = `${question} on an image of ${shape.extent.join(" × ")}`;
      firstWrong.set(question, { what, expected: `${expected}`, actual: `${actual}` });
    };
    t.step();
    using scope = t.context.scope();
    try {
      const image = makeImage(t, scope, { type, format, access: questions.access }, shape);
      const words = new Int32Array(questions.words).fill(POISON);
      t.queue.fill(out, Int32Array.of(POISON));
      t.queue.run(kernel, [image, out], { global: 1, local: 1 });
      const graded = questions.grade(image, t.queue.read(out, words));
      graded.unnamed.forEach((value) => test.unnamed.add(value));
      for (const [question, expected, actual] of [...graded.answers, ...hostAnswers(image)]) {
        if (actual !== expected || actual === POISON) note(question, expected, actual);
      }
      test.checked++;
    } catch (error) {
      if (!(error instanceof OpenCLError)) throw error;
      if (isOutOfMemory(error)) test.refused++;
      else note(error.call, "CL_SUCCESS", error.codeName);
    }
  }
  if (firstWrong.size > 0) {
    const wrong = [...firstWrong.keys()].map((question) => `${question} is wrong`);
    t.fail(wrong.join("; "), [...firstWrong.values()]);
  }
  if (test.checked === checkedBefore) t.skip("every image was refused for lack of memory");
}

/** One subcase for each access and format. */
function* formatSubcases(t: Fixture, type: ImageType): Generator<Subcase> {
  const most = t.level === "quick" ? QUICK_BYTES : Infinity;
  const test: TypeTest = {
    type,
    limits: imageLimits(t, type),
    bytes: Math.min(most, t.memory.budget, limit(t, "maxMemAllocSize")),
    out: t.context.createBuffer(1024),
    checked: 0,
    refused: 0,
    unnamed: new Set(),
  };
  const unjudged = new Set<string>();
  const all = supportedAccesses(t.device, type).flatMap((access) => {
    const listed = t.context.imageFormats(type, access);
    for (const format of listed) if (!hasKnownRules(format)) unjudged.add(formatName(format));
    return formatGroups(t, type, listed.filter(hasKnownRules))
      .map((formats) => new QueryKernel(type, access, formats));
  });
  const names = new Set(all.flatMap(({ formats }) => formats.map(formatName)));
  t.record({ formats: names.size, unjudgedFormats: [...unjudged] });
  if (names.size === 0) t.skip(`the device lists no format for ${type} images`);

  for (const [index, kernel] of buildQueryKernels(t, all).entries()) {
    const questions = all[index];
    // A driver may list a format twice.
    for (const [name, [format]] of Map.groupBy(questions.formats, formatName)) {
      const key = `${questions.access}/${name}`;
      yield { key, run: (t) => checkFormat(t, test, format, questions, kernel) };
    }
  }
  const { checked, refused, unnamed } = test;
  t.record({ images: checked, refusedForMemory: refused });
  if (checked === 0 && refused > 0) {
    t.fail("every image, down to a single pixel, was refused for lack of memory");
  }
  t.note(`${formatCount(checked, "image")} in ${formatCount(names.size, "format")}`);
  if (unjudged.size > 0) t.note(`${formatCount(unjudged.size, "other format")} not judged`);
  if (refused > 0) t.note(`${refused} more were refused for lack of memory`);
  if (unnamed.size > 0) {
    t.note(
      `the compiler has no constant to compare for ${[...unnamed].map(channelLabel).join(", ")}`,
    );
  }
}

/** What images say of themselves, and where they can live. */
export const images: Suite = builtInSuite("images", [
  ...(Object.keys(IMAGE_TYPES) as ImageType[]).map((type) =>
    check(type, {
      description: `Kernels and the host are told the true size and format of a ${type} image.`,
      specification: openclC("built-in-image-query-functions"),
      requires: (device) => needsImageType(device, type),
      subcases: (t) => formatSubcases(t, type),
    })
  ),
  check("storage", {
    description:
      "An image works over a host array, over a buffer, and with each limit on the host's access.",
    specification: openclApi("clCreateImage"),
    requires: needsImages,
    subcases: storageSubcases,
  }),
  check("formats", {
    description: "The device lists every image format that its version requires.",
    specification: openclApi("minimum-list-of-supported-image-formats"),
    requires: needsImages,
    subcases: requiredFormatSubcases,
  }),
]);

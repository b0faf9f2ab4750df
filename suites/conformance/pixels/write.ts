/** Colours that the driver converts and stores: by the `write_image` functions, and by fills. */
import type { Access, ImageType } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { pixelsIn, supportedAccesses } from "../../kit/device/images.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { colorArray, functionSuffixes, launch, PixelKernels, type Suffix } from "./kernels.ts";
import { type Layout, listedLayouts } from "./layout.ts";
import { innerBox, Picture, smallExtent } from "./picture.ts";
import { expectColors } from "./read.ts";

/** Values within a channel's range, those at and beyond its ends, and NaNs are judged apart. */
type Range = "ordinary" | "extreme" | "nan";

const valueRanges = ({ family }: Layout): Range[] =>
  family === "f" ? ["ordinary", "extreme", "nan"] : ["ordinary", "extreme"];

/** The values for the channels of the `turn`th colour. */
function channelValues(
  { random }: Fixture,
  { channels }: Layout,
  range: Range,
  turn: number,
): number[] {
  return channels.map(({ ordinary, extremes }, n) => {
    if (range === "extreme") return extremes[(turn + 5 * n) % extremes.length];
    return range === "nan" ? NaN : ordinary(random);
  });
}

interface Writes {
  type: ImageType;
  layout: Layout;
  access: Access;
  suffix: Suffix;
  range: Range;
}

/** A kernel writes a box. Where it may, it first reads each pixel that it replaces. */
function checkWrites(
  t: Fixture,
  kernels: PixelKernels,
  { suffix, range, ...options }: Writes,
): void {
  const { type, layout, access } = options;
  const small = smallExtent(t.random, type);
  const wanted = t.device.type === "simulator" ? 64 : t.level === "full" ? 2000 : 500;
  const extent = small.with(
    0,
    Math.ceil(wanted / pixelsIn(small.slice(1).map((side) => side - 2))) + 2,
  );
  const picture = new Picture(t, { ...options, extent });
  const box = innerBox(t.random, extent, extent.map((side) => side - 2));
  const colors = times(pixelsIn(box.region), (index) => {
    const values = channelValues(t, layout, range, index)
      .map((value) => suffix === "h" ? Math.f16round(value) : value);
    picture.convert(picture.pixelAt(box, index), values);
    return layout.colorOf(values);
  });
  const reads = access === "read_write";
  const replaced = launch(t, kernels, {
    picture,
    suffix,
    box,
    colors: colors.flat(),
    body: ({ read, coordinates, write }) =>
      reads ? `out[id] = ${read(coordinates("place"))}; ${write}` : write,
  });
  picture.verify(`the image after write_image${suffix}`, [box]);
  if (reads) expectColors(t, picture, suffix, replaced(), (item) => picture.pixelAt(box, item));
}

export function* writeSubcases(t: Fixture, type: ImageType): Generator<Subcase> {
  const kernels = new PixelKernels(t);
  for (const access of supportedAccesses(t.device, type).filter((each) => each !== "read_only")) {
    const layouts = listedLayouts(t, type, access)
      .filter(({ isSrgb }) => !isSrgb || t.device.has("cl_khr_srgb_image_writes"));
    for (const layout of layouts) {
      for (const suffix of functionSuffixes(t, layout)) {
        for (
          const range of valueRanges(layout).slice(0, access === "write_only" || t.wide ? 3 : 1)
        ) {
          yield {
            key: `${layout.name}/${suffix}/${access}/${range}`,
            run: (t) => checkWrites(t, kernels, { type, layout, access, suffix, range }),
          };
        }
      }
    }
  }
  kernels.throwIfUnexplained();
}

/** Just below 1, where a conversion that truncates is off by more than it may be. */
const NEARLY_ONE = Math.fround(0.999);

/** Each colour fills a seeded box in a stripe of its own. */
function checkFills(t: Fixture, type: ImageType, layout: Layout, range: Range): void {
  const stripe = 4;
  const count = { ordinary: 6, extreme: layout.channels[0].extremes.length, nan: 1 }[range];
  const small = smallExtent(t.random, type).with(0, stripe);
  const extent = small.with(0, count * stripe);
  const picture = new Picture(t, { type, layout, access: "read_only", extent });
  const boxes = times(count, (turn) => {
    const values = channelValues(t, layout, range, turn);
    if (range === "ordinary" && turn === 0 && layout.family === "f") values.fill(NEARLY_ONE);
    const box = innerBox(t.random, small);
    box.origin[0] += turn * stripe;
    t.queue.fillImage(picture.image, colorArray(layout.family, layout.colorOf(values)), box);
    times(pixelsIn(box.region), (index) => picture.convert(picture.pixelAt(box, index), values));
    return box;
  });
  picture.verify("the image after the fills", boxes, "fill");
}

export function fillSubcases(t: Fixture, type: ImageType): Subcase[] {
  return listedLayouts(t, type, "read_only").flatMap((layout) =>
    valueRanges(layout).map((range): Subcase => ({
      key: `${layout.name}/${range}`,
      run: (t) => checkFills(t, type, layout, range),
    }))
  );
}

/** Copies from an image to one of each type, within itself, and to and from buffers. */
import { IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { POISON } from "../../kit/checks/buffers.ts";
import { pixelsIn } from "../../kit/device/images.ts";
import { needsImageType } from "../../kit/device/requirements.ts";
import { type Layout, listedLayouts } from "./layout.ts";
import { type Box, copyBox, innerBox, Picture, seededPixels, tightGrid } from "./picture.ts";

type Copy = (t: Fixture, source: Picture) => void;

function copy(
  t: Fixture,
  source: Picture,
  box: Box,
  target: Picture,
  targetOrigin: number[],
): void {
  t.queue.copyImage(source.image, target.image, { ...box, targetOrigin });
  copyBox(source, box, target, targetOrigin);
  target.verify("the target of the copy", [{
    origin: targetOrigin,
    region: box.region,
    from: box.origin,
  }]);
}

/** The region is one pixel thick along an axis that does not mean the same in both types. */
const toImage = (type: ImageType): Copy => (t, source) => {
  const target = new Picture(t, { type, layout: source.layout, access: "read_only" });
  const region = IMAGE_TYPES[source.image.type].dimensions.map((name, axis) =>
    name === IMAGE_TYPES[type].dimensions[axis]
      ? t.random.integer(2, Math.min(source.extent[axis], target.extent[axis]) - 2)
      : 1
  );
  const { origin } = innerBox(t.random, target.extent, region);
  copy(t, source, innerBox(t.random, source.extent, region), target, origin);
};

/** From the left half to the right. */
const within: Copy = (t, source) => {
  const half = source.extent.with(0, source.extent[0] >> 1);
  const box = innerBox(t.random, half);
  const { origin } = innerBox(t.random, half, box.region);
  copy(t, source, box, source, origin.with(0, origin[0] + half[0]));
};

/** From an array's first layer to its last. */
const betweenLayers: Copy = (t, source) => {
  const box = innerBox(t.random, source.extent);
  const layer = { origin: box.origin.with(-1, 0), region: box.region.with(-1, 1) };
  copy(t, source, layer, source, box.origin.with(-1, source.extent.at(-1)! - 1));
};

/** From the left half of some layers to their right half. */
const sameLayers: Copy = (t, source) => {
  const half = source.extent.with(0, source.extent[0] >> 1);
  const box = innerBox(t.random, half);
  copy(t, source, box, source, box.origin.with(0, box.origin[0] + half[0]));
};

const ARRAY_COPIES: [string, Copy][] = [["between_layers", betweenLayers], [
  "same_layers",
  sameLayers,
]];

/** A buffer has this many pixels before and after those that are copied. */
const MARGIN = 3;

const toBuffer: Copy = (t, source) => {
  const { layout } = source;
  const box = innerBox(t.random, source.extent);
  const offset = MARGIN * layout.size;
  const bytes = new Uint8Array(2 * offset + pixelsIn(box.region) * layout.size).fill(POISON);
  const buffer = t.context.createBuffer(bytes);
  t.queue.copyImageToBuffer(source.image, buffer, { ...box, offset });
  const actual = t.queue.read(buffer, new Uint8Array(bytes.length));
  source.verifyCopy("the buffer", box, tightGrid(bytes, layout.size, box.region), actual, [MARGIN]);
};

const fromBuffer: Copy = (t, target) => {
  const { layout } = target;
  const box = innerBox(t.random, target.extent);
  const offset = MARGIN * layout.size;
  const bytes = seededPixels(t.random, layout, 2 * MARGIN + pixelsIn(box.region));
  t.queue.copyBufferToImage(t.context.createBuffer(bytes), target.image, { ...box, offset });
  const pixels = tightGrid(bytes.subarray(offset), layout.size, box.region);
  copyBox(pixels, { ...box, origin: [] }, target, box.origin);
  target.verify("the target of the copy", [box]);
};

/** The copies that a format can take part in, by their keys. */
function listCopies(t: Fixture, own: ImageType): (layout: Layout) => [string, Copy][] {
  const targets = (Object.keys(IMAGE_TYPES) as ImageType[])
    .filter((type) => !needsImageType(t.device, type))
    .map((type) => ({ type, names: listedLayouts(t, type, "read_only").map(({ name }) => name) }));
  return ({ name }) => [
    ["to_buffer", toBuffer],
    ["from_buffer", fromBuffer],
    ["within", within],
    ...targets.filter(({ names }) => names.includes(name))
      .map(({ type }): [string, Copy] => [`to_${type}`, toImage(type)]),
    ...own.endsWith("array") ? ARRAY_COPIES : [],
  ];
}

/** Unless the run is wide, a format takes every third copy, and the next format the next ones. */
export function* copySubcases(t: Fixture, type: ImageType): Generator<Subcase> {
  const copies = listCopies(t, type);
  for (const [index, layout] of listedLayouts(t, type, "read_only").entries()) {
    for (const [turn, [key, run]] of copies(layout).entries()) {
      if (!t.wide && (index + turn + t.seed) % 3 !== 0) continue;
      yield {
        key: `${layout.name}/${key}`,
        run: (t) => run(t, new Picture(t, { type, layout, access: "read_only" })),
      };
    }
  }
}

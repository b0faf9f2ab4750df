/** Pixels between the host and an image: at creation, and by reads, writes and maps. */
import type { ImageOptions, ImageType, Mapping } from "../../../ffi/mod.ts";
import type { Fixture, Random, Subcase } from "../../../runner/mod.ts";
import { POISON } from "../../kit/checks/buffers.ts";
import { imageLimits, pixelsIn } from "../../kit/device/images.ts";
import { limit } from "../../kit/device/limits.ts";
import { type Layout, listedLayouts } from "./layout.ts";
import {
  type Box,
  copyBox,
  type Grid,
  innerBox,
  Picture,
  type PictureOptions,
  seededPixels,
  smallExtent,
  tightGrid,
} from "./picture.ts";

/** A buffer's image may have hundreds of millions of pixels, and the host compares them all. */
const MOST_WIDTH = { quick: 2 ** 18, full: 2 ** 24 };

type Pitches = Pick<ImageOptions, "rowPitch" | "slicePitch">;

interface Options extends PictureOptions {
  /** The host's slices or layers have padding of their own, besides that of the rows. */
  padsSlices: boolean;
}

/** The layers of a 1D array are a slice apart. */
function hostStrides({ type, layout }: Options, rowPitch: number, slicePitch: number): number[] {
  return [layout.size, type === "1Darray" ? slicePitch : rowPitch, slicePitch];
}

const mappedGrid = (options: Options, { bytes, rowPitch, slicePitch }: Mapping): Grid => ({
  bytes,
  strides: hostStrides(options, rowPitch, slicePitch),
});

/** Poisoned room for a region, with padding. */
function padded(random: Random, options: Options, region: number[]): Grid & { pitches: Pitches } {
  const { type, layout, padsSlices } = options;
  const [width, height = 1, depth = 1] = type === "1Darray" ? [region[0], 1, region[1]] : region;
  const rowPitch = (width + random.integer(1, 9)) * layout.size;
  const slicePitch = rowPitch * (height + (padsSlices ? random.integer(1, 2) : 0));
  return {
    bytes: new Uint8Array(slicePitch * depth).fill(POISON),
    strides: hostStrides(options, rowPitch, slicePitch),
    pitches: padsSlices ? { rowPitch, slicePitch } : { rowPitch },
  };
}

/** Fills the start of a grid with seeded pixels, and returns a tight copy of them. */
function paint({ random }: Fixture, layout: Layout, grid: Grid, region: number[]): Grid {
  const fresh = tightGrid(seededPixels(random, layout, pixelsIn(region)), layout.size, region);
  copyBox(fresh, { origin: [], region }, grid);
  return fresh;
}

type Transfer = (t: Fixture, options: Options, extent: number[], box: Box) => void;

const TRANSFERS: Readonly<Record<string, Transfer>> = {
  create(t, options, extent): void {
    const { pitches, ...host } = padded(t.random, options, extent);
    const pixels = paint(t, options.layout, host, extent).bytes;
    new Picture(t, { ...options, extent, pixels }, {
      data: host.bytes,
      ...pitches,
    })
      .verify("the new image", [{ origin: [], region: extent }]);
  },
  read(t, options, extent, box): void {
    const picture = new Picture(t, { ...options, extent });
    const { pitches, ...host } = padded(t.random, options, box.region);
    const read = t.queue.readImage(picture.image, host.bytes.slice(), { ...box, ...pitches });
    picture.verifyCopy("the host's copy", box, host, read);
  },
  write(t, options, extent, box): void {
    const picture = new Picture(t, { ...options, extent });
    const { pitches, ...host } = padded(t.random, options, box.region);
    const fresh = paint(t, options.layout, host, box.region);
    t.queue.writeImage(picture.image, host.bytes, { ...box, ...pitches });
    copyBox(fresh, { ...box, origin: [] }, picture, box.origin);
    picture.verify("the image after the write", [box]);
  },
  map_read(t, options, extent, box): void {
    const picture = new Picture(t, { ...options, extent });
    const { size } = options.layout;
    const room = (): Grid =>
      tightGrid(new Uint8Array(pixelsIn(box.region) * size), size, box.region);
    const seen = room();
    using mapping = t.queue.mapImage(picture.image, { ...box, access: "read" });
    copyBox(mappedGrid(options, mapping), { ...box, origin: [] }, seen);
    picture.verifyCopy("the host's copy", box, room(), seen.bytes);
  },
  map_write(t, options, extent, box): void {
    const picture = new Picture(t, { ...options, extent });
    const mapping = t.queue.mapImage(picture.image, { ...box, access: "write" });
    const fresh = paint(t, options.layout, mappedGrid(options, mapping), box.region);
    mapping.release();
    copyBox(fresh, { ...box, origin: [] }, picture, box.origin);
    picture.verify("the image after the unmap", [box]);
  },
};

/** An extent as wide as the device allows, and a box that ends at its far edge. */
function widest(t: Fixture, { type, layout }: PictureOptions): [number[], Box] {
  const further = smallExtent(t.random, type).slice(1).map(() => 3);
  const bytes = Math.min(t.memory.budget, limit(t, "maxMemAllocSize"));
  const fitting = Math.floor(bytes / layout.size / pixelsIn(further));
  const width = Math.min(imageLimits(t, type)[0], MOST_WIDTH[t.level], fitting);
  const extent = [width, ...further];
  return [extent, { origin: extent.map(() => 1), region: extent.map((side) => side - 1) }];
}

function checkSmall(t: Fixture, transfer: Transfer, options: Options): void {
  const extent = smallExtent(t.random, options.type);
  transfer(t, options, extent, innerBox(t.random, extent));
}

/** Each transfer with each format. The first format also takes the widest image, and padded slices. */
export function* transferSubcases(t: Fixture, type: ImageType): Generator<Subcase> {
  const hasSlices = type === "3D" || type.endsWith("array");
  for (const [index, layout] of listedLayouts(t, type, "read_only").entries()) {
    const options: Options = { type, layout, access: "read_only", padsSlices: false };
    for (const [name, transfer] of Object.entries(TRANSFERS)) {
      if (name === "create" && type === "1Dbuffer") continue;
      yield { key: `${layout.name}/${name}`, run: (t) => checkSmall(t, transfer, options) };
      if (index === 0 && name !== "create") {
        yield { key: `widest/${name}`, run: (t) => transfer(t, options, ...widest(t, options)) };
      }
      if ((index === 0 || t.wide) && hasSlices && !name.startsWith("map")) {
        yield {
          key: `${layout.name}/${name}/padded_slices`,
          run: (t) => checkSmall(t, transfer, { ...options, padsSlices: true }),
        };
      }
    }
  }
}

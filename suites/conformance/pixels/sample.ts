/** Reads through samplers, made by the host and declared in the kernel. */
import { type Argument, IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import { failuresOf, type Fixture, formatFew, type Subcase } from "../../../runner/mod.ts";
import { WrongValues } from "../../kit/checks/wrong_values.ts";
import { pixelsIn } from "../../kit/device/images.ts";
import { crossed, indices, pick, times } from "../../kit/numbers/inputs.ts";
import { roundToWhole } from "../../kit/numbers/real.ts";
import { BLEND_FRACTIONS, type BlendProbe, contrasts, isUnblended } from "./blending.ts";
import { launch, PixelKernels } from "./kernels.ts";
import { COMPONENTS, DEFAULT_COLOR, type Layout, listedLayouts } from "./layout.ts";
import { byteOffsetAt, Picture, seededPixels, smallExtent } from "./picture.ts";
import type { ComponentEvidence } from "./read.ts";
import {
  choicesAt,
  isExact,
  type Sampling,
  SAMPLINGS,
  seededCoordinate,
  SLACK,
  type Tap,
} from "./sampling.ts";

/** A sampler, where it comes from, and the coordinates that it is given. */
interface SamplerUse extends Sampling {
  source: "host" | "declared";
  /** With `ties`, an array's layer is halfway between two. */
  coordinates: "float" | "int" | "ties";
}

const samplerKey = ({ filter, addressing, normalized, source, coordinates }: SamplerUse): string =>
  [filter, addressing, normalized ? "normalized" : "unnormalized", source, coordinates].join("/");

const isLayer = (type: ImageType, axis: number): boolean =>
  IMAGE_TYPES[type].dimensions[axis] === "layers";

/** A point in pixels. Its layer may lie beyond the array, whatever the sampler. */
function seededPoint({ random }: Fixture, use: SamplerUse, { image, extent }: Picture): number[] {
  return extent.map((size, axis) => {
    const offset = use.coordinates === "ties" ? 0.5 : pick(random, [-0.375, 0, 0.375]);
    const at = isLayer(image.type, axis)
      ? random.integer(-2, size + 1) + offset
      : seededCoordinate(random, use, size);
    return use.coordinates === "int" ? Math.floor(at) : at;
  });
}

/** What a sampler reads from a picture. */
interface Model {
  /** The colours that are right at a point. */
  colorsAt(point: readonly number[], border?: readonly number[]): number[][];
  /** The colours of the pixels that are blended there. */
  blendedAt(point: readonly number[]): (readonly number[])[];
}

function samplerModel(use: SamplerUse, picture: Picture): Model {
  const { layout, extent, image } = picture;
  const { channels, sources } = layout;
  const codes = layout.unpack(picture.bytes);
  function colorOf(taps: Tap[], border: readonly number[]): readonly number[] {
    const place = taps.map(({ address }) => address);
    if (place.includes(-1)) return border;
    const first = byteOffsetAt(picture, [], place) / layout.size * channels.length;
    return sources.map((source, n) =>
      channels[source]?.decode(codes[first + source]) ?? DEFAULT_COLOR[n]
    );
  }
  function blend(axes: Tap[][], border: readonly number[]): number[] {
    const sum = [0, 0, 0, 0];
    for (const taps of crossed(axes)) {
      const weight = taps.reduce((product, tap) => product * tap.weight, 1);
      colorOf(taps, border).forEach((part, n) => sum[n] += weight * part);
    }
    return sum;
  }
  const layerAt = (at: number, size: number): Tap[][] => [[{
    address: Math.min(size - 1, Math.max(0, roundToWhole(at, "rte"))),
    weight: 1,
  }]];
  const choicesFor = (point: readonly number[]): Tap[][][] =>
    crossed(
      point.map((at, axis) =>
        isLayer(image.type, axis) ? layerAt(at, extent[axis]) : choicesAt(use, at, extent[axis])
      ),
    );
  return {
    colorsAt: (point, border = layout.border) =>
      choicesFor(point).map((axes) => blend(axes, border)),
    blendedAt: (point) =>
      choicesFor(point).flatMap((axes) => crossed(axes)).map((taps) =>
        colorOf(taps, layout.border)
      ),
  };
}

/**
 * How far a part of a colour may be off. Conversions are for `read` to judge, and a filter may work
 * at the precision of the format, so this allows two of its steps. The pixels lie within ±1.
 */
function samplingTolerance({ filter }: SamplerUse, { layout, extent }: Picture): number {
  if (layout.family !== "f") return 0;
  const bits = Math.min(10, ...layout.channels.map(({ bits }) => bits));
  return 2 / (2 ** bits - 1) + (filter === "linear" ? 2 * SLACK * extent.length : 0);
}

function printSampler({ filter, addressing, normalized }: Sampling): string {
  const choices = [`normalized_coords_${normalized}`, `address_${addressing}`, `filter_${filter}`];
  return `const sampler_t sampler = ${
    choices.map((each) => `CLK_${each.toUpperCase()}`).join(" | ")
  };`;
}

function sampled(
  t: Fixture,
  kernels: PixelKernels,
  use: SamplerUse,
  picture: Picture,
  points: number[][],
): ArrayLike<number> {
  const { filter, addressing, normalized } = use;
  const given = new Float32Array(4 * points.length);
  points.forEach((point, n) => {
    const scale = (axis: number): number =>
      normalized && !isLayer(picture.image.type, axis) ? picture.extent[axis] : 1;
    given.set(point.map((at, axis) => at / scale(axis)), 4 * n);
  });
  const more: Record<string, Argument> = {
    "global const float4 *points": t.context.createBuffer(given),
    "int whole": Number(use.coordinates === "int"),
  };
  if (use.source === "host") {
    more["sampler_t sampler"] = t.context.createSampler({ filter, addressing, normalized });
  }
  return launch(t, kernels, {
    picture,
    suffix: picture.layout.family,
    items: points.length,
    prelude: use.source === "declared" ? printSampler(use) : "",
    more,
    body({ read, coordinates }): string {
      const at = (vector: string): string => read(`sampler, ${coordinates(vector)}`);
      if (use.source === "declared") return `out[id] = ${at("points[id]")};`;
      return `out[id] = whole ? ${at("convert_int4(points[id])")} : ${at("points[id]")};`;
    },
  })();
}

const AXES = ["x", "y", "z"];
/** The pixels along each axis among which a probe's place is chosen. */
const PROBED_PIXELS = 4;

/**
 * For each axis that is filtered, points between the two neighbouring pixels that differ most along it.
 * On the other axes they lie at a pixel's centre, so that only this axis decides their colour.
 */
function blendProbes(use: SamplerUse, picture: Picture): BlendProbe[] {
  if (use.filter !== "linear") return [];
  const { image, extent } = picture;
  const model = samplerModel(use, picture);
  // The outermost pixels are left out, since a filter without an addressing mode may not reach beyond them.
  const centres = crossed(
    extent.map((size, axis) =>
      isLayer(image.type, axis) ? [0] : times(Math.min(size - 3, PROBED_PIXELS), (n) => n + 1.5)
    ),
  );
  return indices(extent.length).filter((axis) => !isLayer(image.type, axis)).map((axis) => {
    const moved = (point: number[], by: number): number[] => point.with(axis, point[axis] + by);
    const [{ centre, ends }] = centres
      .map((centre) => ({ centre, ends: [0, 1].map((by) => model.colorsAt(moved(centre, by))[0]) }))
      .sort((a, b) => Math.max(...contrasts(b.ends)) - Math.max(...contrasts(a.ends)));
    return { axis, ends, points: BLEND_FRACTIONS.map((fraction) => moved(centre, fraction)) };
  });
}

const IMPRECISE_FILTER =
  "linear filtering gives the pixels other weights than the formula; its precision is implementation-defined";

/**
 * Fails unless the colours are those at the points, which include the probes'. A filter may give any
 * blend of the right pixels, provided that it does blend along each axis.
 */
function expectSampled(
  t: Fixture,
  use: SamplerUse,
  picture: Picture,
  points: readonly number[][],
  probes: readonly BlendProbe[],
  colors: ArrayLike<number>,
): void {
  const { layout, extent } = picture;
  const model = samplerModel(use, picture);
  const tolerance = samplingTolerance(use, picture);
  const components = indices(layout.isDepth ? 1 : COMPONENTS.length);
  const colorAt = (point: number[]): number[] =>
    components.map((component) => colors[4 * points.indexOf(point) + component]);
  const unblended = probes.filter((probe) =>
    isUnblended(probe.ends, probe.points.map(colorAt), tolerance)
  );
  const wrong = new WrongValues(t);
  for (const [item, point] of points.entries()) {
    const isNear = (color: readonly number[], component: number): boolean =>
      Math.abs(colors[4 * item + component] - color[component]) <= tolerance;
    const [{ color, missed }] = model.colorsAt(point)
      .map((color) => ({ color, missed: components.filter((each) => !isNear(color, each)) }))
      .sort((a, b) => a.missed.length - b.missed.length);
    for (const component of missed) {
      const actual = colors[4 * item + component];
      const evidence: ComponentEvidence = {
        kind: "component",
        component,
        isStored: layout.sources[component] >= 0,
        actual,
        point,
        extent,
        isRightAt: (other, border) =>
          model.colorsAt(other, border).some((each) => isNear(each, component)),
      };
      const blended = model.blendedAt(point).map((each) => each[component]);
      const isBlend = use.filter === "linear" && actual >= Math.min(...blended) - tolerance &&
        actual <= Math.max(...blended) + tolerance;
      const isExcused = isBlend && !unblended.some((probe) => probe.points.includes(point));
      if (isExcused && !failuresOf(t).explains(evidence)) {
        t.warn(IMPRECISE_FILTER);
        continue;
      }
      const text = (value: number): string => String(Number(value.toFixed(7)));
      const what = `${COMPONENTS[component]} at pixel (${point.map(text).join(", ")})`;
      wrong.add({
        evidence,
        describe: () => ({
          what,
          expected: text(color[component]),
          actual: text(actual),
          probe: { values: colors, index: 4 * item + component },
        }),
      });
    }
  }
  const what = `read_image${layout.family} of ${extent.join(" × ")} pixels`;
  const axes = formatFew(unblended.map(({ axis }) => AXES[axis]), AXES.length);
  const context = unblended.length > 0 ? `; the linear filter does not blend along ${axes}` : "";
  wrong.concludeAbout(what, points.length * components.length, context);
}

function checkUse(
  t: Fixture,
  kernels: PixelKernels,
  type: ImageType,
  layout: Layout,
  use: SamplerUse,
): void {
  const extent = smallExtent(t.random, type).with(0, t.random.integer(11, 16));
  const pixels = layout.family === "f"
    ? layout.pack(pixelsIn(extent), ({ encode }) => encode(t.random.integer(-250, 1000) / 1000))
    : seededPixels(t.random, layout, pixelsIn(extent));
  const picture = new Picture(t, { type, layout, access: "read_only", extent, pixels });
  const count = t.device.type === "simulator" ? 32 : t.level === "full" ? 512 : 128;
  const probes = blendProbes(use, picture);
  const points = [
    ...times(count, () => seededPoint(t, use, picture)),
    ...probes.flatMap(({ points }) => points),
  ];
  const colors = sampled(t, kernels, use, picture, points);
  expectSampled(t, use, picture, points, probes, colors);
}

/** Integers are never filtered, nor are floats in the embedded profile before version 2.0. */
function canFilter({ device }: Fixture, { family, name }: Layout): boolean {
  return family === "f" && !(device.embedded && device.version < 2 && name.endsWith("FLOAT"));
}

/**
 * A wide run takes every format with every use. Otherwise one format of each family takes all that
 * the host makes and the rest take turns, and only one sampler is declared, since each costs a build.
 */
export function* sampleSubcases(t: Fixture, type: ImageType): Generator<Subcase> {
  const kernels = new PixelKernels(t);
  const from = (
    source: SamplerUse["source"],
    coordinates: SamplerUse["coordinates"],
    some: readonly Sampling[],
  ): SamplerUse[] => some.map((sampling) => ({ ...sampling, source, coordinates }));
  const exact = SAMPLINGS.filter(isExact);
  const hosted = [
    ...from("host", "float", SAMPLINGS),
    ...from("host", "int", exact),
    ...from("host", "ties", type.endsWith("array") ? exact.slice(0, 1) : []),
  ];
  const declared = from(
    "declared",
    "float",
    t.wide ? SAMPLINGS : [pick(t.random.fork("sampler"), SAMPLINGS)],
  );
  const layouts = listedLayouts(t, type, "read_only");
  for (const [index, layout] of layouts.entries()) {
    const isFirst = layout ===
      layouts.find(({ family, name }) => family === layout.family && name.startsWith("RGBA/"));
    const allowed = (uses: SamplerUse[]): SamplerUse[] =>
      uses.filter(({ filter }) => filter === "nearest" || canFilter(t, layout));
    const own = allowed(hosted);
    // The first use shows the border, whose colour depends on the format.
    const uses = t.wide || isFirst ? own : [own[0], own[1 + (index + t.seed) % (own.length - 1)]];
    const declares = t.wide || (isFirst && layout.family === "f");
    for (const use of [...uses, ...declares ? allowed(declared) : []]) {
      yield {
        key: `${layout.name}/${samplerKey(use)}`,
        run: (t) => checkUse(t, kernels, type, layout, use),
      };
    }
  }
  kernels.throwIfUnexplained();
}

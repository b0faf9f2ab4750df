/** What a kernel and the host are asked about an image, and the right answers. */
import {
  type Access,
  BuildError,
  channelName,
  CL,
  type Image,
  IMAGE_TYPES,
  type ImageFormat,
  type ImageType,
  type Kernel,
  pixelSize,
} from "../../../ffi/mod.ts";
import type { Fixture } from "../../../runner/mod.ts";
import { isDepth } from "../../kit/device/images.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";

/** One question, with the answer that it must have and the one that it got. */
export type Answer = [question: string, expected: number, actual: number];

/** What a kernel writes for a `CLK_` constant that its compiler lacks. */
const UNDEFINED = -2;

/** The constants that every version of OpenCL C has. */
function isCore(value: number): boolean {
  return (value >= CL.R && value <= CL.LUMINANCE) || (value >= CL.SNORM_INT8 && value <= CL.FLOAT);
}

/** Each size query in OpenCL C, with the axis that it reports. `get_image_dim` pads with 0. */
function sizeQueries(type: ImageType): [call: string, axis: number][] {
  const { dimensions } = IMAGE_TYPES[type];
  const single = dimensions.map((dimension, axis): [string, number] => [
    `get_image_${dimension === "layers" ? "array_size" : dimension}(image)`,
    axis,
  ]);
  const lanes = type === "3D" ? "xyzw" : dimensions.includes("height") ? "xy" : "";
  return [
    ...single,
    ...[...lanes].map((lane, axis): [string, number] => [`get_image_dim(image).${lane}`, axis]),
  ];
}

const CHANNEL_QUERIES = [
  ["get_image_channel_order(image)", "order"],
  ["get_image_channel_data_type(image)", "dataType"],
] as const;

/** One kernel that serves every format of a type and access. It also reports its `CLK_` constants. */
export class QueryKernel {
  readonly access: Access;
  readonly formats: readonly ImageFormat[];
  /** The kernel's name. */
  readonly name: string;
  readonly source: string;
  /** How many words it writes. */
  readonly words: number;
  readonly #sizes: [call: string, axis: number][];
  /** Where in its output each constant is, by the host's value. */
  readonly #slots = new Map<number, number>();

  constructor(type: ImageType, access: Access, formats: readonly ImageFormat[]) {
    this.access = access;
    this.formats = formats;
    const depth = isDepth(formats[0]);
    this.name = `query_${access}${depth ? "_depth" : ""}`;
    this.#sizes = sizeQueries(type);
    const lines = [...this.#sizes, ...CHANNEL_QUERIES].map(([call], n) => `out[${n}] = ${call};`);
    for (const value of new Set(formats.flatMap(({ order, dataType }) => [order, dataType]))) {
      const name = channelName(value);
      if (!name) continue;
      const assign = `out[${lines.length}] =`;
      this.#slots.set(value, lines.length);
      lines.push(
        isCore(value)
          ? `${assign} CLK_${name};`
          : `#if !defined(CAUTIOUS) || defined(CLK_${name})\n${assign} CLK_${name};\n#else\n${assign} ${UNDEFINED};\n#endif`,
      );
    }
    this.words = lines.length;
    const writes3D = type === "3D" && access !== "read_only";
    const extension = depth ? "cl_khr_depth_images" : writes3D && "cl_khr_3d_image_writes";
    const imageType = `${IMAGE_TYPES[type].inKernel}${depth ? "_depth" : ""}_t`;
    this.source = `
      ${extension ? `#pragma OPENCL EXTENSION ${extension} : enable` : ""}
      kernel void ${this.name}(${access} ${imageType} image, global int *out) {
        ${lines.join("\n        ")}
      }`;
  }

  /** Pairs the kernel's output with the truth. A channel that the compiler cannot name is left out. */
  grade({ extent, format }: Image, out: Int32Array): { answers: Answer[]; unnamed: number[] } {
    const answers = this.#sizes.map(([call, axis], n): Answer => [call, extent[axis] ?? 0, out[n]]);
    const unnamed: number[] = [];
    for (const [n, [call, field]] of CHANNEL_QUERIES.entries()) {
      const constant = out[this.#slots.get(format[field]) ?? -1] ?? UNDEFINED;
      if (constant === UNDEFINED) unnamed.push(format[field]);
      else answers.push([call, constant, out[this.#sizes.length + n]]);
    }
    return { answers, unnamed };
  }
}

/**
 * Builds several query kernels as one program. A compiler may lack a newer constant. `#ifdef` is
 * only the fallback for that, since it does not see a constant that is an enumerator.
 */
export function buildQueryKernels(t: Fixture, queryKernels: readonly QueryKernel[]): Kernel[] {
  const source = queryKernels.map((each) => each.source).join("\n");
  const build = (prelude: string): Kernel[] =>
    queryKernels.map(({ name }) => t.kernel(prelude + source, name, languageFlag(t.device)));
  try {
    return build("");
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    return build("#define CAUTIOUS\n");
  }
}

/** What `clGetImageInfo` says. It must give 0 for a dimension that the type lacks. */
export function hostAnswers(image: Image): Answer[] {
  const { dimensions } = IMAGE_TYPES[image.type];
  const side = (dimension: typeof dimensions[number]): number =>
    image.extent[dimensions.indexOf(dimension)] ?? 0;
  const [order, dataType] = image.info("format");
  const size = pixelSize(image.format);
  const elementSize = image.info("elementSize");
  return [
    ["CL_IMAGE_WIDTH", side("width"), image.info("width")],
    ["CL_IMAGE_HEIGHT", side("height"), image.info("height")],
    ["CL_IMAGE_DEPTH", side("depth"), image.info("depth")],
    ["CL_IMAGE_ARRAY_SIZE", side("layers"), image.info("arraySize")],
    ["CL_IMAGE_FORMAT's order", image.format.order, order],
    ["CL_IMAGE_FORMAT's data type", image.format.dataType, dataType],
    ["CL_IMAGE_ELEMENT_SIZE", size ?? elementSize, elementSize],
  ];
}

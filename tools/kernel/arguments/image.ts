/** The format, size and contents of an image. */
import { InputError } from "../../../base/input.ts";
import { channelName, channelsOf, CL, IMAGE_TYPES, pixelSize } from "../../../ffi/mod.ts";
import { TYPES } from "../../../suites/kit/numbers/types.ts";
import { type ImageArgument, volumeOf } from "../../judge/launch.ts";
import { numericLayout } from "../../judge/layout.ts";
import type { Parameter } from "../../judge/parameter.ts";
import type { Filling } from "./buffer.ts";
import { describeArray, readDataFile } from "./data_file.ts";
import { checkedSize } from "./elements.ts";
import { DATA_WORDS, generateData } from "./generated_data.ts";
import { type NpyArray, numpyName } from "./npy.ts";
import { readWords } from "./words.ts";

type ImageParameter = Extract<Parameter, { kind: "image" }>;
type Channels = NonNullable<ImageParameter["channels"]>;

/** All that there is to an image but its contents. */
export type ImageShape = Pick<ImageArgument, "type" | "format" | "extent">;

/** The channel orders or data types that `isWanted` accepts, by their names in lower case. */
function constantsByName(isWanted: (value: number) => unknown): Record<string, number> {
  const values = Array.from({ length: CL.FLOAT - CL.R + 1 }, (_, n) => CL.R + n).filter(isWanted);
  return Object.fromEntries(values.map((value) => [channelName(value)!.toLowerCase(), value]));
}

const ORDERS = constantsByName((order) => channelsOf({ order, dataType: CL.FLOAT }));
const DATA_TYPES = constantsByName((dataType) => channelsOf({ order: CL.R, dataType }));
const ORDER_OF_COUNT: Record<number, string> = { 1: "r", 2: "rg", 4: "rgba" };

/** The orders that devices offer only with channels of eight bits. */
const BYTE_ORDERS = ["bgra", "argb", "abgr", "srgba", "sbgra"];
const DEFAULT_TYPES: Record<Channels, { wide: string; byte: string }> = {
  float: { wide: "float", byte: "unorm_int8" },
  int: { wide: "signed_int32", byte: "signed_int8" },
  uint: { wide: "unsigned_int32", byte: "unsigned_int8" },
};

/** The kind of value that a kernel must use with a channel type. */
const kindOf = (dataType: string): Channels =>
  dataType.startsWith("signed") ? "int" : dataType.startsWith("unsigned") ? "uint" : "float";

/** The channel type that stores an array's numbers, and suits the kernel. */
function dataTypeOf(path: string, { type }: NpyArray, channels: Channels): string {
  const found = Object.keys(DATA_TYPES).find((name) =>
    kindOf(name) === channels &&
    numpyName(channelsOf({ order: CL.R, dataType: DATA_TYPES[name] })!.type) === type
  );
  if (found) return found;
  throw new InputError(
    `${path}: it holds ${type ?? "records"}, which suits no image of ${channels} values; ` +
      "convert it, or name the channel type",
  );
}

/** The extent and the count of channels that an array's shape gives. A flat array gives neither, unless the image is flat too. */
function geometryOf(
  path: string,
  { shape }: NpyArray,
  { type }: Pick<ImageShape, "type">,
): { extent: number[]; count: number } | undefined {
  const { dimensions } = IMAGE_TYPES[type];
  if (shape.length === 1 && dimensions.length > 1) return undefined;
  const count = shape[dimensions.length] ?? 1;
  if ([0, 1].includes(shape.length - dimensions.length) && count in ORDER_OF_COUNT) {
    return { extent: shape.slice(0, dimensions.length).reverse(), count };
  }
  throw new InputError(
    `${path}: its shape is (${shape.join(", ")}), but the image needs ` +
      `(${dimensions.toReversed().join(", ")}, channels) with 1, 2 or 4 channels`,
  );
}

const sizeOf = ({ format, extent }: ImageShape): number =>
  checkedSize(volumeOf(extent) * pixelSize(format)!);

/** The pixels of an image from a file, which must have just its size. */
export function readImageFile(image: ImageShape, path: string): Uint8Array {
  const { format, extent } = image;
  const channels = channelsOf(format);
  const name = [extent.join("x"), channelName(format.order), channelName(format.dataType)]
    .join(",").toLowerCase();
  const array = describeArray(path);
  const geometry = array && array.shape.length > 1 && geometryOf(path, array, image);
  if (geometry && `${geometry.extent} ${geometry.count}` !== `${extent} ${channels?.count}`) {
    throw new InputError(`${path}: its shape (${array.shape.join(", ")}) is not that of ${name}`);
  }
  const size = sizeOf(image);
  const bytes = readDataFile(path, { layout: channels && numericLayout(channels.type) });
  if (bytes.length === size) return bytes;
  throw new InputError(`${path} gives ${bytes.length} bytes, but an image of ${name} has ${size}`);
}

/** The image that a text asks for. By default it has the extent of `launchSize`. */
export function fillImage(
  parameter: ImageParameter,
  text: string,
  launchSize: readonly number[],
  seed: number,
): Filling & { image: ImageShape } {
  const { type, channels = "float" } = parameter;
  const { dimensions } = IMAGE_TYPES[type];
  const words = readWords(
    text,
    {
      ...DATA_WORDS,
      size: /^\d+( *[x×] *\d+)*$/,
      order: Object.keys(ORDERS),
      dataType: Object.keys(DATA_TYPES),
    },
    `give a size, an order (${Object.keys(ORDERS).join(", ")}), a channel type ` +
      `(${Object.keys(DATA_TYPES).join(", ")}), zeros, count, permutation, LOW..HIGH or a file`,
  );
  const { size, data, file } = words;
  const array = file === undefined ? undefined : describeArray(file);
  const geometry = array && geometryOf(file!, array, parameter);
  const order = words.order ?? ORDER_OF_COUNT[geometry?.count ?? 4];
  const dataType = words.dataType ?? (array && dataTypeOf(file!, array, channels)) ??
    DEFAULT_TYPES[channels][BYTE_ORDERS.includes(order) ? "byte" : "wide"];
  // "float" is also what is assumed of a kernel whose use of the image is not known.
  if (parameter.channels && kindOf(dataType) !== channels) {
    throw new InputError(
      `the kernel uses it for ${channels} values, so it needs a channel type such as ` +
        `${DEFAULT_TYPES[channels].wide}, not ${dataType}`,
    );
  }
  const extent = size?.split(/[x×]/).map(Number) ?? geometry?.extent ??
    dimensions.map((_, n) => launchSize[n] ?? 1);
  if (extent.length !== dimensions.length) {
    throw new InputError(
      `its size is ${dimensions.map((each) => each.toUpperCase()).join("x")}, not ${size}`,
    );
  }
  const image = { type, extent, format: { order: ORDERS[order], dataType: DATA_TYPES[dataType] } };
  if (file !== undefined) {
    const memory = { bytes: readImageFile(image, file) };
    return { image, memory, isSizeGuessed: false, isDataGuessed: false };
  }
  const { type: stored, isNormalised } = channelsOf(image.format)!;
  const scalar = TYPES[stored];
  const wholeRange = isNormalised && "min" in scalar ? `${scalar.min}..${scalar.max}` : undefined;
  const range = words.range ?? wholeRange;
  return {
    image,
    memory: generateData(numericLayout(stored), sizeOf(image), { data, range, seed }),
    isSizeGuessed: size === undefined,
    isDataGuessed: (data ?? words.range) === undefined,
  };
}

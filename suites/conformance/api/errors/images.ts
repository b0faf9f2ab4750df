/** The errors of the calls on images and samplers. */
import {
  CL,
  hasImagesFromBuffers,
  IMAGE_TYPES,
  type ImageType,
  type unchecked,
} from "../../../../ffi/mod.ts";
import { formatBytes } from "../../../../runner/mod.ts";
import { skipFor } from "../../../kit/checks/expect.ts";
import { imageLimits, RGBA8 } from "../../../kit/device/images.ts";
import { needsImageType } from "../../../kit/device/requirements.ts";
import { times } from "../../../kit/numbers/inputs.ts";
import {
  type Call,
  type Calls,
  type Changes,
  host,
  type Objects,
  queryCall,
  SIDE,
  SIZE,
} from "./calls.ts";

const ORIGIN = [0, 0, 0];
const region = [SIDE, SIDE, 1];

/** A `cl_image_desc` for a 2D image, as 64-bit words. */
const description = (
  width: number,
  rowPitch: number = 0,
): number[] => [CL.MEM_OBJECT_IMAGE2D, width, SIDE, 0, 0, rowPitch, 0, 0, 0];

const packFormat = (order: number, dataType: number): Uint32Array =>
  Uint32Array.of(order, dataType);

/** For each dimension, its word in a `cl_image_desc`, and the label for exceeding its limit. */
const DIMENSIONS = {
  width: { word: 1, label: "too_wide" },
  height: { word: 2, label: "too_high" },
  depth: { word: 3, label: "too_deep" },
  layers: { word: 4, label: "too_many_layers" },
} as const;
/** The word of a `cl_image_desc` that holds the image's buffer. */
const BUFFER_WORD = 8;

/** A buffer's image of one byte for each pixel. No command uses the buffer, so it need take no memory. */
function overBuffer({ t, context }: Objects, words: number[], width: number): unchecked.Arguments {
  const has = context.imageFormats("1Dbuffer", "read_only")
    .some(({ order, dataType }) => order === CL.R && dataType === CL.UNORM_INT8);
  skipFor(t, !has && "the device has no buffer images of one byte for each pixel");
  const room = Math.min(t.device.info("maxMemAllocSize"), t.memory.budget);
  skipFor(t, width > room && `its buffer would take ${formatBytes(width)}`);
  return {
    image_format: packFormat(CL.R, CL.UNORM_INT8),
    image_desc: [...words.slice(0, BUFFER_WORD), context.createBuffer(width)],
  };
}

/** An image that is one beyond the device's limit in one dimension, and small in the others. */
const tooLargeIn = (type: ImageType, axis: number): Changes => (o) => {
  skipFor(o.t, needsImageType(o.t.device, type));
  const { constant, dimensions } = IMAGE_TYPES[type];
  const length = imageLimits(o.t, type)[axis] + 1;
  const words: number[] = [constant, ...times(BUFFER_WORD, () => 0)];
  dimensions.forEach((name, n) => words[DIMENSIONS[name].word] = n === axis ? length : 2);
  return type === "1Dbuffer" ? overBuffer(o, words, length) : { image_desc: words };
};

const SIZE_ERRORS: Record<string, Changes> = Object.fromEntries(
  (Object.keys(IMAGE_TYPES) as ImageType[]).flatMap((type) =>
    IMAGE_TYPES[type].dimensions.map((name, axis) => [
      `${DIMENSIONS[name].label}${type === "2D" ? "" : `_${type}`}`,
      tooLargeIn(type, axis),
    ])
  ),
);

/** A buffer's 2D image, whose rows are one pixel further apart than a multiple of the device's alignment. */
const misalignedPitch: Changes = ({ t, context }) => {
  const pixels = hasImagesFromBuffers(t.device) ? t.device.info("imagePitchAlignment") : 0;
  skipFor(t, pixels <= 1 && "the device states no alignment for the rows of a buffer's image");
  const pitch = 4 * (SIDE * pixels + 1);
  const words = description(SIDE, pitch).slice(0, BUFFER_WORD);
  return { image_desc: [...words, context.createBuffer(SIDE * pitch)] };
};

/** What can be wrong with the pixels that an origin and the region stand for. */
const originErrors = (name: string): Record<string, Changes> => ({
  [`null_${name}`]: { [name]: null },
  [`${name}_beyond`]: { [name]: [1, 0, 0] },
  [`${name}_in_depth`]: { [name]: [0, 0, 1] },
});
const REGION_ERRORS = {
  null_region: { region: null },
  empty_region: { region: [0, SIDE, 1] },
  deep_region: { region: [SIDE, SIDE, 2] },
};
const PIXEL_ERRORS = { ...originErrors("origin"), ...REGION_ERRORS };

/** Images whose flags do not let the host do something. */
const forbiddenTo = (verb: "read" | "write"): Call["errors"][string] => ({
  host_no_access: (o) => ({ image: o.image({ hostAccess: "none" }) }),
  other_host_access: (o) => ({
    image: o.image({ hostAccess: verb === "read" ? "write_only" : "read_only" }),
  }),
});

const transfer = (verb: "read" | "write"): Call => ({
  valid: (o) => ({ image: o.image(), [`blocking_${verb}`]: 1, origin: ORIGIN, region, ptr: host }),
  errors: {
    INVALID_VALUE: {
      ...PIXEL_ERRORS,
      null_ptr: { ptr: null },
      needless_slice: { [verb === "read" ? "slice_pitch" : "input_slice_pitch"]: 4 * SIDE * SIDE },
    },
    INVALID_OPERATION: forbiddenTo(verb),
  },
});

/** A copy between an image and a buffer. Each is `src` or `dst`. */
const withBuffer = (image: string, buffer: string): Call => ({
  valid: (o) => ({
    [`${image}_image`]: o.image(),
    [`${buffer}_buffer`]: o.buffer(),
    [`${image}_origin`]: ORIGIN,
    region,
  }),
  errors: {
    INVALID_VALUE: {
      ...originErrors(`${image}_origin`),
      ...REGION_ERRORS,
      beyond_buffer: { [`${buffer}_offset`]: SIZE - 4 * SIDE * SIDE + 4 },
    },
  },
});

export const IMAGE_CALLS: Calls = {
  clCreateImage: {
    valid: ({ context }) => ({
      context,
      image_format: packFormat(RGBA8.order, RGBA8.dataType),
      image_desc: description(SIDE),
    }),
    errors: {
      INVALID_VALUE: { two_accesses: { flags: CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY } },
      INVALID_IMAGE_FORMAT_DESCRIPTOR: { null_format: { image_format: null } },
      "INVALID_IMAGE_FORMAT_DESCRIPTOR or IMAGE_FORMAT_NOT_SUPPORTED": {
        unknown_order: { image_format: packFormat(1, CL.FLOAT) },
        packed_rgba: { image_format: packFormat(CL.RGBA, CL.UNORM_SHORT_565) },
      },
      INVALID_IMAGE_DESCRIPTOR: {
        null_description: { image_desc: null },
        unknown_type: { image_desc: description(SIDE).with(0, 1) },
        needless_pitch: { image_desc: description(SIDE, 4 * SIDE) },
        short_pitch: {
          flags: CL.MEM_COPY_HOST_PTR,
          host_ptr: host,
          image_desc: description(SIDE, 4),
        },
      },
      "INVALID_IMAGE_SIZE or INVALID_IMAGE_DESCRIPTOR": SIZE_ERRORS,
      "INVALID_IMAGE_FORMAT_DESCRIPTOR or INVALID_IMAGE_DESCRIPTOR": {
        misaligned_pitch: misalignedPitch,
      },
      INVALID_HOST_PTR: {
        null_ptr: { flags: CL.MEM_COPY_HOST_PTR },
        needless_ptr: { host_ptr: host },
      },
    },
  },
  clGetSupportedImageFormats: {
    valid: ({ context }) => ({
      context,
      flags: CL.MEM_READ_ONLY,
      image_type: CL.MEM_OBJECT_IMAGE2D,
      num_entries: 1,
      image_formats: host,
    }),
    errors: { INVALID_VALUE: { unknown_type: { image_type: 1 }, no_room: { num_entries: 0 } } },
  },
  clGetImageInfo: queryCall((o) => ({ image: o.image() }), CL.IMAGE_WIDTH, {
    INVALID_MEM_OBJECT: { of_a_buffer: (o) => ({ image: o.buffer() }) },
  }),
  clCreateSampler: {
    valid: ({ context }) => ({
      context,
      addressing_mode: CL.ADDRESS_CLAMP,
      filter_mode: CL.FILTER_NEAREST,
    }),
    errors: {
      INVALID_VALUE: {
        unknown_addressing: { addressing_mode: 1 },
        unknown_filter: { filter_mode: 1 },
      },
    },
  },
  clGetSamplerInfo: queryCall(
    ({ context }) => ({ sampler: context.createSampler() }),
    CL.SAMPLER_CONTEXT,
  ),
};

export const IMAGE_TRANSFER_CALLS: Calls = {
  clEnqueueReadImage: transfer("read"),
  clEnqueueWriteImage: transfer("write"),
  clEnqueueMapImage: {
    valid: (o) => ({
      image: o.image(),
      blocking_map: 1,
      map_flags: CL.MAP_READ,
      origin: ORIGIN,
      region,
      image_row_pitch: [0],
    }),
    errors: {
      INVALID_VALUE: {
        ...PIXEL_ERRORS,
        null_row_pitch: { image_row_pitch: null },
        null_slice_pitch: (o) => ({ image: o.image({ type: "2Darray", layers: 2 }) }),
      },
      INVALID_OPERATION: forbiddenTo("read"),
    },
  },
};

export const IMAGE_COPY_CALLS: Calls = {
  clEnqueueFillImage: {
    valid: (o) => ({ image: o.image(), fill_color: host, origin: ORIGIN, region }),
    errors: { INVALID_VALUE: { ...PIXEL_ERRORS, null_color: { fill_color: null } } },
  },
  clEnqueueCopyImage: {
    valid: (o) => ({
      src_image: o.image(),
      dst_image: o.image(),
      src_origin: ORIGIN,
      dst_origin: ORIGIN,
      region,
    }),
    errors: {
      INVALID_VALUE: {
        ...originErrors("src_origin"),
        ...originErrors("dst_origin"),
        ...REGION_ERRORS,
      },
      IMAGE_FORMAT_MISMATCH: {
        other_format: (o) => ({
          dst_image: o.image({ format: { order: CL.RGBA, dataType: CL.UNSIGNED_INT8 } }),
        }),
      },
      MEM_COPY_OVERLAP: {
        overlap: (_, { src_image }): unchecked.Arguments => ({
          dst_image: src_image,
          dst_origin: [1, 1, 0],
          region: [2, 2, 1],
        }),
      },
    },
  },
  clEnqueueCopyImageToBuffer: withBuffer("src", "dst"),
  clEnqueueCopyBufferToImage: withBuffer("dst", "src"),
};

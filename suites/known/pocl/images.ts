/** Known bugs of PoCL's images. */
import { constantName } from "../../../ffi/mod.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import type { Bug } from "../bug.ts";
import { LAYERS_A_ROW_APART } from "../common.ts";
import { channel, component, crashes, hangs, is, observation, returns } from "../symptoms.ts";
import { OLDER } from "./releases.ts";

const ALPHA = 3;

export const IMAGES: Bug[] = [
  { id: "pocl-array-slice-pitch", ...LAYERS_A_ROW_APART },
  {
    id: "pocl-missing-integer-alpha",
    cases: "pixels/{read,sample}/*/{R,RG}/{SIGNED,UNSIGNED}_INT*",
    sometimes: "pixels/write/*/{R,RG}/{SIGNED,UNSIGNED}_INT*/*/read_write",
    symptom: component({ when: ({ component }) => component === ALPHA, gives: is(0) }),
    control: "pixels/read/*/RGBA/{SIGNED,UNSIGNED}_INT*",
    cause: "read_imagei and read_imageui give an alpha of 0 for a format without one",
    rule: "a format without alpha must be read with an alpha of 1",
    link: openclC("built-in-image-read-functions"),
  },
  {
    id: "pocl-border-alpha",
    sometimes: "pixels/sample/*/{R,RG}/*/*/clamp",
    symptom: component({
      when: ({ component }) => component === ALPHA,
      gives: ({ point, isRightAt }) => isRightAt!(point!, [0, 0, 0, 0]),
    }),
    control: "pixels/sample/2D/RGBA/*/*/clamp",
    cause: "the border colour's alpha is 0 for every format",
    rule: "the border colour of a format without alpha has an alpha of 1",
    link: openclC("determining-the-border-color-or-value"),
  },
  {
    id: "pocl-lone-half-channel",
    cases: "pixels/read/*/{A,R}/HALF_FLOAT",
    sometimes: "pixels/{write,sample}/*/{A,R}/HALF_FLOAT",
    symptom: [
      component({ when: ({ isStored }) => isStored }),
      channel({ when: ({ given }) => given !== undefined }),
    ],
    control: "pixels/{read,write}/*/RGBA/HALF_FLOAT",
    cause:
      "an image with one channel of halves is read and written as if it held normalised integers",
    rule: "a CL_HALF_FLOAT channel holds a half",
    link: openclC("conversion-rules-for-half-precision-floating-point-channel-data-type"),
    workaround: "use four channels, or floats",
    seenOn: OLDER,
  },
  {
    id: "pocl-normalised-layer",
    cases: "pixels/sample/{1,2}Darray/*/*/*/*/normalized",
    symptom: component({
      gives: ({ point, extent, isRightAt }) =>
        isRightAt!(point!.with(-1, Math.floor(point!.at(-1)! * extent!.at(-1)! + 0.5))),
    }),
    control: "pixels/sample/{1,2}Darray/RGBA/*/*/*/unnormalized",
    cause: "a sampler with normalised coordinates scales an image array's layer too",
    rule: "the layer coordinate of an image array is never normalised",
    link: openclC("selecting-an-image-from-an-image-array"),
    workaround: "use unnormalised coordinates",
    seenOn: ["3.1"],
  },
  {
    id: "pocl-layer-ties",
    cases: "pixels/sample/{1,2}Darray/*/*/*/*/*/*/ties",
    symptom: component({
      when: ({ point }) => Math.abs(point!.at(-1)! % 1) === 0.5,
      gives: ({ point, isRightAt }) => isRightAt!(point!.with(-1, Math.ceil(point!.at(-1)!))),
    }),
    control: "pixels/sample/{1,2}Darray/RGBA/*/*/*/unnormalized",
    cause: "a coordinate halfway between two layers of an image array is rounded up",
    rule: "a layer coordinate must be rounded to the nearest even number in a tie",
    link: openclC("selecting-an-image-from-an-image-array"),
    seenOn: ["3.1"],
  },
  {
    id: "pocl-buffer-image-order",
    cases: "images/1Dbuffer/{read_only,write_only}",
    symptom: crashes("SIGABRT", /undefined symbol.*get_image_channel_order/),
    control: "images/1D/read_only",
    cause: "a kernel that calls get_image_channel_order on an image1d_buffer_t aborts",
    rule: "get_image_channel_order is declared for every image type",
    link: openclC("built-in-image-query-functions"),
    seenOn: OLDER,
  },
  {
    id: "pocl-buffer-image-width",
    cases: "images/1Dbuffer/read_write",
    symptom: crashes("SIGABRT", /undefined symbol.*get_image_width/),
    control: "images/1D/read_write",
    cause: "a kernel that calls get_image_width on a read_write image1d_buffer_t aborts",
    rule: "get_image_width is declared for every access qualifier",
    link: openclC("built-in-image-query-functions"),
    seenOn: OLDER,
  },
  {
    id: "pocl-buffer-image-copy",
    cases: [
      "pixels/copy/1Dbuffer/*/*/{within,to_1D*,to_2D*,to_3D}",
      "pixels/copy/*/*/*/to_1Dbuffer",
      "sequences/images/copy/1Dbuffer",
    ],
    symptom: returns("clEnqueueCopyImage", "INVALID_MEM_OBJECT"),
    control: "pixels/copy/1D/*/*/to_2D",
    cause: "clEnqueueCopyImage refuses a 1D buffer image",
    rule: "clEnqueueCopyImage must accept every image type",
    link: openclApi("clEnqueueCopyImage"),
    seenOn: OLDER,
  },
  {
    id: "pocl-image-copy-of-sub-buffer",
    cases: [
      "sequences/images/{toBuffer,fromBuffer}/sub_*",
      "large/offsets/*/subBuffer/copy{From,To}Image",
    ],
    symptom: crashes("SIGSEGV"),
    control: "sequences/images/{toBuffer,fromBuffer}/plain",
    cause: "a copy between an image and a sub-buffer crashes",
    rule: "a copy between an image and a buffer must accept any buffer",
    link: openclApi("clEnqueueCopyImageToBuffer"),
    workaround: "copy with the parent buffer, with the origin added",
    seenOn: OLDER,
  },
  {
    id: "pocl-buffer-image-crash",
    cases: [
      "pixels/copy/1Dbuffer/*/*/to_buffer",
      "pixels/fill/1Dbuffer",
      "sequences/images/{fill,toBuffer}/1Dbuffer",
      "sequences/directed/migratedBufferImage",
    ],
    symptom: crashes("SIGSEGV"),
    control: ["pixels/copy/1D/*/*/to_buffer", "pixels/fill/1D"],
    cause: "filling a 1D buffer image, or copying it to a buffer, crashes",
    rule: "clEnqueueFillImage and clEnqueueCopyImageToBuffer must accept every image type",
    link: openclApi("clEnqueueFillImage"),
    workaround: "fill or copy its buffer instead",
    seenOn: OLDER,
  },
  {
    id: "pocl-buffer-image-command-type",
    cases: "sequences/events/queries/alone/images/{read,write,fill,copy,*Buffer,map*}/1Dbuffer",
    symptom: observation({
      when: ({ what }) => what.startsWith("CL_EVENT_COMMAND_TYPE"),
      gives: ({ actual }) => constantName(actual)?.includes("_BUFFER") ?? false,
    }),
    control: "sequences/events/queries/alone/images/*/{2D*,3D}",
    cause: "a command on a 1D buffer image is made a command on its buffer, and reports that type",
    rule: "an event must report the type of its own command",
    link: openclApi("event-command-type-table"),
  },
  {
    id: "pocl-recorded-buffer-image",
    cases: "sequences/commandbuffer/commands/alone/images/fromBuffer/1Dbuffer",
    symptom: returns("clCommandCopyBufferToImageKHR", "INVALID_COMMAND_QUEUE"),
    control: "sequences/images/fromBuffer/1Dbuffer",
    cause:
      "a copy to a 1D buffer image cannot be recorded, since it is passed on with a queue where none is allowed",
    rule: "clCommandCopyBufferToImageKHR must accept every image type",
    link: openclApi("clCommandCopyBufferToImageKHR"),
    seenOn: OLDER,
  },
  {
    id: "pocl-recorded-buffer-image-copy",
    cases: "sequences/commandbuffer/commands/alone/images/{copy,fill,*Buffer}/1Dbuffer",
    symptom: [crashes("SIGSEGV"), hangs],
    control: "sequences/images/copy/1Dbuffer",
    cause:
      "recording a copy or a fill of a 1D buffer image crashes or hangs, since it is turned into a command on its buffer",
    rule: "clCommandCopyImageKHR and clCommandFillImageKHR must accept every image type",
    link: openclApi("clCommandCopyImageKHR"),
    seenOn: ["7.1"],
  },
  {
    id: "pocl-image-on-sub-device",
    cases: "sequences/multidevice/subDevices/alone/images",
    symptom: [crashes("SIGABRT", /dev_i < \w+->context->num_devices/), crashes("SIGSEGV")],
    control: "sequences/multidevice/subDevices/alone/buffers",
    cause:
      "a command on an image crashes in the queue of a sub-device, which is not found among the context's devices",
    rule: "a sub-device can be used in every way that its parent can",
    link: openclApi("clCreateSubDevices"),
  },
];

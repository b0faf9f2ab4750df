/** Known bugs of Intel's CPU runtime. */
import {
  type KnownBug,
  SATURATED_NAN,
  seenOn,
  SIGN_AT_POLES,
  uncheckedArguments,
  ZERO_OF_FRACT,
} from "./bug.ts";

export const INTEL: readonly KnownBug[] = seenOn("Intel(R) OpenCL", /^202[56]\./, [
  { ...ZERO_OF_FRACT, where: /^math\/fract\/half\//, symptom: /wrong for \d of .* a = -0x0p/ },
  SIGN_AT_POLES,
  {
    where:
      /^(math\/ldexp\/half\/scalar\/|geometric\/dot\/half\/width=1$|vectors\/shuffle2?\/half\/)/,
    symptom: /Symbols not found/,
    cause: "some forms of ldexp, dot, shuffle and shuffle2 are missing for half",
    rule: "cl_khr_fp16 declares them",
  },
  {
    ...SATURATED_NAN,
    where: /^convert\/uint\/(float|half)\/sat\//,
  },
  {
    where: /^integer\/mad_sat\/u?int\/(width=(?!1$)|sweep)/,
    symptom: /c = 0xffffffff .* gives 0x(7fffffff|00000000)/,
    cause: "the vector forms of mad_sat for 32 bits misjudge the carry of the sum",
    rule: "only a result beyond the type saturates",
  },
  {
    where: /^common\/(clamp|step)\//,
    symptom: /= NaN.* gives /,
    cause: "clamp and the vector forms of step compare the wrong way round for a NaN",
    rule: "their formulas say what it gives",
  },
  {
    where: /^geometric\/(length|distance)\/half\//,
    symptom: /gives (-0x|Infinity)/,
    cause: "length and distance in half keep a scalar's sign, and overflow for small vectors",
    rule: "their limits are a few ulp",
  },
  {
    where: /^geometric\/normalize\//,
    symptom: /gives (NaN|-?Infinity|-?0x0p)/,
    cause: "normalize divides by a length that may be zero, or have overflowed",
    rule: "OpenCL C prescribes both results",
  },
  {
    where: /^vectors\/shuffle\/u?long\/mask=4\/(sweep\/)?width=4$/,
    symptom: /is wrong for/,
    cause: "shuffle of four longs by four picks the wrong lanes",
    rule: "the mask's two low bits name each",
  },
  ...uncheckedArguments({
    clCreateContext: ["no_devices"],
    clEnqueueReadBufferRect: [
      "uneven_buffer_slice",
      "uneven_host_slice",
      "beyond",
      "wrong_kind_of_buffer",
    ],
    clEnqueueWriteBufferRect: [
      "uneven_buffer_slice",
      "uneven_host_slice",
      "beyond",
      "wrong_kind_of_buffer",
    ],
    clEnqueueCopyBuffer: ["overlapping_parts"],
    clEnqueueCopyBufferRect: [
      "uneven_src_slice",
      "uneven_dst_slice",
      "beyond_source",
      "beyond_target",
      "wrong_kind_of_src_buffer",
      "wrong_kind_of_dst_buffer",
    ],
    clEnqueueMapBuffer: [
      "empty",
      "reads_invalidated",
      "other_host_access",
      "no_host_access",
      "writes_read_only",
    ],
    clCreateImage: ["needless_ptr"],
    clGetSupportedImageFormats: ["unknown_type"],
    clEnqueueReadImage: ["empty_region", "needless_slice"],
    clEnqueueWriteImage: ["empty_region", "needless_slice"],
    clEnqueueFillImage: ["empty_region", "null_color"],
    clEnqueueCopyImage: ["empty_region"],
    clEnqueueCopyImageToBuffer: ["empty_region"],
    clEnqueueCopyBufferToImage: ["empty_region"],
    clEnqueueMapImage: ["empty_region"],
    clGetKernelArgInfo: ["unknown_index"],
    clEnqueueNDRangeKernel: ["overflowing_offset"],
  }, {
    clEnqueueReadImage: ["null_origin", "null_region"],
    clEnqueueWriteImage: ["null_origin", "null_region"],
    clEnqueueFillImage: ["null_origin", "null_region"],
  }),
  {
    where: /^events\/failure\/command$/,
    symptom: /status is negative/,
    cause: "a command whose user event failed reports no error of its own",
    rule: "it has been terminated",
  },
  {
    where: /^api\/queries\/subBuffer$/,
    symptom: /hostPtr/,
    cause: "CL_MEM_HOST_PTR of a sub-buffer ignores an array's misalignment",
    rule: "it is the array plus the origin",
  },
]);

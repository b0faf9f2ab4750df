/** Known bugs of PoCL's CPU device. Paths are those of its `lib/kernel`. */
import {
  type KnownBug,
  LAYERS_A_ROW_APART,
  NAN_IN_AN_IMAGE,
  seenOn,
  SIGN_AT_POLES,
  SIGN_OF_ZERO,
  uncheckedArguments,
  UNSATURATED_FILL,
  ZERO_OF_FRACT,
  ZERO_OF_HALF_TURNS,
} from "./bug.ts";

const PLATFORM = "Portable Computing Language";

const OLDER = seenOn(PLATFORM, /^(3\.1|5\.0)\b/, [{
  where: /^images\/1Dbuffer(\/|$)/,
  outcome: "crash",
  symptom: /get_image_channel_order/,
  cause: "PoCL lacks get_image_channel_order for image1d_buffer_t, and aborts",
  rule: "OpenCL C declares it for every image type",
}, {
  where: /^math\/(pow[nr]?|rootn)\/double\/(width=(8|16)|sweep)/,
  symptom: /a = -?0x\S+p-10[2-7]\d /,
  cause: "the widest forms of pow, pown, powr and rootn misread a subnormal base",
  rule: "the limit is 16 ulp",
}, {
  where: /^math\/(fmod|remainder|remquo)\/double\/(width=(8|16)|sweep)/,
  outcome: "timeout",
  symptom: /silent/,
  cause: "the widest forms of fmod and its like never return for some doubles",
  rule: "they have a result for all",
}, {
  where: /^buffers\/copyRect\/\w+\/part$/,
  outcome: "crash",
  symptom: /SIGSEGV/,
  cause: "clEnqueueCopyBufferRect does not resolve a sub-buffer to its parent",
  rule: "it takes any buffer",
}, {
  where: /^api\/consistency\/features\/atomic_scope_all_devices$/,
  symptom: /lists it is false/,
  cause: "the device claims atomics across devices but not their feature",
  rule: "the two must agree",
}, {
  where: /^math\/frexp\/double\/(width=(8|16)|sweep)/,
  symptom: /second result gives 0xfffffb/,
  cause: "the widest forms of frexp give a zero an exponent",
  rule: "C99 prescribes 0",
}, {
  where: /^workgroup\/ids\/outOfRange$/,
  symptom: /\(3\) in work-item 0 is 0, not 1/,
  cause: "the size of a dimension that is out of range is 0",
  rule: "OpenCL C prescribes 1",
}, {
  where: /^printf\/floats\/double$/,
  symptom: /"0\.333333343267 inf/,
  cause: "printf narrows a double to a float",
  rule: "it converts the double",
}, {
  // Those of 128 bytes with AVX-512, and those of 64 too with AVX2.
  where: /^printf\/vectors\/((u?long|double)\/width=(8|16)|(u?int|float)\/width=16)$/,
  symptom: /prints/,
  cause: "printf's va_arg misreads a vector that is wider than the CPU's registers (printf.c)",
  rule: "it takes every vector",
}, {
  where: /^compiler\/structArguments$/,
  symptom: /index [23]5 is/,
  cause: "the work-items of a group share one copy of a struct argument",
  rule: "an argument is private",
}, {
  where: /^pixels\/(read|write|sample)\/\w+\/[AR]\/HALF_FLOAT\//,
  symptom: /values wrong/,
  cause: "a lone channel of half is taken for a normalised integer",
  rule: "it holds a half",
}, {
  where: /^pixels\/sample\/[12]Darray\/.*\/normalized\//,
  symptom: /the colour at/,
  cause: "a normalised sampler scales an array's layer too",
  rule: "the layer is never normalised",
}, {
  where: /^pixels\/sample\/[12]Darray\/.*\/ties$/,
  symptom: /the colour at/,
  cause: "a layer that is halfway is rounded up",
  rule: "rint rounds it to even",
}, {
  where: /^pixels\/copy\/(1Dbuffer\/|.*\/to_1Dbuffer$)/,
  symptom: /CL_INVALID_MEM_OBJECT/,
  cause: "clEnqueueCopyImage refuses a buffer's image",
  rule: "it takes every type",
}, {
  where: /^pixels\/(copy\/1Dbuffer\/.*\/to_buffer$|fill\/1Dbuffer\/)/,
  outcome: "crash",
  symptom: /SIGSEGV/,
  cause: "a fill of a buffer's image, or a copy from it to a buffer, crashes",
  rule: "they take every type",
}, {
  where: /^workgroup\/barriers\/branch\/size=1$/,
  outcome: "crash",
  symptom: /dominating alternative variable/,
  cause: "the compiler aborts on barriers in a branch, for groups of one work-item",
  rule: "the kernel is valid",
}]);

const ALL = seenOn(PLATFORM, /^(3\.1|5\.0|7\.1)\b/, [
  LAYERS_A_ROW_APART,
  NAN_IN_AN_IMAGE,
  UNSATURATED_FILL,
  ZERO_OF_HALF_TURNS,
  ZERO_OF_FRACT,
  SIGN_AT_POLES,
  {
    where: /^half\/roundTrip\/\w+\/width=(8|16)\/\w+\/unaligned$/,
    outcome: "crash",
    symptom: /SIGSEGV/,
    cause: "PoCL's vload_half8 and vload_half16 assume 16-byte alignment",
    rule: "the specification promises only 2",
  },
  {
    where: /^math\/(half_)?(sin|cos|tan|sincos)\/(float|relaxed)\/(width=(?!1(\/|$))|sweep)/,
    symptom: /a = -?0x\S+p(-\d+|\+[01]?\d|\+2[0-2]) /,
    cause: "one lane of 2^23 or more sends the small ones through the reduction for large angles " +
      "(libclc/sincos_helpers_fp32.cl)",
    rule: "each lane has its own limit",
  },
  {
    where: /^math\/atanpi\/double\//,
    symptom: SIGN_OF_ZERO,
    cause: "atanpi(-0) is +0 (libclc/atanpi_fp64.cl)",
    rule: "OpenCL C prescribes -0",
  },
  {
    where: /^math\/(sinh|cosh)\/double\//,
    symptom: /\(-?710\.\d+\) gives NaN/,
    cause: "sinh and cosh give NaN just before they overflow",
    rule: "the limit is 4 ulp",
  },
  {
    where: /^math\/exp\/double\//,
    symptom: /\(709\.7827\d+\) gives Infinity|by up to 3\.0\d+ ulp/,
    cause: "exp overflows too early, and is elsewhere off by a little over 3 ulp",
    rule: "the limit is 3 ulp",
  },
  {
    where: /^math\/log1p\/float\/sweep/,
    symptom: /by up to 2\.0\d+ ulp/,
    cause: "log1p is off by a little over 2 ulp",
    rule: "the limit is 2 ulp",
  },
  {
    where: /^math\/tanh\/float\//,
    symptom: /by up to 1\.000 ulp: a = -?Infinity/,
    cause: "tanh never reaches 1 (libclc/tanh_fp32.cl)",
    rule: "C99 F.9 prescribes ±1 for ±∞",
  },
  {
    where: /^math\/tgamma\/(float|double)\//,
    symptom: /\(-(3[89]|4[01]|17\d|18[0-4])[.\d]*\) gives -?0x0p/,
    cause: "tgamma underflows too early near its negative poles",
    rule: "the limit is 16 ulp and the device claims subnormals",
  },
  {
    where: /^math\/ldexp\/(float|double)\//,
    symptom: /by up to 0\.\d+ ulp: .* gives -?0x\S+p-(1[2-4]\d|10[2-7]\d) /,
    cause: "ldexp scales in steps, and so rounds a subnormal result twice",
    rule: "it must be correctly rounded",
  },
  {
    where: /^math\/nan\/(float|double)\//,
    symptom: /gives 0x7f(800000|f0000000000000) /,
    cause: "nan does not set the quiet bit (nan.cl)",
    rule: "it must return a quiet NaN",
  },
  {
    where: /^math\/(divide|reciprocal)\/relaxed\//,
    symptom: /by up to [23]\.\d+ ulp/,
    cause: "relaxed division takes one Newton step from an estimate, and is off by up to 4 ulp",
    rule: "the limit is 2.5 ulp",
  },
  {
    where: /^geometric\/normalize\/\w+\/(sweep\/)?width=1$/,
    symptom: /a = \(NaN\) gives 0x0p/,
    cause: "normalize of a scalar is its sign, which is 0 for a NaN",
    rule: "OpenCL C prescribes a NaN",
  },
  ...uncheckedArguments({
    clEnqueueMapBuffer: ["reads_invalidated"],
    clCreateImage: [
      "unknown_order",
      "packed_rgba",
      "unknown_type",
      "needless_pitch",
      "short_pitch",
      "too_wide",
    ],
    clGetImageInfo: ["of_a_buffer"],
    clEnqueueReadImage: ["empty_region", "needless_slice"],
    clEnqueueWriteImage: ["empty_region", "needless_slice"],
    clEnqueueFillImage: ["empty_region"],
    clEnqueueCopyImage: ["empty_region"],
    clEnqueueMapImage: ["empty_region"],
    clCreateSampler: ["unknown_addressing", "unknown_filter"],
    clCompileProgram: ["uncounted_headers"],
    clSetKernelArg: ["reads_write_only", "writes_read_only", "null_image", "null_sampler"],
    clEnqueueNDRangeKernel: [
      "overflowing_offset",
      "uncounted_wait_list",
      "null_event",
      "foreign_event",
    ],
  }, {
    clEnqueueCopyBufferRect: ["null_src_buffer", "null_dst_buffer"],
    clEnqueueCopyImageToBuffer: ["null_dst_buffer"],
    clCreateProgramWithSource: ["null_list"],
    clCreateProgramWithBinary: ["null_list"],
    clCompileProgram: ["null_headers"],
    clLinkProgram: ["null_program"],
    clEnqueueNDRangeKernel: ["null_kernel", "no_wait_list"],
    clEnqueueSVMMemFill: ["null_pattern"],
    clEnqueueCopyImage: ["null_src_image", "null_dst_image"],
  }),
  {
    where: /^api\/answers\/deviceEnqueueCapabilities$/,
    symptom: /size is 4, not 8/,
    cause: "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES has 32 bits",
    rule: "a bit field has 64",
  },
  {
    where: /^api\/queries\/kernel\/attributes$/,
    symptom: /is __attribute__/,
    cause: "CL_KERNEL_ATTRIBUTES keeps the __attribute__ around them",
    rule: "it is what stands inside",
  },
  {
    where: /^api\/queries\/subDevices\/context$/,
    symptom: /numDevices is 1/,
    cause: "a context of sub-devices lists their parent",
    rule: "it must list what it was made with",
  },
  {
    where: /^printf\/integers\/signs$/,
    symptom: /\| \+5\|/,
    cause: "printf heeds the space flag beside the plus flag",
    rule: "it must then be ignored",
  },
  {
    where: /^printf\/strings\/precision$/,
    symptom: /"ab\| \|\|/,
    cause: "printf mistakes the width of a string for its precision",
    rule: "each has its own meaning",
  },
  {
    where: /^pixels\/(read|write|sample)\/\w+\/RG?\/(UN)?SIGNED_INT/,
    symptom: /a at \(.*\) is 0, not 1|, 0\), not \(.*, 1\)/,
    cause: "read_imagei and read_imageui give 0 for a missing alpha",
    rule: "OpenCL C prescribes 1",
  },
  {
    where: /^pixels\/sample\/\w+\/RG?\/\w+\/\w+\/clamp\//,
    symptom: /, [\d.]+\), not \(.*, 1\)/,
    cause: "the border's alpha is always 0",
    rule: "it is 1 for a format without alpha",
  },
  {
    where: /^pixels\/fill\/\w+\/\w+\/[US]NORM_INT\d+\/ordinary$/,
    symptom: /given/,
    cause: "a fill truncates a normalised channel",
    rule: "it may be off by only 0.6",
  },
]);

const NEWER = seenOn(PLATFORM, /^7\.1\b/, [{
  where: /^compiler\/(directed\/loadAcrossBarrier|generated\/)/,
  symptom: /the kept values|is wrong, which/,
  cause:
    "a load from local memory is repeated after a later barrier (POCL_PREGION_VALUE_REMAT=0 cures it)",
  rule: "a private variable keeps its value",
}, {
  where: /^subgroup\/ballot\//,
  symptom: /Cannot find symbol _Z\d+(get_)?sub_group_/,
  cause: "PoCL lists cl_khr_subgroup_ballot but lacks most of its functions",
  rule: "the extension has them all",
}]);

export const POCL: readonly KnownBug[] = [...OLDER, ...ALL, ...NEWER];

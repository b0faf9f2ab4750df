/** What a device says of itself and its objects, and what it refuses. */
import { type Case, check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { asQueries } from "../../kit/checks/expect.ts";
import { needsImages, needsSharedMemory, needsVersion } from "../../kit/device/requirements.ts";
import { openclApi } from "../../kit/specification.ts";
import { consistencySubcases } from "./consistency.ts";
import { creationSubcases } from "./creation.ts";
import { BUFFER_CALLS, SHARED_MEMORY_CALLS } from "./errors/buffers.ts";
import { type Calls, errorSubcases } from "./errors/calls.ts";
import { IMAGE_CALLS, IMAGE_COPY_CALLS, IMAGE_TRANSFER_CALLS } from "./errors/images.ts";
import { PLATFORM_CALLS } from "./errors/platform.ts";
import { KERNEL_CALLS, PROGRAM_CALLS } from "./errors/programs.ts";
import { resourceSubcases } from "./errors/resources.ts";
import { kernelQuerySubcases } from "./kernel_queries.ts";
import { minimumSubcases, usableSubcases } from "./limits.ts";
import { answerSubcases, querySubcases } from "./queries.ts";
import { needsSuggestedSize, suggestedSizeSubcases, version31Subcases } from "./version_31.ts";

const errors = (name: string, subject: string, calls: Calls, requires?: Case["requires"]): Case[] =>
  check(`errors/${name}`, {
    description: `Invalid calls that ${subject} return the required error.`,
    specification: openclApi("introduction-error-codes"),
    requires,
    subcases: (t) => errorSubcases(t, calls),
  });

// Each crash costs a new worker, so the calls that crash drivers most come first, in several cases.
export const api: Suite = builtInSuite("api", [
  errors("imageTransfers", "read, write or map images", IMAGE_TRANSFER_CALLS, needsImages),
  errors("imageCopies", "copy or fill images", IMAGE_COPY_CALLS, needsImages),
  errors("images", "create or query images and samplers", IMAGE_CALLS, needsImages),
  errors("buffers", "concern buffers", BUFFER_CALLS),
  errors("platform", "concern devices, contexts, queues and events", PLATFORM_CALLS),
  errors("programs", "concern programs", PROGRAM_CALLS, needsCompiler),
  errors("kernels", "concern kernels", KERNEL_CALLS, needsCompiler),
  errors(
    "svm",
    "concern shared virtual memory",
    SHARED_MEMORY_CALLS,
    (device) => needsSharedMemory(device),
  ),
  check("errors/resources", {
    description: "A launch that needs more than the device has is refused, unless it works.",
    specification: openclApi("clEnqueueNDRangeKernel"),
    requires: needsCompiler,
    subcases: resourceSubcases,
  }),
  check("minimums", {
    description: "The device's limits are at least the minimums of its version and profile.",
    specification: openclApi("platform-querying-devices"),
    subcases: () => asQueries(minimumSubcases()),
  }),
  check("usable", {
    description: "The limits that the device reports can really be used.",
    specification: openclApi("platform-querying-devices"),
    subcases: usableSubcases,
  }),
  check("consistency", {
    description: "The device's version, extensions, features and macros agree with each other.",
    specification: openclApi("opencl-3.0-backwards-compatibility"),
    subcases: () => asQueries(consistencySubcases()),
  }),
  check("version31", {
    description: "A device that claims OpenCL 3.1 has all that this version requires.",
    specification: openclApi("changes_to_opencl"),
    requires: (device) => needsVersion(device, 3.1),
    subcases: version31Subcases,
  }),
  check("suggestedSize", {
    description: "The suggested size of a group is the one that the driver chooses.",
    specification: openclApi("clGetKernelSuggestedLocalWorkSizeKHR"),
    requires: needsSuggestedSize,
    subcases: suggestedSizeSubcases,
  }),
  check("answers", {
    description: "Each query of the platform and the device has an answer of the right form.",
    specification: openclApi("clGetDeviceInfo"),
    subcases: () => asQueries(answerSubcases()),
  }),
  check("queries", {
    description: "Objects answer queries with what they were made with.",
    specification: openclApi("opencl-runtime"),
    requires: needsCompiler,
    subcases: querySubcases,
  }),
  check("kernelQueries", {
    description:
      "What the host is told of a kernel's groups and memory agrees with what the kernel sees.",
    specification: openclApi("clGetKernelWorkGroupInfo"),
    requires: needsCompiler,
    subcases: kernelQuerySubcases,
  }),
  check("creation", {
    description:
      "Property lists, contexts from a type, cloned kernels, null buffers and empty launches work.",
    specification: openclApi("opencl-runtime"),
    requires: needsCompiler,
    subcases: creationSubcases,
  }),
]);

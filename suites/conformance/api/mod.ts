/** What a device says of itself and its objects, and what it refuses. */
import { check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { needsImages, needsSharedMemory } from "../../kit/requirements.ts";
import { consistencySubcases } from "./consistency.ts";
import { BUFFER_CALLS, SHARED_MEMORY_CALLS } from "./errors/buffers.ts";
import { errorSubcases } from "./errors/calls.ts";
import { IMAGE_CALLS } from "./errors/images.ts";
import { PLATFORM_CALLS } from "./errors/platform.ts";
import { KERNEL_CALLS, PROGRAM_CALLS } from "./errors/programs.ts";
import { minimumSubcases, usableSubcases } from "./limits.ts";
import { answerSubcases, querySubcases } from "./queries.ts";

export const api: Suite = builtInSuite("api", [
  check("minimums", { subcases: minimumSubcases }),
  check("usable", { subcases: usableSubcases }),
  check("consistency", { subcases: consistencySubcases }),
  check("answers", { subcases: answerSubcases }),
  check("queries", { requires: needsCompiler, subcases: querySubcases }),
  check("errors/platform", { subcases: (t) => errorSubcases(t, PLATFORM_CALLS) }),
  check("errors/buffers", { subcases: (t) => errorSubcases(t, BUFFER_CALLS) }),
  check("errors/images", { requires: needsImages, subcases: (t) => errorSubcases(t, IMAGE_CALLS) }),
  check("errors/programs", {
    requires: needsCompiler,
    subcases: (t) => errorSubcases(t, PROGRAM_CALLS),
  }),
  check("errors/kernels", {
    requires: needsCompiler,
    subcases: (t) => errorSubcases(t, KERNEL_CALLS),
  }),
  check("errors/svm", {
    requires: (device) => needsSharedMemory(device),
    subcases: (t) => errorSubcases(t, SHARED_MEMORY_CALLS),
  }),
]);

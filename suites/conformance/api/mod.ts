/** What a device says of itself and its objects, and what it refuses. */
import { type Case, check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { needsImages, needsSharedMemory } from "../../kit/device/requirements.ts";
import { consistencySubcases } from "./consistency.ts";
import { BUFFER_CALLS, SHARED_MEMORY_CALLS } from "./errors/buffers.ts";
import { type Calls, errorSubcases } from "./errors/calls.ts";
import { IMAGE_CALLS, IMAGE_COPY_CALLS, IMAGE_TRANSFER_CALLS } from "./errors/images.ts";
import { PLATFORM_CALLS } from "./errors/platform.ts";
import { KERNEL_CALLS, PROGRAM_CALLS } from "./errors/programs.ts";
import { minimumSubcases, usableSubcases } from "./limits.ts";
import { answerSubcases, querySubcases } from "./queries.ts";

const errors = (name: string, calls: Calls, requires?: Case["requires"]): Case[] =>
  check(`errors/${name}`, { requires, subcases: (t) => errorSubcases(t, calls) });

// Each crash costs a new worker, so the calls that crash drivers most come first, in several cases.
export const api: Suite = builtInSuite("api", [
  errors("imageTransfers", IMAGE_TRANSFER_CALLS, needsImages),
  errors("imageCopies", IMAGE_COPY_CALLS, needsImages),
  errors("images", IMAGE_CALLS, needsImages),
  errors("buffers", BUFFER_CALLS),
  errors("platform", PLATFORM_CALLS),
  errors("programs", PROGRAM_CALLS, needsCompiler),
  errors("kernels", KERNEL_CALLS, needsCompiler),
  errors("svm", SHARED_MEMORY_CALLS, (device) => needsSharedMemory(device)),
  check("minimums", { subcases: minimumSubcases }),
  check("usable", { subcases: usableSubcases }),
  check("consistency", { subcases: consistencySubcases }),
  check("answers", { subcases: answerSubcases }),
  check("queries", { requires: needsCompiler, subcases: querySubcases }),
]);

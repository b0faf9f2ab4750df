/** The tools: each has a command of its own, a part that the parent runs, and cases for the workers. */
import type { Suite } from "../runner/mod.ts";
import { burn } from "./burn/cases.ts";
import { fuzz } from "./fuzz/cases.ts";
import { judgeCases } from "./judge/cases.ts";

/** The cases of the tools, which no pattern of `clbench run` selects. */
export const TOOL_SUITES: readonly Suite[] = [burn, fuzz, judgeCases];

import type { Suite } from "../../../runner/mod.ts";
import { sequence } from "./sequence.ts";
import { sweep } from "./sweep.ts";
import { builtInSuite } from "../../kit/built_in.ts";

/** How well transfers and kernels overlap. */
export const dma: Suite = builtInSuite("dma", [sequence, sweep]);

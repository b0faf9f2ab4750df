/** Does a driver give back what it takes for each call? */
import {
  type BuiltInSubcase,
  type Case,
  check,
  type Fixture,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { openclApi } from "../../kit/specification.ts";
import { LAUNCHES, TRANSFERS } from "./commands.ts";
import type { Cycles } from "./cycles.ts";
import type { Lengths } from "./growth.ts";
import { BUILDS, CONTEXT, OBJECTS } from "./objects.ts";
import { expectNoLeak } from "./watch.ts";

/** By what one repetition costs: microseconds, a fraction of a millisecond, or up to a second. */
const COMMAND: Lengths = { least: 256, most: 2 ** 16 };
const OBJECT: Lengths = { least: 64, most: 2 ** 14 };
const SLOW: Lengths = { least: 4, most: 128 };

function subcasesOf(cycles: Cycles, lengths: Lengths): BuiltInSubcase[] {
  return Object.entries(cycles).map(([key, cycle]) => ({
    key,
    // What has leaked stays in the worker.
    damagesWorker: "onFailure",
    run: (t) => expectNoLeak(t, cycle(t), lengths),
  }));
}

const leakCheck = (
  name: string,
  subject: string,
  subcases: (t: Fixture) => BuiltInSubcase[],
): Case[] =>
  check(name, {
    description: `${subject} over and over leaks no memory, thread or file descriptor.`,
    specification: openclApi("opencl-runtime"),
    requires: () =>
      Deno.build.os !== "linux" && "the process's resources can be read only on Linux",
    subcases,
  });

// Its cases run alone, since other workers would move the device's gauge.
export const leaks: Suite = builtInSuite("leaks", [
  leakCheck("launches", "Launching a kernel", () => subcasesOf(LAUNCHES, COMMAND)),
  leakCheck("transfers", "Moving and mapping data", () => subcasesOf(TRANSFERS, COMMAND)),
  leakCheck("objects", "Creating, using and releasing an object", ({ device }) => [
    ...subcasesOf(OBJECTS, OBJECT),
    // A GPU's context takes a tenth of a second or more.
    ...subcasesOf({ context: CONTEXT }, SLOW).map((each) => ({
      ...each,
      isUndrawn: device.type === "gpu",
    })),
  ]),
  leakCheck(
    "builds",
    "Building, running and releasing a program",
    () => subcasesOf(BUILDS, SLOW).map((each) => ({ ...each, isUndrawn: each.key !== "source" })),
  ),
], { parallel: false });

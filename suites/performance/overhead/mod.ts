import type { Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { settingArguments } from "./arguments.ts";
import { callback, dependency, event, flush } from "./launches.ts";
import { lifeCycles } from "./objects.ts";
import { waiting } from "./waiting.ts";

/** What the driver's own calls cost the host. */
export const overhead: Suite = builtInSuite("overhead", [
  ...lifeCycles,
  settingArguments,
  flush,
  event,
  callback,
  dependency,
  waiting,
]);

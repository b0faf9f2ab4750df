/** How the work-items of a launch are numbered, and how those of a group work together. */
import type { Device } from "../../../ffi/mod.ts";
import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { collectiveSubcases, coreCollectives } from "../../kit/checks/collectives.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsFeature } from "../../kit/device/requirements.ts";
import { BARRIERS, exchangeSubcases, LOCAL_MEMORY } from "./barriers.ts";
import { copySubcases } from "./copies.ts";
import { nonUniformSubcases, uniformSubcases } from "./ids.ts";

function needsNonUniformGroups(device: Device): string | false {
  const has = device.version >= 3
    ? device.info("nonUniformWorkGroupSupport")
    : languageFlag(device) !== "";
  return !has && "the device has no non-uniform work-groups";
}

export const workgroup: Suite = builtInSuite("workgroup", [
  check("ids", { subcases: uniformSubcases }),
  check("nonUniform", { requires: needsNonUniformGroups, subcases: nonUniformSubcases }),
  check("barriers", { subcases: (t) => exchangeSubcases(t, BARRIERS) }),
  check("localMemory", { subcases: (t) => exchangeSubcases(t, LOCAL_MEMORY) }),
  check("asyncCopies", { subcases: copySubcases }),
  check("collectives", {
    requires: (device) => needsFeature(device, "work_group_collective_functions"),
    subcases: (t) => collectiveSubcases(t, "work_group", coreCollectives("work_group")),
  }),
]);

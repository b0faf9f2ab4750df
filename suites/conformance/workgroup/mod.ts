/** How the work-items of a launch are numbered, and how those of a group work together. */
import type { Device } from "../../../ffi/mod.ts";
import { check, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { collectiveSubcases, coreCollectives } from "../../kit/checks/collectives.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsExtension, needsFeature } from "../../kit/device/requirements.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import { BARRIERS, exchangeSubcases, LOCAL_MEMORY } from "./barriers.ts";
import { boxCopySubcases } from "./box_copies.ts";
import { copySubcases } from "./copies.ts";
import { IDIOMS } from "./idioms.ts";
import { nonUniformSubcases, uniformSubcases } from "./ids.ts";
import { limitSubcases } from "./limits.ts";
import { spellingSubcases } from "./spellings.ts";

function needsNonUniformGroups(device: Device): string | false {
  const has = device.version >= 3
    ? device.info("nonUniformWorkGroupSupport")
    : languageFlag(device) !== "";
  return !has && "the device has no non-uniform work-groups";
}

export const workgroup: Suite = builtInSuite("workgroup", [
  check("ids", {
    description: "The work-item functions give the right ids, sizes and offsets in each dimension.",
    specification: openclC("work-item-functions"),
    subcases: uniformSubcases,
  }),
  check("nonUniform", {
    description: "The work-item functions are right where the last work-group is smaller.",
    specification: openclC("work-item-functions"),
    requires: needsNonUniformGroups,
    subcases: nonUniformSubcases,
  }),
  check("barriers", {
    description: "Barriers in loops, branches and calls order the memory of a work-group.",
    specification: openclC("synchronization-functions"),
    subcases: (t) => exchangeSubcases(t, BARRIERS),
  }),
  check("localMemory", {
    description: "Each work-group has local memory of its own, as variables and as arguments.",
    specification: openclC("local-or-local"),
    subcases: (t) => exchangeSubcases(t, LOCAL_MEMORY),
  }),
  check("idioms", {
    description:
      "Reductions, scans, histograms, sorts, tiled products and stencils give the right values.",
    specification: openclC("synchronization-functions"),
    subcases: (t) => spellingSubcases(t, IDIOMS),
  }),
  check("limits", {
    description: "A kernel's largest group works with much private or local memory, or is refused.",
    specification: openclApi("CL_KERNEL_WORK_GROUP_SIZE"),
    subcases: limitSubcases,
  }),
  check("asyncCopies", {
    description: "Asynchronous copies to and from local memory move the right elements.",
    specification: openclC("async-copies"),
    subcases: copySubcases,
  }),
  check("boxCopies", {
    description: "Asynchronous copies of rectangles and boxes move the right bytes.",
    specification: openclC("extended-async-copies"),
    requires: (device) => needsExtension(device, "cl_khr_extended_async_copies"),
    subcases: boxCopySubcases,
  }),
  check("collectives", {
    description: "Work-group broadcasts, votes, reductions and scans give the right values.",
    specification: openclC("work-group-functions"),
    requires: (device) => needsFeature(device, "work_group_collective_functions"),
    subcases: (t) => collectiveSubcases(t, "work_group", coreCollectives("work_group")),
  }),
]);

/** Sub-devices. `sequences` passes memory between devices. */
import { check, needsCompiler, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { openclApi } from "../../kit/specification.ts";
import { needsPartitions, partitionSubcases } from "./partitions.ts";

export const multidevice: Suite = builtInSuite("multidevice", [
  check("partitions", {
    description:
      "Each kind of partition gives sub-devices that describe themselves rightly, and run kernels.",
    specification: openclApi("clCreateSubDevices"),
    requires: (device) => needsCompiler(device) || needsPartitions(device),
    subcases: partitionSubcases,
  }),
]);

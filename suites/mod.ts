import { allocations } from "./conformance/allocations/mod.ts";
import { api } from "./conformance/api/mod.ts";
import { atomics } from "./conformance/atomics/mod.ts";
import { callbacks } from "./conformance/callbacks/mod.ts";
import { commandbuffer } from "./conformance/command_buffer.ts";
import { common } from "./conformance/common.ts";
import { compiler } from "./conformance/compiler/mod.ts";
import { convert } from "./conformance/convert/mod.ts";
import { events } from "./conformance/events/mod.ts";
import { geometric } from "./conformance/geometric.ts";
import { half } from "./conformance/half/mod.ts";
import { images } from "./conformance/images/mod.ts";
import { integer } from "./conformance/integer/mod.ts";
import { language } from "./conformance/language/mod.ts";
import { large } from "./conformance/large/mod.ts";
import { leaks } from "./conformance/leaks/mod.ts";
import { litmus } from "./conformance/litmus/mod.ts";
import { math } from "./conformance/math/mod.ts";
import { memory } from "./conformance/memory/mod.ts";
import { multidevice } from "./conformance/multidevice/mod.ts";
import { pixels } from "./conformance/pixels/mod.ts";
import { printf } from "./conformance/printf/mod.ts";
import { queue } from "./conformance/queue.ts";
import { relational } from "./conformance/relational.ts";
import { sequences } from "./conformance/sequences/mod.ts";
import { spirv } from "./conformance/spirv/mod.ts";
import { subgroup } from "./conformance/subgroup/mod.ts";
import { svm } from "./conformance/svm.ts";
import { threads } from "./conformance/threads/mod.ts";
import { usm } from "./conformance/usm/mod.ts";
import { vectors } from "./conformance/vectors/mod.ts";
import { workgroup } from "./conformance/workgroup/mod.ts";
import { bandwidth } from "./performance/bandwidth/mod.ts";
import { commands } from "./performance/commands/mod.ts";
import { compute } from "./performance/compute/mod.ts";
import { dma } from "./performance/dma/mod.ts";
import { instructions } from "./performance/instructions/mod.ts";
import { latency } from "./performance/latency.ts";
import { matrix } from "./performance/matrix/mod.ts";
import { overhead } from "./performance/overhead/mod.ts";
import { transfer } from "./performance/transfer/mod.ts";

/** The built-in suites, in the order in which they run. */
export const suites = {
  // First, because on a CPU its gauge is the worker's own memory, which other suites would disturb.
  memory,
  leaks,
  queue,
  // Early, because a driver's many crashes here take time but no processor.
  api,
  half,
  images,
  pixels,
  math,
  convert,
  integer,
  relational,
  common,
  geometric,
  vectors,
  sequences,
  events,
  callbacks,
  threads,
  multidevice,
  svm,
  usm,
  workgroup,
  subgroup,
  atomics,
  litmus,
  printf,
  language,
  compiler,
  spirv,
  // The last of those that run in parallel, because its last case is a measurement, which runs alone.
  commandbuffer,
  allocations,
  large,
  dma,
  transfer,
  bandwidth,
  compute,
  matrix,
  instructions,
  latency,
  commands,
  overhead,
} as const;

/** The names of the built-in suites. */
export type SuiteName = keyof typeof suites;

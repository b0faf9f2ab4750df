/** The commands on buffers, held to a model in host memory. */
import type { BufferOptions } from "../../../ffi/mod.ts";
import { check, type Subcase, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { containStrayWrites } from "../../kit/checks/stray_writes.ts";
import { openclApi } from "../../kit/specification.ts";
import { INTERLEAVED_COPY, type Kind, KINDS } from "./commands.ts";
import { directedSubcases, sequenceSubcases } from "./sequences.ts";

type Flags = Readonly<Record<string, BufferOptions & { empty?: boolean }>>;

/** Where the memory comes from. */
export const PLACEMENTS: Flags = {
  plain: { empty: true },
  copy_host_ptr: {},
  alloc_host_ptr: { pinned: true, empty: true },
  alloc_and_copy: { pinned: true },
  use_host_ptr: { inPlace: true },
};

const RESTRICTIONS: Flags = {
  read_only: { access: "read_only" },
  write_only: { access: "write_only" },
  host_read_only: { hostAccess: "read_only" },
  host_write_only: { hostAccess: "write_only" },
  host_no_access: { hostAccess: "none" },
};

/** The call that each kind of command makes. */
const CALLS: Readonly<Record<string, string>> = {
  read: "clEnqueueReadBuffer",
  write: "clEnqueueWriteBuffer",
  copy: "clEnqueueCopyBuffer",
  fill: "clEnqueueFillBuffer",
  mapRead: "clEnqueueMapBuffer for reading",
  mapWrite: "clEnqueueMapBuffer for writing",
  mapOverwrite: "clEnqueueMapBuffer for overwriting",
  readRect: "clEnqueueReadBufferRect",
  writeRect: "clEnqueueWriteBufferRect",
  copyRect: "clEnqueueCopyBufferRect",
  migrate: "clEnqueueMigrateMemObjects",
  kernel: "clEnqueueNDRangeKernel",
};

function* underEachFlag(kind: Kind): Generator<Subcase> {
  for (const [label, options] of Object.entries({ ...PLACEMENTS, ...RESTRICTIONS })) {
    const { access, hostAccess } = options;
    if (kind === KINDS.kernel && access) continue;
    if (kind.host && hostAccess && hostAccess !== kind.host) continue;
    yield* directedSubcases(kind, label, options);
  }
}

export const buffers: Suite = builtInSuite("buffers", [
  ...Object.entries(KINDS).map(([name, kind]) =>
    check(name, {
      description: `${
        CALLS[name]
      } leaves every byte right, on buffers and sub-buffers with each memory flag.`,
      specification: openclApi(CALLS[name].split(" ")[0]),
      subcases: (t) => containStrayWrites(t, underEachFlag(kind)),
    })
  ),
  check("interleaved", {
    description:
      "A rectangle can be copied within one buffer, between rows or slices that alternate.",
    specification: openclApi("check-copy-overlap"),
    subcases: (t) =>
      containStrayWrites(t, directedSubcases(INTERLEAVED_COPY, "plain", PLACEMENTS.plain)),
  }),
  check("sequences", {
    description: "Seeded sequences of commands leave buffers as a model in host memory says.",
    specification: openclApi("memory-consistency-model"),
    subcases: (t) =>
      containStrayWrites(t, sequenceSubcases(t, Object.values(KINDS), Object.values(PLACEMENTS))),
  }),
]);

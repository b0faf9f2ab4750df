import assert from "node:assert/strict";
import { problemsIn } from "../../../base/result.ts";
import { CL } from "../../../mod.ts";
import { expectCaught } from "../../../testing/helpers/cli.ts";
import { ALL_DRIVERS, rewriting } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";
import { reproducerPath, runReproducer } from "../../../testing/helpers/reproducers.ts";

const query = (match, action, value) => ({ at: "allocation", do: action, match, value });
const accepting = (at) => ({ at, do: "accept" });

/** A subcase, a fault, and what the failure says. */
const FAULTS = [
  ["pointers/mixed/list", rewriting("at->next = previous", "at->next = at"), /words of row 1/],
  ["pointers/device/flag", rewriting("sum += at", "sum = at"), /the lists' sums/],
  ["queries/shared/lastByte", query(CL.MEM_ALLOC_BASE_PTR_INTEL, "add", 1000), /BASE_PTR/],
  [
    "queries/host/pastTheEnd",
    query(CL.MEM_ALLOC_TYPE_INTEL, "set", CL.MEM_TYPE_HOST_INTEL),
    /TYPE/,
  ],
  ["queries/device/freed", query(CL.MEM_ALLOC_SIZE_INTEL, "set", 1001), /SIZE_INTEL is 1001/],
  ["queries/foreign/array", query(CL.MEM_ALLOC_SIZE_INTEL, "set", 1001), /SIZE_INTEL is 1001/],
  ["queries/shared/flags/onHost", query(CL.MEM_ALLOC_FLAGS_INTEL, "set", 0), /FLAGS_INTEL is 0/],
  ["alignment/device/default", { at: "usm", do: "misalign" }, /multiple of 128/],
  ["blockingFree/shared/argument", { at: "blockingFree", do: "early" }, /before the end/],
  [
    "errors/clMemBlockingFreeINTEL/not_allocated",
    accepting("clMemBlockingFreeINTEL"),
    /not CL_INVALID_VALUE/,
  ],
  [
    "deviceAddress/values/stable/plain",
    { at: "migratedMemory", do: "add", match: CL.MEM_DEVICE_ADDRESS_EXT, value: 128 },
    /after a migration to the host/,
  ],
  [
    "deviceAddress/values/subBuffers",
    rewriting("(ulong)head;", "(ulong)head & ~4095ul | 8;"),
    /sub-buffer at 0/,
  ],
  [
    "deviceAddress/pointers/subBuffer",
    rewriting("head->next = previous", "head->next = head"),
    /words of row 0/,
  ],
  [
    "deviceAddress/errors/clSetKernelArgDevicePointerEXT/unknown_index",
    accepting("clSetKernelArgDevicePointerEXT"),
    /not CL_INVALID_ARG_INDEX/,
  ],
];

for (const [id, fault, message] of FAULTS) {
  Deno.test(
    `usm/${id} notices its fault, and so does its reproducer`,
    { ignore: !ALL_DRIVERS },
    async () => {
      using folder = scratch();
      const setting = { driver: "pocl7", faults: [fault] };
      const result = await expectCaught(`usm/${id} --repro ${folder.path}`, setting);
      assert.match(result.message, message);
      const file = reproducerPath(problemsIn(result)[0].reproducer);
      const { sound, faulty } = await runReproducer(file, setting);
      assert.deepEqual([sound.code, faulty.code], [0, 1]);
    },
  );
}

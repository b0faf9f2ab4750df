/** What the host is told about a kernel, against what the kernel sees. */
import { bindArguments, type Kernel } from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture } from "../../../runner/mod.ts";
import { expectThat, expectValue, skipFor, subcasesFrom } from "../../kit/checks/expect.ts";
import { enableSubGroups, languageFlag } from "../../kit/device/opencl_c.ts";
import { needsFeature, needsLocalMemory, needsVersion } from "../../kit/device/requirements.ts";

const REQUIRED = [4, 2, 1];
const ITEMS = 8;
const OWN_BYTES = 256;

const sizesKernel = (attribute: string, further: string = "0, 0"): string => `
  ${attribute} kernel void sizes(global uint8 *out) {
    if (get_global_id(0) + get_global_id(1) > 0) return;
    *out = (uint8)(get_local_size(0), get_local_size(1), get_local_size(2), ${further}, 0, 0, 0);
  }`;

const REQUIRING = `__attribute__((reqd_work_group_size(${REQUIRED.join(", ")})))`;
const SUB_GROUPS = "get_num_sub_groups(), get_max_sub_group_size()";

const MEMORIES = `
  kernel void memories(global uint *out, local uint *first, local uint *second) {
    volatile local uint shared[${OWN_BYTES / 4}];
    volatile uint own[${OWN_BYTES / 4}];
    shared[*out] = own[*out] = *first = *second = 1;
    *out = shared[out[1]] + own[out[1]];
  }`;

/** The size of its group, and its further values, as a kernel sees them. */
function seenBy(t: Fixture, kernel: Kernel, local: number[]): number[] {
  const out = t.context.createBuffer(new Uint32Array(8));
  t.queue.run(kernel, [out], { global: local, local });
  return [...t.queue.read(out, new Uint32Array(8))];
}

function requireGroupOf(t: Fixture, items: number): void {
  skipFor(
    t,
    t.device.info("maxWorkGroupSize") < items && `its groups cannot have ${items} work-items`,
  );
}

function subGroupKernel(t: Fixture, attribute: string): Kernel {
  skipFor(t, needsVersion(t.device, 2.1) || needsFeature(t.device, "subgroups"));
  return t.kernel(
    enableSubGroups(t.device) + sizesKernel(attribute, SUB_GROUPS),
    "sizes",
    languageFlag(t.device),
  );
}

export const kernelQuerySubcases = (): BuiltInSubcase[] => [
  ...subcasesFrom({
    requiredSize(t): void {
      requireGroupOf(t, ITEMS);
      const kernel = t.kernel(sizesKernel(REQUIRING), "sizes");
      expectValue(
        t,
        "CL_KERNEL_COMPILE_WORK_GROUP_SIZE",
        REQUIRED,
        kernel.info("compileWorkGroupSize"),
      );
      const most = kernel.info("workGroupSize");
      expectThat(
        t,
        "CL_KERNEL_WORK_GROUP_SIZE",
        most,
        most >= ITEMS,
        `at least the required ${ITEMS}`,
      );
      expectValue(
        t,
        "the size that the kernel sees",
        REQUIRED,
        seenBy(t, kernel, REQUIRED).slice(0, 3),
      );
    },
    largestSize(t): void {
      const kernel = t.kernel(
        sizesKernel("__attribute__((work_group_size_hint(2, 1, 1)))"),
        "sizes",
      );
      expectValue(
        t,
        "CL_KERNEL_COMPILE_WORK_GROUP_SIZE under a mere hint",
        [0, 0, 0],
        kernel.info("compileWorkGroupSize"),
      );
      const most = kernel.info("workGroupSize");
      const limit = t.device.info("maxWorkGroupSize");
      expectThat(
        t,
        "CL_KERNEL_WORK_GROUP_SIZE",
        most,
        most <= limit,
        `at most the device's ${limit}`,
      );
      const local = [Math.min(most, t.device.info("maxWorkItemSizes")[0]), 1, 1];
      expectValue(t, "the size that the kernel sees", local, seenBy(t, kernel, local).slice(0, 3));
    },
    "subGroups/requiredSize"(t): void {
      requireGroupOf(t, ITEMS);
      const kernel = subGroupKernel(t, REQUIRING);
      const told = [
        kernel.subGroupInfo("subGroupCount", REQUIRED),
        kernel.subGroupInfo("maxSubGroupSize", REQUIRED),
      ];
      expectValue(
        t,
        "the number and the size of sub-groups that the kernel sees",
        told,
        seenBy(t, kernel, REQUIRED).slice(3, 5),
      );
    },
    "subGroups/mostSubGroups"(t): void {
      const most = subGroupKernel(t, "").subGroupInfo("maxNumSubGroups");
      expectThat(
        t,
        "CL_KERNEL_MAX_NUM_SUB_GROUPS",
        most,
        most >= 1,
        "at least 1, as every group has",
      );
    },
    "subGroups/sizeForCount"(t): void {
      const kernel = subGroupKernel(t, "");
      const most = kernel.subGroupInfo("maxNumSubGroups");
      for (const count of most > 1 ? [1, 2] : [1]) {
        const local = kernel.subGroupInfo("localSizeForSubGroupCount", [count]);
        // A size of 0 says that no group has this many.
        if (local > 0) {
          expectValue(
            t,
            `the number of sub-groups in a group of ${local}`,
            count,
            seenBy(t, kernel, [local])[3],
          );
        }
      }
    },
  }),
  {
    key: "localMemory",
    tests: "query",
    run(t): void {
      const kernel = t.kernel(MEMORIES, "memories");
      const out = t.context.createBuffer(new Uint32Array(2));
      for (const bytes of [512, 2048]) {
        skipFor(t, needsLocalMemory(t.device, OWN_BYTES + 3 * bytes));
        bindArguments(kernel, [out, { local: bytes }, { local: 2 * bytes }]);
        const used = kernel.info("localMemSize");
        expectThat(
          t,
          "CL_KERNEL_LOCAL_MEM_SIZE",
          used,
          used >= 3 * bytes,
          `at least the ${3 * bytes} bytes of the arguments`,
        );
      }
    },
  },
  {
    key: "privateMemory",
    tests: "query",
    advisory: "the specification only says what the value may include",
    run(t): void {
      const used = t.kernel(MEMORIES, "memories").info("privateMemSize");
      expectThat(
        t,
        "CL_KERNEL_PRIVATE_MEM_SIZE",
        used,
        used >= OWN_BYTES,
        `at least the ${OWN_BYTES} bytes of a volatile array`,
      );
    },
  },
];

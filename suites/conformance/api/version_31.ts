/** What OpenCL 3.1 requires of a device, by the specification's summary of changes. */
import { CL, type Device, statusName, unchecked } from "../../../ffi/mod.ts";
import type { BuiltInSubcase, Fixture } from "../../../runner/mod.ts";
import { asQueries, expectThat, expectValue, subcasesFrom } from "../../kit/checks/expect.ts";
import { readMacros } from "../../kit/device/macros.ts";
import { hasLanguage31, languageFlag } from "../../kit/device/opencl_c.ts";
import { needsExtension, needsFeature, spirvVersions } from "../../kit/device/requirements.ts";

const PROMOTED = [
  "device_uuid",
  "extended_bit_ops",
  "integer_dot_product",
  "spirv_queries",
  "subgroup_extended_types",
  "subgroup_rotate",
  "subgroup_shuffle",
  "subgroup_shuffle_relative",
  "suggested_local_work_size",
].map((name) => `cl_khr_${name}`);

const NEW_QUERIES = [
  "DEVICE_UUID_KHR",
  "DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR",
  "DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS",
  "DEVICE_SPIRV_EXTENSIONS",
  "DEVICE_SPIRV_CAPABILITIES",
] as const;

const expectNoneMissing = (t: Fixture, what: string, missing: readonly string[]): void =>
  expectValue(t, `the list of missing ${what}`, "empty", missing.join(" ") || "empty");

function checkEmptyLocalArgument(t: Fixture): void {
  const source =
    "kernel void k(global int *out, local int *unused, local int *used) { *used = 4; *out = *used + 1; }";
  const out = t.context.createBuffer(Int32Array.of(0));
  t.queue.run(t.kernel(source, "k"), [out, { local: 0 }, { local: 4 }], { global: 1 });
  expectValue(t, "what the kernel stores", 5, t.queue.read(out, new Int32Array(1))[0]);
}

export const version31Subcases = (): BuiltInSubcase[] => [
  ...asQueries(subcasesFrom({
    extensions: (t) =>
      expectNoneMissing(t, "extensions", PROMOTED.filter((name) => !t.device.has(name))),
    subGroups: (t) =>
      expectNoneMissing(
        t,
        "features",
        needsFeature(t.device, "subgroups") ? ["__opencl_c_subgroups"] : [],
      ),
    spirv: (t) =>
      expectNoneMissing(
        t,
        "versions of SPIR-V",
        ["1.0", "1.1", "1.2", "1.3", "1.4"].filter((each) =>
          !spirvVersions(t.device).includes(each)
        ),
      ),
    language(t): void {
      expectNoneMissing(t, "versions of OpenCL C", hasLanguage31(t.device) ? [] : ["3.1"]);
      const macros = readMacros(
        t,
        ["__OPENCL_C_VERSION__", "CL_VERSION_3_1"],
        languageFlag(t.device),
      );
      expectValue(t, "__OPENCL_C_VERSION__ and CL_VERSION_3_1", [310, 310], [
        macros.__OPENCL_C_VERSION__,
        macros.CL_VERSION_3_1,
      ]);
    },
    queries(t): void {
      const statusFor = (name: typeof NEW_QUERIES[number]): string =>
        statusName(
          unchecked.statusOf("clGetDeviceInfo", {
            device: t.device,
            param_name: CL[name],
            param_value_size_ret: [0],
          }),
        );
      expectNoneMissing(
        t,
        "queries",
        NEW_QUERIES.filter((name) => statusFor(name) !== "CL_SUCCESS"),
      );
    },
    dotProduct(t): void {
      const bits = t.device.info("integerDotProductCapabilitiesKhr");
      const isPacked = (bits & CL.DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR) !== 0;
      expectThat(
        t,
        "CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES",
        bits,
        isPacked,
        "that packed inputs are among them",
      );
    },
  })),
  { key: "emptyLocalArgument", run: checkEmptyLocalArgument },
];

/** The reason to skip what needs the suggested size of a group. */
export const needsSuggestedSize = (device: Device): string | false =>
  device.version < 3.1 && needsExtension(device, "cl_khr_suggested_local_work_size");

const SIZES = `
  kernel void sizes(global uint4 *out) {
    if (get_global_id(0) + get_global_id(1) + get_global_id(2) > 0) return;
    *out = (uint4)(get_local_size(0), get_local_size(1), get_local_size(2), 0);
  }`;

/** The suggestion is the size that a launch without one gets. */
export const suggestedSizeSubcases = (): BuiltInSubcase[] =>
  [[1], [97], [4096], [48, 36], [8, 6, 10]].map((global) => ({
    key: `global=${global.join("x")}`,
    tests: "query",
    run(t): void {
      const kernel = t.kernel(SIZES, "sizes");
      const out = t.context.createBuffer(new Uint32Array(4));
      const suggested = t.queue.suggestedLocalSize(kernel, [out], global);
      t.queue.run(kernel, [out], { global });
      expectValue(
        t,
        "the suggested size",
        t.queue.read(out, new Uint32Array(global.length)),
        suggested,
      );
    },
  }));

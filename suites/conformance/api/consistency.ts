/** That a device's version, extensions, features, queries and compiler macros agree with each other. */
import { CL, type Device, versionText } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import {
  expectThat,
  expectValue,
  failValue,
  skipFor,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { readMacros } from "../../kit/device/macros.ts";
import { languageFlag } from "../../kit/device/opencl_c.ts";
import { needsFeature } from "../../kit/device/requirements.ts";

const REQUIRED_EXTENSIONS = [
  "cl_khr_byte_addressable_store",
  "cl_khr_global_int32_base_atomics",
  "cl_khr_global_int32_extended_atomics",
  "cl_khr_local_int32_base_atomics",
  "cl_khr_local_int32_extended_atomics",
];

/** Extensions that add to the language, and so have a macro. */
const LANGUAGE_EXTENSIONS = [
  ...REQUIRED_EXTENSIONS,
  "cl_khr_3d_image_writes",
  "cl_khr_fp16",
  "cl_khr_fp64",
  "cl_khr_int64_base_atomics",
  "cl_khr_int64_extended_atomics",
];

const hasAtomic = (bit: number) => (device: Device): boolean =>
  (device.info("atomicMemoryCapabilities") & bit) !== 0;

/** Each optional feature of OpenCL C 3.0, and the query that says the same. */
const FEATURES: Readonly<Record<string, (device: Device) => boolean>> = {
  "3d_image_writes": (device) => device.has("cl_khr_3d_image_writes"),
  atomic_order_acq_rel: hasAtomic(CL.DEVICE_ATOMIC_ORDER_ACQ_REL),
  atomic_order_seq_cst: hasAtomic(CL.DEVICE_ATOMIC_ORDER_SEQ_CST),
  atomic_scope_device: hasAtomic(CL.DEVICE_ATOMIC_SCOPE_DEVICE),
  atomic_scope_all_devices: hasAtomic(CL.DEVICE_ATOMIC_SCOPE_ALL_DEVICES),
  device_enqueue: (device) => device.info("deviceEnqueueCapabilities") !== 0,
  fp64: (device) => device.has("cl_khr_fp64"),
  generic_address_space: (device) => device.info("genericAddressSpaceSupport"),
  images: (device) => device.info("imageSupport"),
  int64: (device) => !device.embedded || device.has("cles_khr_int64"),
  pipes: (device) => device.info("pipeSupport"),
  program_scope_global_variables: (device) => device.info("maxGlobalVariableSize") > 0,
  read_write_images: (device) => device.info("maxReadWriteImageArgs") > 0,
  subgroups: (device) => device.info("maxNumSubGroups") > 0,
  work_group_collective_functions: (device) => device.info("workGroupCollectiveFunctionsSupport"),
};

const MACROS = [
  "__OPENCL_VERSION__",
  "__IMAGE_SUPPORT__",
  "__ENDIAN_LITTLE__",
  "__EMBEDDED_PROFILE__",
  ...LANGUAGE_EXTENSIONS,
  ...Object.keys(FEATURES).map((name) => `__opencl_c_${name}`),
];

const isDefined = (t: Fixture, name: string): boolean =>
  readMacros(t, MACROS, languageFlag(t.device))[name] !== undefined;

const skipBefore3 = (t: Fixture): void => skipFor(t, t.device.version < 3 && "it needs OpenCL 3.0");
const sorted = (names: readonly string[]): string => names.toSorted().join(" ");
const namesOf = (list: readonly { name: string }[]): string[] => list.map(({ name }) => name);

/** Fails unless the compiler defines a macro exactly if `isDue`. `reason` says what decides that. */
function expectMacro(t: Fixture, macro: string, isDue: boolean, reason: string): void {
  if (isDefined(t, macro) === isDue) return;
  const message = `the compiler ${
    isDue ? "does not define" : "defines"
  } ${macro}, although ${reason}`;
  failValue(t, `defined(${macro})`, isDue, !isDue, message);
}

/** Fails unless one of the device's lists has a name exactly if the device's other answers call for it. */
function expectListed(
  t: Fixture,
  list: string,
  name: string,
  isDue: boolean,
  isListed: boolean,
): void {
  if (isListed === isDue) return;
  const message = isDue
    ? `${list} lacks ${name}, although the device's other queries claim it`
    : `${list} has ${name}, although the device's other queries deny it`;
  failValue(t, `${name} in ${list}`, isDue, isListed, message);
}

const listing = (isListed: boolean): string =>
  `the device ${isListed ? "lists" : "does not list"} it`;

function checkFeature(t: Fixture, name: string): void {
  skipBefore3(t);
  const isListed = !needsFeature(t.device, name);
  expectListed(
    t,
    "CL_DEVICE_OPENCL_C_FEATURES",
    `__opencl_c_${name}`,
    FEATURES[name](t.device),
    isListed,
  );
  expectMacro(t, `__opencl_c_${name}`, isListed, listing(isListed));
}

const OTHERS: Readonly<Record<string, Subcase["run"]>> = {
  "version/text"(t): void {
    const { device } = t;
    const expectForm = (what: string, text: string, form: RegExp, wanted: string): void =>
      expectThat(t, what, JSON.stringify(text), form.test(text), wanted);
    const version = [/^OpenCL \d+\.\d+( |$)/, '"OpenCL major.minor …"'] as const;
    expectForm("CL_PLATFORM_VERSION", device.platform.info("version"), ...version);
    expectForm("CL_DEVICE_VERSION", device.info("version"), ...version);
    expectForm(
      "CL_DEVICE_OPENCL_C_VERSION",
      device.info("openclCVersion"),
      /^OpenCL C \d+\.\d+( |$)/,
      '"OpenCL C major.minor …"',
    );
    expectForm(
      "CL_DEVICE_PROFILE",
      device.info("profile"),
      /^(FULL|EMBEDDED)_PROFILE$/,
      "FULL_PROFILE or EMBEDDED_PROFILE",
    );
  },
  "version/number"(t): void {
    skipBefore3(t);
    expectValue(
      t,
      "CL_DEVICE_NUMERIC_VERSION",
      t.device.version,
      parseFloat(versionText(t.device.info("numericVersion"))),
    );
  },
  "version/languages"(t): void {
    skipBefore3(t);
    const versions = t.device.info("openclCAllVersions").map(({ version }) => parseFloat(version));
    expectValue(
      t,
      "the missing versions of OpenCL C",
      "",
      [1, 1.1, 1.2, 3].filter((each) => !versions.includes(each)),
    );
  },
  "version/macro"(t): void {
    const { version } = t.device;
    const value = readMacros(t, MACROS, languageFlag(t.device)).__OPENCL_VERSION__ ?? 0;
    if (version > 2) expectThat(t, "__OPENCL_VERSION__", value, value > 200, "above 200");
    else expectValue(t, "__OPENCL_VERSION__", Math.round(100 * version), value);
  },
  "macros/images"(t): void {
    const hasImages = t.device.info("imageSupport");
    expectMacro(t, "__IMAGE_SUPPORT__", hasImages, `CL_DEVICE_IMAGE_SUPPORT is ${hasImages}`);
  },
  "macros/endian": (t) => expectMacro(t, "__ENDIAN_LITTLE__", true, "the device is little-endian"),
  "macros/profile": (t) =>
    expectMacro(
      t,
      "__EMBEDDED_PROFILE__",
      t.device.embedded,
      `CL_DEVICE_PROFILE is ${t.device.info("profile")}`,
    ),
  "extensions/required": (t) =>
    expectValue(
      t,
      "the missing extensions",
      "",
      t.device.embedded ? [] : REQUIRED_EXTENSIONS.filter((name) => !t.device.has(name)),
    ),
  "extensions/lists"(t): void {
    skipBefore3(t);
    const listed = namesOf(t.device.info("extensionsWithVersion"));
    const plain = t.device.info("extensions");
    const differing = [...new Set(listed).symmetricDifference(new Set(plain))];
    expectValue(t, "what only one of the two lists of extensions has", "", sorted(differing));
    expectValue(
      t,
      "the number of extensions, each listed once",
      new Set(listed).size,
      listed.length,
    );
  },
  "extensions/widths"(t): void {
    for (const [type, extension] of [["Double", "cl_khr_fp64"], ["Half", "cl_khr_fp16"]] as const) {
      for (const name of [`preferredVectorWidth${type}`, `nativeVectorWidth${type}`] as const) {
        if (!t.device.has(extension)) {
          expectValue(t, `${name} without ${extension}`, 0, t.device.info(name));
        }
      }
    }
  },
  "extensions/doubles": (t) =>
    expectListed(
      t,
      "CL_DEVICE_EXTENSIONS",
      "cl_khr_fp64",
      t.device.info("doubleFpConfig") !== 0,
      t.device.has("cl_khr_fp64"),
    ),
  compiler(t): void {
    const hasCompiler = t.device.info("compilerAvailable");
    if (!t.device.embedded) expectValue(t, "CL_DEVICE_COMPILER_AVAILABLE", true, hasCompiler);
    if (!hasCompiler) return;
    expectValue(t, "CL_DEVICE_LINKER_AVAILABLE", true, t.device.info("linkerAvailable"));
  },
};

export const consistencySubcases = (): Subcase[] => [
  ...subcasesFrom(OTHERS),
  ...LANGUAGE_EXTENSIONS.map((name): Subcase => ({
    key: `extensions/${name}`,
    run: (t) => expectMacro(t, name, t.device.has(name), listing(t.device.has(name))),
  })),
  ...Object.keys(FEATURES).map((name): Subcase => ({
    key: `features/${name}`,
    run: (t) => checkFeature(t, name),
  })),
];

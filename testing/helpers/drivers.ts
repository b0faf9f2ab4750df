/** The real drivers that tests run on, and the faults that can be planted on top of them. */
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { CL, prototypeOf, type unchecked } from "../../ffi/mod.ts";
import { compile, ROOT } from "./files.ts";

type Env = Record<string, string>;

const conda = (name: string): string => join(ROOT, ".cache/conda", name, "etc/OpenCL/vendors");

/** For each driver, an environment in which the loader sees it alone. */
export const DRIVERS = {
  pocl: { OCL_ICD_VENDORS: "/etc/OpenCL/vendors/pocl.icd" },
  rusticl: { OCL_ICD_VENDORS: "/etc/OpenCL/vendors/rusticl.icd", RUSTICL_ENABLE: "llvmpipe" },
  oclgrind: { OCL_ICD_VENDORS: "/usr/lib/oclgrind/liboclgrind-rt-icd.so" },
  pocl7: { OCL_ICD_VENDORS: conda("pocl7") },
  intel: { OCL_ICD_VENDORS: conda("intel") },
} satisfies Record<string, Env>;

/** Whether the drivers from conda-forge are there, and the slow tests are wanted. */
export const ALL_DRIVERS: boolean = Deno.env.has("CLBENCH_ALL_DRIVERS");

/** A rule for `faulty_driver.c`, which explains the fields. A number in `match` is a `CL` constant. */
export interface Fault {
  at: string;
  do: string;
  match?: string | number;
  min?: number;
  skip?: number;
  every?: number;
  times?: number;
  value?: number;
  text?: string;
}

/** The shared library of a C file, built once for each version of its source. */
export function builtOnce(source: string, ...flags: string[]): string {
  if (Deno.env.get("CLBENCH_LIBRARY") === "no-driver") {
    throw new Error("this test needs a driver, so its file must be an _integration_test.ts");
  }
  const name = `${basename(source, ".c")}-${Deno.statSync(source).mtime!.getTime()}.so`;
  const library = join(ROOT, ".cache", name);
  if (existsSync(library)) return library;
  Deno.mkdirSync(join(ROOT, ".cache"), { recursive: true });
  Deno.renameSync(compile(`${library}.${crypto.randomUUID()}`, source, ...flags), library);
  return library;
}

/** A driver of `testing/faults/`. */
export function faultyDriver(name: string = "faulty"): string {
  const source = join(ROOT, `testing/faults/${name}_driver.c`);
  return builtOnce(source, "-Wl,--no-as-needed", "-l:libOpenCL.so.1");
}

/** An environment that plants `faults`. */
export function planting(faults: readonly Fault[]): Env {
  const rules = faults.map((fault) =>
    Object.entries(fault).map(([key, value]) =>
      key === "match" && typeof value === "number" ? `match=<${value}>` : `${key}=${value}`
    ).join("\t")
  );
  return { CLBENCH_LIBRARY: faultyDriver(), CLBENCH_FAULTS: rules.join("\n") };
}

/**
 * An environment in which a call has an effect under a condition, both of `circumstance_driver.c`. Each is
 * a word, and where it needs one, a number or the name of a parameter.
 */
export function faultyWhen(call: string, condition: string, effect: string): Env {
  const parameters = prototypeOf(call).parameters.map(({ name }) => name);
  const withNumber = (text: string): string => {
    const [word, value = "0"] = text.split(" ");
    if (parameters.includes(value)) return `${word} ${parameters.indexOf(value)}`;
    if (Number.isNaN(Number(value))) throw new TypeError(`${call} has no parameter ${value}`);
    return `${word} ${value}`;
  };
  const places = ["num_events_in_wait_list", "errcode_ret"].map((name) => parameters.indexOf(name));
  return {
    CLBENCH_LIBRARY: faultyDriver("circumstance"),
    CLBENCH_PAIR: [call, ...places, withNumber(condition), withNumber(effect)].join(" "),
  };
}

/** An environment in which a parameter of a call is always misread. */
export const misreading = (call: string, parameter: string, how: string): Env =>
  faultyWhen(call, "always", `${how} ${parameter}`);

/** An environment in which a call always returns `status`. The default is never the right one. */
export function refusing(call: unchecked.CallName, status: number = CL.INVALID_PLATFORM): Env {
  return faultyWhen(call, "always", `status ${status}`);
}

/** A fault that changes the first `from` in a kernel's source. */
export function rewriting(from: string, to: string): Fault {
  return { at: "source", do: "replace", match: from, text: to };
}

/** A fault that changes the answer to a device query. */
export function claiming(query: number, answer: number | string): Fault {
  return typeof answer === "number"
    ? { at: "device", do: "set", match: query, value: answer }
    : { at: "device", do: "say", match: query, text: answer };
}

/** Faults that make a device claim to be a GPU with memory of its own. */
export const DISCRETE: Fault[] = [
  claiming(CL.DEVICE_TYPE, CL.DEVICE_TYPE_GPU),
  claiming(CL.DEVICE_HOST_UNIFIED_MEMORY, 0),
];

/** Faults that give a device AMD's gauge, with `free` bytes and showing `percent` of what is used. */
export function amdGauge(free: number, percent: number = 100): Fault[] {
  return [
    claiming(CL.DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
    { at: "gauge", do: "show", value: percent, text: `${free}` },
  ];
}

/** A GPU that `fake_nvml.c`, built into `folder`, describes as `kind`. */
export function nvidia(folder: string, kind: string): { faults: Fault[]; env: Env } {
  compile(join(folder, "libnvidia-ml.so.1"), join(ROOT, "testing/faults/fake_nvml.c"));
  const faults = [
    ...DISCRETE,
    claiming(CL.DEVICE_VENDOR_ID, 0x10de),
    claiming(CL.DEVICE_EXTENSIONS, "cl_khr_device_uuid"),
    claiming(CL.DEVICE_UUID_KHR, "fifteen letters"),
  ];
  return { faults, env: { LD_LIBRARY_PATH: folder, FAKE_NVML: kind } };
}

/** Faults that give a device NVIDIA's compute capability, in place of all its extensions. */
export function claimingCapability(major: number, minor: number): Fault[] {
  return [
    claiming(CL.DEVICE_EXTENSIONS, "cl_nv_device_attribute_query"),
    { at: "device", do: "invent", match: CL.DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, value: major },
    { at: "device", do: "invent", match: CL.DEVICE_COMPUTE_CAPABILITY_MINOR_NV, value: minor },
  ];
}

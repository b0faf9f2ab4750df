/** Each version of OpenCL C that a device has, and the default: its macros, its rules and its built-ins. */
import type { Device } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { listRows, type Rows, type RowText } from "./row.ts";
import { rowSubcases } from "./subcases.ts";

/** The versions that `-cl-std` can name. */
export const VERSIONS = ["1.1", "1.2", "2.0", "3.0", "3.1"] as const;

function hasVersion(device: Device, wanted: string): boolean {
  if (device.version >= 3) {
    return device.info("openclCAllVersions").some(({ version }) =>
      version.startsWith(`${wanted}.`)
    );
  }
  return Number(wanted) <= Number(device.info("openclCVersion").match(/\d\.\d/)?.[0]);
}

/** A row in which a macro must have a value. */
const macro = (name: string, value: number): RowText => [
  `#ifdef ${name}\nint value = ${name};\n#else\nint value = 0;\n#endif`,
  { value },
];

/** One of each family of built-ins that OpenCL C 1.1 has. */
const BUILT_INS: Rows = {
  workItems: ["", { "get_work_dim()": 1, "get_num_groups(0) + get_global_offset(0)": 1 }],
  math: ["float whole; int exponent;", {
    "fmax(floor(2.5f * one), -1.0f)": 2,
    "rint(pow(2.0f, 3.0f * one))": 8,
    "modf(2.5f * one, &whole) * 2": 1,
    "frexp(12.0f * one, &exponent) * 4": 3,
    "whole + exponent": 6,
  }],
  integer: ["", {
    "clz(one)": 31,
    "mad24(two, 3, 4)": 10,
    "add_sat(INT_MAX, one)": 2 ** 31 - 1,
    "min((int2)(9), (int2)(two)).y": 2,
  }],
  common: ["", { "step(1.0f, 2.0f * one)": 1, "sign(-3.0f * one)": -1 }],
  geometric: ["", { "rint(dot((float2)(one, two), (float2)(3, 4)))": 11 }],
  relational: ["", {
    "select(5, 6, one)": 6,
    "any((int2)(0, -one))": 1,
    "isless(1.0f, 2.0f * one)": 1,
  }],
  conversions: ["", {
    "convert_uchar_sat(300 * one)": 255,
    "convert_int2_rtp((float2)(1.25f * one)).y": 2,
  }],
  vectorData: ["int a[2]; vstore2(vload2(one, fixed), 0, room); vstore2(vload2(0, room), 0, a);", {
    "vload2(0, a).y": 3,
    "shuffle(vload4(0, in), (uint2)(3, two)).x": 3,
  }],
  atomics: ["*cells = *room = 5; mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);", {
    "atomic_add(cells, two)": 5,
    "atomic_cmpxchg(room, 5, 9)": 5,
    "*cells + *room": 16,
  }],
};

const SINCE_1_2: Rows = {
  popcount: ["static int $f(int x) { return popcount(x); }", "", { "$f(7 * one)": 3 }],
};

/** A name that OpenCL C 1.2 has taken, and that a program for 1.1 may use. */
const BEFORE_1_2: Rows = {
  ownPopcount: ["int popcount(int x) { return x + 4; }", "", { "popcount(one)": 5 }],
};

/** Names that OpenCL C 2.0 has taken, and that a program for 1.x may use. */
const BEFORE_2_0: Rows = {
  laterFunctions: [
    "int ctz(int x) { return x + 1; } int work_group_reduce_add(int x) { return x + 2; } int atomic_load(int x) { return x + 3; }",
    "",
    { "ctz(one) + work_group_reduce_add(one) + atomic_load(one)": 9 },
  ],
  laterTypes: ["typedef short atomic_int; typedef char memory_order;", "", {
    "sizeof(atomic_int) + sizeof(memory_order)": 3,
  }],
  privatePointers: ["int x = one, *p = &x; private int *q = p;", { "*q": 1 }],
};

const SINCE_2_0: Rows = {
  ctz: ["", { "ctz(8 * one)": 3 }],
  linearIds: ["", {
    "get_local_linear_id() == get_local_id(0)": 1,
    "get_enqueued_local_size(0) == get_local_size(0)": 1,
  }],
  c11Atomics: ["global atomic_int *p = (global atomic_int *)cells; atomic_init(p, 5);", {
    "atomic_fetch_add_explicit(p, two, memory_order_relaxed, memory_scope_work_group)": 5,
    "atomic_load_explicit(p, memory_order_relaxed, memory_scope_work_group)": 7,
  }],
};

function rowsOf(device: Device, version: number): Rows {
  const number = (version: number): number => Math.round(100 * version);
  return {
    ...Object.fromEntries(
      VERSIONS.filter((each) => Number(each) <= version).map((each) => {
        const name = `CL_VERSION_${each.replace(".", "_")}`;
        return [name, macro(name, number(Number(each)))];
      }),
    ),
    __OPENCL_VERSION__: device.version <= 2
      ? macro("__OPENCL_VERSION__", number(device.version))
      : ["", { "__OPENCL_VERSION__ > 200": 1 }],
    __IMAGE_SUPPORT__: macro("__IMAGE_SUPPORT__", Number(device.info("imageSupport"))),
    ...BUILT_INS,
    ...version < 1.2
      ? BEFORE_1_2
      : { __OPENCL_C_VERSION__: macro("__OPENCL_C_VERSION__", number(version)), ...SINCE_1_2 },
    ...version < 2 ? BEFORE_2_0 : SINCE_2_0,
  };
}

/** Without `-cl-std`, a program is in the device's highest version 1.x. */
export function versionSubcases(t: Fixture, version: string): Iterable<Subcase> {
  const isDefault = version === "default";
  const meant = isDefault ? (hasVersion(t.device, "1.2") ? "1.2" : "1.1") : version;
  if (!hasVersion(t.device, meant)) t.skip(`the device lacks OpenCL C ${meant}`);
  return rowSubcases(t, listRows(rowsOf(t.device, Number(meant))), {
    caseId: `language/versions/version=${version}`,
    flags: isDefault ? "" : `-cl-std=CL${version}`,
    keyOf: ({ key }) => key,
  });
}

/** Directed SPIR-V kernels. Each is run on one work-item, and computes some `uint`s from some others. */
import type { Kernel } from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { expectValues, skipFor } from "../../kit/checks/expect.ts";
import { spirvVersions } from "../../kit/device/requirements.ts";
import { TYPES } from "../../kit/numbers/types.ts";
import { Arithmetic } from "../../kit/spirv/arithmetic.ts";
import { Module, type Value } from "../../kit/spirv/module.ts";

export const KERNEL = "directed";

/** What the cells of its buffer begin with. */
const INPUTS = [1, 2, 30, 400, 0, 0, 0, 0];

export interface SmallKernel {
  /** The version of SPIR-V that it needs. Default: 1.0. */
  version?: string;
  /** Adds its instructions, and returns its results. `inputs` are the first four of {@linkcode INPUTS}. */
  build(body: Arithmetic, inputs: Value[], buffer: Value): Value[];
  expected: readonly number[];
}

export function buildSmallKernel(
  { version, build }: Omit<SmallKernel, "expected">,
  addressBits: number,
): Uint32Array<ArrayBuffer> {
  const module = new Module(addressBits, version);
  const body = new Arithmetic(module, [
    module.pointer("CrossWorkgroup", module.numeric(TYPES.uint)),
  ]);
  const [buffer] = body.parameters;
  const cell = (n: number): Value => body.offset(buffer, module.uint(n));
  const results = build(body, [0, 1, 2, 3].map((n) => body.load(cell(n))), buffer);
  results.forEach((value, n) => body.store(cell(n), value));
  body.effect("Return");
  return body.endAsKernel(KERNEL);
}

/** Runs a kernel on one group, and fails unless its results are the expected ones. */
export function expectResults(
  t: Fixture,
  kernel: Kernel,
  expected: readonly number[],
  local: number[] = [1],
): void {
  const buffer = t.context.createBuffer(Uint32Array.from(INPUTS));
  t.queue.run(kernel, [buffer], { global: local, local });
  expectValues(
    t,
    "the results",
    expected.map((value) => value >>> 0),
    t.queue.read(buffer, new Uint32Array(INPUTS.length)),
  );
}

/** The module of a small kernel for a device. Skips if that lacks its version. */
export function moduleFor(
  t: Fixture,
  kernel: Omit<SmallKernel, "expected">,
): Uint32Array<ArrayBuffer> {
  const { version = "1.0" } = kernel;
  skipFor(
    t,
    !spirvVersions(t.device).includes(version) && `the device does not list SPIR-V ${version}`,
  );
  return buildSmallKernel(kernel, t.device.info("addressBits"));
}

/** A subcase for each kernel of a table. */
export function smallKernelSubcases(table: Readonly<Record<string, SmallKernel>>): Subcase[] {
  return Object.entries(table).map(([key, kernel]) => ({
    key,
    run: (t) => expectResults(t, t.kernel(moduleFor(t, kernel), KERNEL), kernel.expected),
  }));
}

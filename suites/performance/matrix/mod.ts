/** The rate of a GPU's tensor cores. */
import { setTimeout as delay } from "node:timers/promises";
import type { Buffer, Device, Kernel } from "../../../ffi/mod.ts";
import {
  type Case,
  type Fixture,
  measure,
  type Suite,
  type Workload,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { computeCapability } from "../../kit/device/requirements.ts";
import { DRIFT } from "../../kit/measurements/figures.ts";
import { LOOP_SECONDS, loopWorkload } from "../../kit/measurements/loop.ts";
import { matrixPeak, recordPeak } from "../../kit/measurements/peaks.ts";
import { Inspector } from "../../kit/patterns/painter.ts";
import { MMA_COLUMNS, printMmaKernel } from "./mma.ts";
import { drawProduct, OPERANDS, TEAM } from "./product.ts";
import { TRAFFIC_BYTES } from "./traffic.ts";
import { ELEMENT_TYPES, type ElementType } from "./types.ts";
import { printWgmmaKernel, WGMMA_COLUMNS } from "./wgmma.ts";

/** The compute capability of Hopper, which alone has `wgmma`. */
const HOPPER = 9;
const TURING = 7.5;
/** The GPUs on Turing's two smallest chips, which run `mma.sync` on their ordinary cores. */
const WITHOUT_TENSOR_CORES = /\b(GTX 16\d\d|MX[45]50|T([456]00|550|1[02]00|2000)|CMP 30HX)\b/;
const FP8_DRIVER = 550;
/** With two teams in a group, one multiplies while the other hashes. */
const GROUP = 2 * TEAM;
const MOST_CHAINS = 64;

/** The reason to skip what needs tensor cores for a type. */
export function needsTensorCores(device: Device, { since, ptx }: ElementType): string | false {
  const capability = computeCapability(device);
  if (capability === 0) return "clbench can reach tensor cores only on NVIDIA's GPUs";
  if (capability < since) return `it needs compute capability ${since.toFixed(1)}`;
  if (capability === TURING && WITHOUT_TENSOR_CORES.test(device.info("name"))) {
    return "this GPU has no tensor cores";
  }
  if (ptx !== "e4m3" || capability === HOPPER) return false;
  if (capability >= 10 && capability < 12) {
    return "on this GPU, mma.sync converts fp8 and multiplies halves";
  }
  return parseInt(device.info("driverVersion")) < FP8_DRIVER &&
    `mma.sync has fp8 from PTX 8.4 on, which needs driver ${FP8_DRIVER}`;
}

/** A built kernel `multiply`, and the columns of its product. */
interface MatrixKernel {
  kernel: Kernel;
  columns: number;
}

function buildKernel(t: Fixture, type: ElementType, hasTraffic: boolean): MatrixKernel {
  const capability = computeCapability(t.device);
  t.record({ instruction: capability === HOPPER ? "wgmma" : "mma.sync" });
  if (capability !== HOPPER) {
    const source = printMmaKernel(type, hasTraffic, capability);
    return { kernel: t.kernel(source, "multiply"), columns: MMA_COLUMNS };
  }
  const binary = new TextEncoder().encode(printWgmmaKernel(type, hasTraffic));
  return { kernel: t.context.buildBinary([binary]).kernel("multiply"), columns: WGMMA_COLUMNS };
}

/**
 * Builds the kernel for a type, and returns what makes a verified workload of it for a kind of operand.
 * With `traffic`, the kernel reads that buffer meanwhile.
 */
export function matrixProducts(
  t: Fixture,
  type: ElementType,
  traffic?: Buffer,
): (operands: keyof typeof OPERANDS) => Workload {
  const { kernel, columns } = buildKernel(t, type, traffic !== undefined);
  const inspector = new Inspector(t);
  return (name) => {
    const { operands, steps, operationsPerChain, hashes } = drawProduct(
      t.random,
      type,
      OPERANDS[name],
      columns,
    );
    const tiles = t.context.createBuffer(operands);
    const stream = traffic ?? tiles;
    const { rounds: chains, ...work } = loopWorkload(t, inspector, {
      kernel,
      local: GROUP,
      args: [tiles, Uint32Array.of(steps), stream, Uint32Array.of(stream.size / TRAFFIC_BYTES - 1)],
      mostRounds: MOST_CHAINS,
      results: hashes,
    }, 1 / 64);
    return { ...work, name, operations: operationsPerChain * chains };
  };
}

/** An H200 lowers its clock after some 50 ms of unbroken products, whatever their operands. So each launch follows a rest as long as itself. */
const withRests = (work: Workload): Workload => ({
  ...work,
  async reset(): Promise<void> {
    await delay(1000 * LOOP_SECONDS);
    await work.reset?.();
  },
});

const throughput = ([name, type]: [string, ElementType]): Case[] =>
  measure(name, {
    description: `The rate at which tensor cores multiply dense matrices of ${name}.`,
    requires: (device) => needsTensorCores(device, type),
    async setup(t) {
      const productsOf = matrixProducts(t, type);
      const burst = productsOf("peak");
      await delay(1000 * LOOP_SECONDS);
      recordPeak(t, matrixPeak(t.device, type.bytes), burst);
      // The sustained load lowers the clock, so it must not take turns with the bursts.
      return {
        workloads: [withRests(burst)],
        retime: () => [{ ...productsOf("random"), drift: DRIFT.sustainedMatrix }],
        summarize: (peak, random) => [...peak, ...random],
      };
    },
  });

export const matrix: Suite = builtInSuite("matrix", Object.entries(ELEMENT_TYPES).map(throughput));

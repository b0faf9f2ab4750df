/** The ways to partition a device. */
import {
  CL,
  type Context,
  type Device,
  OpenCLError,
  openContext,
  type SubDevice,
  unchecked,
} from "../../../ffi/mod.ts";
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import {
  expectAddress,
  expectThat,
  expectValue,
  expectValues,
  skipFor,
  subcasesFrom,
} from "../../kit/checks/expect.ts";
import { times } from "../../kit/numbers/inputs.ts";

const { addressIn, addressOf } = unchecked;

const KINDS = {
  EQUALLY: "equally",
  BY_COUNTS: "by counts",
  BY_AFFINITY_DOMAIN: "by affinity domain",
} as const;

/** The reason to skip what needs sub-devices. */
export const needsPartitions = (device: Device): string | false =>
  device.info("partitionMaxSubDevices") < 2 && "the device cannot be partitioned";

function partition(
  t: Fixture,
  device: Device,
  kind: keyof typeof KINDS,
  how: Parameters<Device["partition"]>[0],
): SubDevice[] {
  const isOffered = device.info("partitionProperties").includes(CL[`DEVICE_PARTITION_${kind}`]);
  skipFor(t, !isOffered && `the device cannot be partitioned ${KINDS[kind]}`);
  const parts = device.partition(how);
  for (const part of parts) t.defer(() => part.release());
  return parts;
}

function open(t: Fixture, devices: Device[]): Context {
  const context = openContext(devices);
  t.defer(() => context.release());
  return context;
}

const halfOf = (device: Device): number => device.info("maxComputeUnits") >> 1;

/** A context of the two halves of the device. */
export function contextOfHalves(t: Fixture): Context {
  skipFor(t, needsPartitions(t.device));
  return open(t, partition(t, t.device, "EQUALLY", halfOf(t.device)));
}

/** Each part names its parent and how it was made, and runs a kernel in a context of its own. */
function expectParts(
  t: Fixture,
  parent: Device,
  parts: SubDevice[],
  type: (number | undefined)[],
  units?: number[],
): void {
  if (units) {
    expectValue(
      t,
      "the parts' compute units",
      units,
      parts.map((part) => part.info("maxComputeUnits")),
    );
  }
  for (const part of parts) {
    expectAddress(
      t,
      "CL_DEVICE_PARENT_DEVICE",
      "the partitioned device",
      addressOf(parent),
      addressIn(part.info("parentDevice")),
    );
    expectValues(t, "CL_DEVICE_PARTITION_TYPE", type, part.info("partitionType"));
  }
  for (const part of new Set([parts[0], parts.at(-1)!])) {
    using context = openContext(part);
    const out = context.createBuffer(new Uint32Array(64));
    const queue = context.createQueue();
    const kernel = context.build(
      "kernel void number(global uint *out) { out[get_global_id(0)] = get_global_id(0); }",
    ).kernel("number");
    queue.run(kernel, [out], { global: 64, local: 1 });
    expectValues(t, "a part's results", times(64, (n) => n), queue.read(out, new Uint32Array(64)));
  }
}

export const partitionSubcases = (): Subcase[] =>
  subcasesFrom({
    equally(t): void {
      const units = halfOf(t.device);
      const count = Math.floor(t.device.info("maxComputeUnits") / units);
      expectParts(t, t.device, partition(t, t.device, "EQUALLY", units), [
        CL.DEVICE_PARTITION_EQUALLY,
        units,
      ], Array(count).fill(units));
    },
    byCounts(t): void {
      const counts = [1, t.device.info("maxComputeUnits") - 1];
      expectParts(t, t.device, partition(t, t.device, "BY_COUNTS", counts), [
        CL.DEVICE_PARTITION_BY_COUNTS,
        ...counts,
      ], counts);
    },
    byAffinityDomain(t): void {
      let parts: SubDevice[];
      try {
        parts = partition(t, t.device, "BY_AFFINITY_DOMAIN", {
          affinityDomain: CL.DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE,
        });
      } catch (error) {
        skipFor(
          t,
          error instanceof OpenCLError && error.code === CL.DEVICE_PARTITION_FAILED &&
            "the device has only one affinity domain",
        );
        throw error;
      }
      const [, domain] = parts[0].info("partitionType");
      const isReal = domain > 0 && domain < CL.DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
      expectThat(
        t,
        "the domain in CL_DEVICE_PARTITION_TYPE",
        domain,
        isReal,
        "the one that was used",
      );
      expectParts(t, t.device, parts, [CL.DEVICE_PARTITION_BY_AFFINITY_DOMAIN]);
    },
    nested(t): void {
      const [half] = partition(t, t.device, "EQUALLY", halfOf(t.device));
      skipFor(t, needsPartitions(half));
      expectParts(
        t,
        half,
        partition(t, half, "EQUALLY", 1),
        [CL.DEVICE_PARTITION_EQUALLY, 1],
        Array(halfOf(t.device)).fill(1),
      );
    },
  });

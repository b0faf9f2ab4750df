/** Several devices in one context: memory that moves between them, and sub-devices. */
import type { Buffer, Context } from "../../../ffi/mod.ts";
import {
  check,
  type Fixture,
  needsCompiler,
  type Subcase,
  type Suite,
} from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { shared } from "../../kit/checks/buffers.ts";
import { skipFor } from "../../kit/checks/expect.ts";
import { needsPeers } from "../../kit/device/requirements.ts";
import { pick, times } from "../../kit/numbers/inputs.ts";
import { openclApi } from "../../kit/specification.ts";
import { type Kind, KINDS } from "../buffers/commands.ts";
import { PLACEMENTS } from "../buffers/mod.ts";
import { checkSequence } from "../buffers/sequences.ts";
import { stageOnDevices } from "../buffers/world.ts";
import { contextOfHalves, needsPartitions, partitionSubcases } from "./partitions.ts";

const SEQUENCES = { quick: 6, full: 500 };

/** Later commands go to another device, after an event. With `migrates`, a buffer is moved there first. */
const handOver = (migrates: boolean): Kind => ({
  draw({ random, views }) {
    const view = pick(random, views.filter(({ offset }) => offset === 0));
    const choice = random.uint32();
    return {
      text: `go on with another device${migrates ? `, and migrate ${view.name} to it` : ""}`,
      run(world): void {
        const others = world.stage.queues.filter((queue) => queue !== world.queue);
        using last = world.queue.marker();
        world.queue = others[choice % others.length];
        if (migrates) world.queue.migrate([world.memory(view) as Buffer], { after: [last] });
        else world.queue.barrier({ after: [last] });
      },
    };
  },
});

function sequencesOn(t: Fixture, open: (t: Fixture) => Context): Subcase[] {
  const stage = shared(() => stageOnDevices(open(t)));
  const staying = Object.values(KINDS).filter((kind) => kind !== KINDS.migrate);
  return [false, true].flatMap((migrates) => {
    const kinds = [...staying, ...times(4, () => handOver(migrates))];
    return times(SEQUENCES[t.level], (n) => ({
      key: `${migrates ? "migration" : "events"}/sequence=${n}`,
      run: (own: Fixture) =>
        checkSequence(own, kinds, Object.values(PLACEMENTS), { stage: stage(own) }),
    }));
  });
}

export const multidevice: Suite = builtInSuite("multidevice", [
  check("devices", {
    description:
      "Buffers stay right when seeded commands pass them between the selected devices of a platform.",
    specification: openclApi("shared-opencl-objects"),
    requires: needsCompiler,
    subcases(t) {
      skipFor(t, needsPeers(t));
      return sequencesOn(t, ({ context }) => context);
    },
  }).map((each) => ({ ...each, devices: "one context" as const })),
  check("subDevices", {
    description:
      "Buffers stay right when seeded commands pass them between two halves of the device.",
    specification: openclApi("shared-opencl-objects"),
    requires: (device) => needsCompiler(device) || needsPartitions(device),
    subcases: (t) => sequencesOn(t, contextOfHalves),
  }),
  check("partitions", {
    description:
      "Each kind of partition gives sub-devices that describe themselves rightly, and run kernels.",
    specification: openclApi("clCreateSubDevices"),
    requires: (device) => needsCompiler(device) || needsPartitions(device),
    subcases: partitionSubcases,
  }),
]);

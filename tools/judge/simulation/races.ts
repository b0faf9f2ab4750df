/** Looking for data races. Those in which all write the same value are set aside, since they may be harmless. */
import { MiB } from "../../../base/format.ts";
import { cropped } from "./cropping.ts";
import type { Fault } from "./faults.ts";
import type { Simulated, SimulationOrder } from "./oclgrind.ts";
import { leadingGroups } from "./sample.ts";
import type { Simulation } from "./simulation.ts";

/** The race detector takes 48 bytes for each byte of the buffers, so it gets no more than this. */
const MOST_BYTES = 5 * MiB;
/** The numbers of groups to try at the start of a launch that has more. */
const LEADING_GROUPS = [64, 2, 1];

export class RaceDetector {
  sameValueRaces: Fault[] = [];
  /** Whether the launch's memory is small enough for it. */
  readonly takesLaunch: boolean;
  readonly #simulation: Simulation;

  constructor(simulation: Simulation) {
    this.#simulation = simulation;
    this.takesLaunch =
      simulation.launch.memories.reduce((sum, { bytes }) => sum + bytes.length, 0) <= MOST_BYTES;
  }

  async run(groups: number[][], order: Partial<SimulationOrder> = {}): Promise<Simulated> {
    if (this.sameValueRaces.length === 0) {
      const run = await this.#simulation.run(groups, {
        ...order,
        detectors: ["races", "sameValueRaces"],
      });
      this.sameValueRaces = run.faults.filter(({ what }) => what.startsWith("Write-write"));
      if (this.sameValueRaces.length === 0) return run;
    }
    return await this.#simulation.run(groups, { ...order, detectors: ["races"] });
  }

  /** The races among up to `most` first groups of a large launch. `undefined` unless those stay within the start of each memory. */
  async findInLeadingGroups(most: number): Promise<Fault[] | undefined> {
    const { launch: whole, counts } = this.#simulation;
    const launch = { ...whole, ...cropped(whole, MOST_BYTES) };
    for (const length of new Set(LEADING_GROUPS.map((each) => Math.min(each, most)))) {
      const { problem, faults } = await this.run(leadingGroups(counts, length), { launch });
      const certain = faults.filter(({ kind, isUnspecified }) =>
        kind === "image" || !isUnspecified
      );
      if (problem === undefined && certain.every(({ kind }) => kind === "race")) return certain;
      this.sameValueRaces = [];
    }
  }
}

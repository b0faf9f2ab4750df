/** One launch on Oclgrind, of which any groups can be run. */
import { type Analysis, chooseLocal, circumstancesOf } from "../analysis.ts";
import { languageOf } from "../front_end/clang.ts";
import type { Oclgrind, Simulated, SimulationOrder } from "./oclgrind.ts";

export class Simulation {
  readonly analysis: Analysis;
  /** The time that a run of all groups may take. */
  readonly seconds: number;
  /** It has a size of group, and preprocessed source if there is a clang. */
  readonly launch: SimulationOrder["launch"];
  /** The number of groups in each dimension. */
  readonly counts: readonly number[];
  readonly #oclgrind: Oclgrind;

  /** The launch's program must be source. */
  constructor(oclgrind: Oclgrind, analysis: Analysis, seconds: number) {
    const { launch, parsed, traits } = analysis;
    const units = (launch.program.kind === "source" ? launch.program.units : []).map((unit, n) =>
      parsed
        ? { source: parsed.sourceMap.units[n], flags: `-cl-std=CL${languageOf(unit.flags)}` }
        : unit
    );
    const local = launch.local ?? chooseLocal(launch.global, [traits]);
    this.#oclgrind = oclgrind;
    this.analysis = analysis;
    this.seconds = seconds;
    this.launch = { ...launch, local, program: { kind: "source", units } };
    this.counts = launch.global.map((size, axis) => size / local[axis]);
  }

  /** Runs some groups with the checks of arithmetic, unless `order` says otherwise. */
  run(groups: number[][], order: Partial<SimulationOrder> = {}): Promise<Simulated> {
    return this.#oclgrind.simulate({
      launch: this.launch,
      groups,
      purpose: "checks",
      circumstances: circumstancesOf(this.analysis),
      variation: {},
      timeout: 2 * this.seconds,
      detectors: [],
      isSerial: this.analysis.facts?.usesOrderOfAtomics ?? true,
      ...order,
    });
  }
}

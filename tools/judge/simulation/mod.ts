/** Is a kernel sound on its data, and what must it compute? Oclgrind is the witness. */
import { formatNumber, MiB } from "../../../base/format.ts";
import { createRandom } from "../../../runner/mod.ts";
import { type Analysis, chooseLocal, circumstancesOf } from "../analysis.ts";
import { type Contents, volumeOf } from "../launch.ts";
import { languageOf } from "../front_end/clang.ts";
import { Leeway } from "../leeway.ts";
import { cropped } from "./cropping.ts";
import { type Fault, isCertain } from "./faults.ts";
import type { Variable } from "./garbage.ts";
import { findDependence, GARBAGE } from "./independence.ts";
import type { Oclgrind, Simulated, SimulationOrder } from "./oclgrind.ts";
import { cornerGroups, leadingGroups, sampleGroups } from "./sample.ts";

/** What Oclgrind has computed for a kernel in which it finds no fault. */
export interface Reference {
  /** It makes variations. */
  simulation: Simulation;
  contents: Contents;
  leeway: Leeway;
  /** All that the kernel may leave unset. */
  variables: Variable[];
  /** Why that does not check the whole launch, if it does not. */
  gap?: string;
  /** Only some groups have run. */
  isSample: boolean;
  /** Whether races have been looked for at all. */
  hasRaceCheck: boolean;
  /** What has been harmless so far: races that write one value, and unspecified values. */
  suspicions: Fault[];
}

/** A kernel's faults, or its reference, or why there is neither. */
export type Soundness = { faults: Fault[] } | { reference: Reference } | { obstacle: string };

/** The race detector takes 48 bytes for each byte of the buffers, so it gets no more than this. */
const MOST_BYTES_FOR_RACES = 5 * MiB;
/** Each run has at most this many times the groups of the one before, since some groups cost far more than others. */
const GROWTH = 16;
/** The most groups in which the races of a large launch are sought. */
const FEW_GROUPS = 64;

const isWriteRace = ({ what }: Fault): boolean => what.startsWith("Write-write");

/** The simulations of one launch. */
export class Simulation {
  readonly #oclgrind: Oclgrind;
  readonly analysis: Analysis;
  readonly #seconds: number;
  readonly #seed: number;
  readonly #launch: SimulationOrder["launch"];
  /** The number of groups in each dimension. */
  readonly #counts: number[];
  readonly #isSmall: boolean;
  /** The groups of the reference, and the seconds that they took. */
  groups: number[][] = [];
  #cost = 0;
  #sameValueRaces: Fault[] = [];

  /** The launch's program must be source. The whole launch runs if that takes at most `seconds`. */
  constructor(
    oclgrind: Oclgrind,
    analysis: Analysis,
    { seconds, seed }: { seconds: number; seed: number },
  ) {
    const { launch, parsed, traits } = analysis;
    const units = (launch.program.kind === "source" ? launch.program.units : []).map((unit, n) =>
      parsed
        ? { source: parsed.sourceMap.units[n], flags: `-cl-std=CL${languageOf(unit.flags)}` }
        : unit
    );
    const local = launch.local ?? chooseLocal(launch.global, [traits]);
    this.#oclgrind = oclgrind;
    this.analysis = analysis;
    this.#seconds = seconds;
    this.#seed = seed;
    this.#launch = { ...launch, local, program: { kind: "source", units } };
    this.#counts = launch.global.map((size, axis) => size / local[axis]);
    this.#isSmall =
      launch.memories.reduce((sum, { bytes }) => sum + bytes.length, 0) <= MOST_BYTES_FOR_RACES;
  }

  /** A run of the reference's groups, unless `order` says otherwise. */
  run(order: Partial<SimulationOrder>): Promise<Simulated> {
    return this.#oclgrind.simulate({
      launch: this.#launch,
      groups: this.groups,
      purpose: "checks",
      circumstances: circumstancesOf(this.analysis),
      variation: {},
      timeout: 2 * this.#seconds,
      detectors: [],
      isSerial: this.analysis.facts?.usesOrderOfAtomics ?? true,
      ...order,
    });
  }

  /** A run with the race detector. Races in which all write the same value are set aside. */
  async #runWithRaces(order: Partial<SimulationOrder>): Promise<Simulated> {
    if (this.#sameValueRaces.length === 0) {
      const run = await this.run({ ...order, detectors: ["races", "sameValueRaces"] });
      this.#sameValueRaces = run.faults.filter(isWriteRace);
      if (this.#sameValueRaces.length === 0) return run;
    }
    return await this.run({ ...order, detectors: ["races"] });
  }

  /** Runs more and more groups, up to all or a sample that takes a quarter of the time. Stops at a fault. */
  async #runGroups(): Promise<Simulated> {
    const total = volumeOf(this.#counts);
    const runOn = (groups: number[][]): Promise<Simulated> =>
      this.#isSmall ? this.#runWithRaces({ groups }) : this.run({ groups });
    this.groups = cornerGroups(this.#counts);
    let run = await runOn(this.groups);
    while (run.problem === undefined && !run.faults.some(isCertain)) {
      this.#cost = run.seconds;
      const affordable = this.groups.length * this.#seconds / run.seconds;
      const wanted = affordable >= total ? total : Math.floor(affordable / 4);
      const length = Math.min(wanted, GROWTH * this.groups.length);
      if (this.groups.length === total || (length < total && length < 2 * this.groups.length)) {
        break;
      }
      const groups = sampleGroups(this.#counts, length, createRandom(this.#seed, "groups"));
      const larger = await runOn(groups);
      if (larger.problem !== undefined && !larger.faults.some(isCertain)) break;
      [run, this.groups] = [larger, groups];
    }
    return run;
  }

  /** The races among the first groups of a large launch, if those stay within the start of each memory. */
  async #findRacesInLeadingGroups(): Promise<Fault[] | undefined> {
    const launch = { ...this.#launch, ...cropped(this.#launch, MOST_BYTES_FOR_RACES) };
    for (const most of [FEW_GROUPS, 2, 1]) {
      const groups = leadingGroups(this.#counts, Math.min(most, this.groups.length));
      const { problem, faults } = await this.#runWithRaces({ launch, groups });
      if (problem === undefined && faults.every(({ kind }) => kind === "race")) return faults;
      this.#sameValueRaces = [];
    }
  }

  /** Whether a result changes, or a fault appears, if each unspecified operation gives another value. */
  async #dependsOnUnspecified(contents: Contents): Promise<boolean> {
    const run = await this.run({ variation: { spoilsUnspecified: 1 } });
    return run.faults.some(isCertain) ||
      (run.problem === undefined &&
        !!this.analysis.comparison.firstDifference(contents, run.contents));
  }

  /** Looks for faults, and computes the reference. */
  async check(): Promise<Soundness> {
    if (!this.#counts.every(Number.isInteger)) return { obstacle: "its groups differ in size" };
    const run = await this.#runGroups();
    // The unspecified values are listed too, since they may have led to the rest.
    if (run.faults.some(isCertain)) return { faults: run.faults };
    if (run.problem !== undefined) return { obstacle: run.problem };
    const races = this.#isSmall ? [] : await this.#findRacesInLeadingGroups();
    if (races?.length) return { faults: races };
    const { contents, variables, faults: unspecified } = run;
    if (unspecified.length > 0 && await this.#dependsOnUnspecified(contents)) {
      return { faults: unspecified };
    }

    const total = volumeOf(this.#counts);
    const isSample = this.groups.length < total;
    const gap = isSample
      ? `Oclgrind has checked only ${formatNumber(this.groups.length)} of the ${
        formatNumber(total)
      } groups; --duration gives it more time`
      : this.#isSmall
      ? undefined
      : `Oclgrind has looked for races in ${
        races ? "the first groups only" : "no group"
      }, since that takes 48 times the memory of the buffers`;
    const reference = {
      simulation: this,
      variables,
      contents,
      leeway: new Leeway(this.analysis.comparison, contents, { isSample }),
      gap,
      isSample,
      hasRaceCheck: races !== undefined,
      suspicions: [...this.#sameValueRaces, ...unspecified],
    };
    const dependence = await findDependence(reference, GARBAGE.positive);
    if (dependence !== "order") return dependence ? { faults: [dependence] } : { reference };
    return this.#sameValueRaces.length > 0
      ? { faults: this.#sameValueRaces }
      : { obstacle: "its results there change with the order of the work-items" };
  }

  /** How many variations of the reference there is time for. */
  get affordableVariations(): number {
    return Math.floor(this.#seconds / this.#cost);
  }

  /** The results with each inexact operation rounded in another legal way. Variants are counted from 1. */
  async vary(variant: number): Promise<Contents | undefined> {
    const garbage = variant % 2 ? GARBAGE.positive : GARBAGE.negative;
    const run = await this.run({ purpose: "rounding", variation: { variant, garbage } });
    return run.problem === undefined ? run.contents : undefined;
  }
}

/** The runs of one launch on real devices. Each is made when it is first needed, and only once. */
import type { Target } from "../../runner/drivers/discovery.ts";
import { type Observation, RUN } from "./cases.ts";
import type { Lab } from "./lab.ts";
import type { Launch, LaunchProgram } from "./launch.ts";
import { type Answer, ask } from "./workers.ts";

/** The ways to build a program. None may change what a sound kernel computes, except in rounding. */
export type Build = "as given" | "unoptimised" | "unfused";

/** The seconds to wait for a further run on a device that has hung already. */
export const SHORT_TIMEOUT = 10;

/** A program with the options or the pragma for one way to build it. */
export function builtAs(program: LaunchProgram, build: Build): LaunchProgram {
  const flag = build === "unoptimised" ? " -cl-opt-disable" : "";
  if (program.kind === "spirv") return { ...program, flags: program.flags + flag };
  const pragma = build === "unfused" ? "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" : "";
  const units = program.units.map(({ source, flags }) => ({
    source: pragma + source,
    flags: flags + flag,
  }));
  return { ...program, units };
}

export class Runs {
  readonly #lab: Lab;
  readonly #launch: Launch;
  readonly #isQuick: boolean;
  readonly #answers = new Map<string, Promise<Answer<Observation>>>();
  readonly #hung = new Set<Target>();

  constructor(lab: Lab, launch: Launch, { isQuick = false }) {
    this.#isQuick = isQuick;
    this.#lab = lab;
    this.#launch = launch;
  }

  async #run(target: Target, build: Build): Promise<Answer<Observation>> {
    const answer = await ask(this.#lab.run, target, RUN, {
      launch: { ...this.#launch, program: builtAs(this.#launch.program, build) },
      isTimed: build === "as given" && !this.#isQuick && this.#lab.devices.includes(target),
      timeout: this.#isQuick || this.#hung.has(target) ? SHORT_TIMEOUT : undefined,
    });
    if (answer.problem?.outcome === "timeout") this.#hung.add(target);
    return answer;
  }

  on(target: Target, build: Build = "as given"): Promise<Answer<Observation>> {
    const key = `${target.identity.id} ${build}`;
    if (!this.#answers.has(key)) this.#answers.set(key, this.#run(target, build));
    return this.#answers.get(key)!;
  }

  /** What the launch leaves on a device, unless it fails there or writes outside its buffers. */
  async observationOn(target: Target, build?: Build): Promise<Observation | undefined> {
    const answer = await this.on(target, build);
    return answer.problem || answer.output.overrun !== undefined ? undefined : answer.output;
  }
}

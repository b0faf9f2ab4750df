/** The findings of fuzzing one device. Failed kernels are reduced from here, since a try may crash its worker. */
import { type FailedSubcase, type Findings, problemsIn } from "../../base/result.ts";
import { conclude } from "../../runner/cases/case_record.ts";
import { listingFor } from "../../runner/workers/protocol.ts";
import { supervise } from "../../runner/workers/supervisor.ts";
import { takeTurn, type Task } from "../../runner/workers/turn.ts";
import { fuzz, type FuzzParameters, fuzzTree } from "../../suites/fuzz/mod.ts";
import type { Capabilities } from "../../suites/kit/generator/capabilities.ts";
import { constructsIn, NO_CONSTRUCT, signatureOf } from "../../suites/kit/generator/constructs.ts";
import type { Feature } from "../../suites/kit/generator/features.ts";
import { isWellFormed, reduction, withoutConstruct } from "../../suites/kit/generator/reduce.ts";
import {
  describeSpecimen,
  type Specimen,
  toSpecimen,
} from "../../suites/kit/generator/specimen.ts";
import type { Tree } from "../../suites/kit/generator/tree.ts";
import { withReproducers } from "../reproducers.ts";
import type { StreamContext, Triage } from "../timed_run.ts";
import { saveFinding } from "./corpus.ts";
import { findingKey, isSpecific, mayShareCause, parseFindingKey, symptomOf } from "./symptoms.ts";

/** A reduction ends after this many builds or seconds, with the smallest kernel so far. */
const REDUCTION = { tries: 300, seconds: 180 };

const REPLAY = listingFor(fuzz.cases.find(({ id }) => id === "fuzz/replay")!);

/** What a campaign is asked to do. */
export interface CampaignOptions {
  without: Feature[];
  corpus?: string;
}

/** A kernel that fails, and how. */
interface Failing {
  tree: Tree;
  specimen: Specimen;
  problem: FailedSubcase;
}

/** Whether a smaller kernel still has the failure. Hangs are slow to reduce, so nothing else may become one. */
function failsAlike(first: FailedSubcase, later: FailedSubcase): boolean {
  const isNewHang = later.outcome === "timeout" && first.outcome !== "timeout";
  return later.outcome !== "notrun" && !isNewHang &&
    mayShareCause(symptomOf(first), symptomOf(later));
}

export class Campaign implements Triage<FuzzParameters> {
  readonly #context: StreamContext;
  readonly #options: CampaignOptions;
  readonly #capabilities: Capabilities;
  readonly #findings: FailedSubcase[];

  constructor(context: StreamContext, options: CampaignOptions, capabilities: Capabilities) {
    this.#context = context;
    this.#options = options;
    this.#capabilities = capabilities;
    this.#findings = problemsIn(context.saved).filter(({ hits }) => hits).map((each) => ({
      ...each,
    }));
  }

  parameters(): FuzzParameters {
    return {
      without: this.#options.without,
      avoided: this.#findings.map(({ key }) => parseFindingKey(key).constructs),
    };
  }

  findings(): FailedSubcase[] {
    return this.#findings;
  }

  async absorb(problem: FailedSubcase, parameters: FuzzParameters): Promise<void> {
    const { seed } = this.#context.supervision.settings;
    const tree = fuzzTree(seed, Number(problem.key.split("=")[1]), this.#capabilities, parameters);
    const whole = { tree, specimen: toSpecimen(tree, this.#capabilities)!, problem };
    const seen = await this.#recognise(whole, symptomOf(problem));
    if (seen) seen.hits!++;
    else await this.#add(await this.#reduce(whole));
  }

  #taskFor(key: string, specimen: Specimen): Task {
    return {
      ...this.#context.task,
      entry: REPLAY,
      last: false,
      slice: undefined,
      parameters: { [key]: specimen },
    };
  }

  /** Runs a kernel, and returns its problem if it has one. */
  async #run(
    specimen: Specimen,
    worker: "any" | "fresh" = "any",
  ): Promise<FailedSubcase | undefined> {
    const { workers, supervision } = this.#context;
    const task = this.#taskFor("try", specimen);
    const { record } = await supervise((request) => takeTurn(task, workers, supervision, request), {
      isCrowded: false,
      isExpected: () => true,
    }, { after: worker === "fresh" ? [] : undefined });
    return problemsIn(conclude(record)).find(({ key }) => key);
  }

  /** The earlier finding that a failure is: by the driver's own words, or since it goes with that finding's first construct. */
  async #recognise({ tree }: Failing, symptom: string): Promise<FailedSubcase | undefined> {
    const present = constructsIn(tree);
    for (const finding of this.#findings) {
      const { symptom: own, constructs } = parseFindingKey(finding.key);
      if (own === symptom && (isSpecific(symptom) || constructs[0] === NO_CONSTRUCT)) {
        return finding;
      }
      if (!mayShareCause(own, symptom) || !constructs.every((name) => present.has(name))) continue;
      const rest = withoutConstruct(tree, constructs[0]);
      const specimen = isWellFormed(rest.statements) && toSpecimen(rest, this.#capabilities);
      if (!specimen || !await this.#run(specimen)) return finding;
    }
  }

  async #reduce(whole: Failing): Promise<Failing> {
    const { signal } = this.#context.supervision;
    const end = performance.now() + 1000 * REDUCTION.seconds;
    const steps = reduction(whole.tree);
    const tried = new Map<string, FailedSubcase | undefined>([
      [describeSpecimen(whole.specimen), whole.problem],
    ]);
    const smaller: Failing[] = [];
    let step = steps.next();
    while (
      !step.done && tried.size < REDUCTION.tries && performance.now() < end && !signal.aborted
    ) {
      const tree = step.value;
      const specimen = toSpecimen(tree, this.#capabilities);
      // Two trees can give the same program, such as when the device always gets an option anyway.
      const text = specimen ? describeSpecimen(specimen) : "";
      if (specimen && !tried.has(text)) tried.set(text, await this.#run(specimen));
      const problem = tried.get(text);
      const fails = problem !== undefined && failsAlike(whole.problem, problem);
      if (fails) smaller.unshift({ tree, specimen: specimen!, problem });
      step = steps.next(fails);
    }
    // A try may have failed only because an earlier one had damaged its worker.
    for (const each of smaller) {
      const problem = signal.aborted ? each.problem : await this.#run(each.specimen, "fresh");
      if (problem && failsAlike(whole.problem, problem)) return { ...each, problem };
    }
    return whole;
  }

  /** Adds a reduced kernel as a finding, unless it has all the constructs of one that is there. */
  async #add({ tree, specimen, problem }: Failing): Promise<void> {
    const symptom = symptomOf(problem);
    const present = constructsIn(tree);
    const signature = signatureOf(tree);
    const key = findingKey(symptom, signature);
    const same = this.#findings.find((each) => {
      const { symptom: own, constructs } = parseFindingKey(each.key);
      return each.key === key ||
        mayShareCause(own, symptom) &&
          (isSpecific(symptom) || constructs.every((name) => present.has(name)));
    });
    if (same) return void same.hits!++;
    const [what] = problem.message.split(/, on \d.*\n/);
    const finding = {
      ...problem,
      key,
      message: `${what}, on ${describeSpecimen(specimen)}`,
      failure: { kind: "other" as const, ...problem.failure, signature: key },
      repeat: undefined,
      hits: 1,
    };
    // Findings that have these constructs and more were forms of this one.
    const forms = this.#findings.filter((each) => {
      const { symptom: own, constructs } = parseFindingKey(each.key);
      return mayShareCause(own, symptom) && signature.every((name) => constructs.includes(name));
    });
    for (const form of forms) {
      finding.hits += this.#findings.splice(this.#findings.indexOf(form), 1)[0].hits!;
    }
    this.#findings.push(finding);
    if (this.#options.corpus) await this.#keep(this.#options.corpus, finding, specimen);
  }

  /** Stores a finding in the corpus, with its reproducer. */
  async #keep(corpus: string, finding: FailedSubcase, specimen: Specimen): Promise<void> {
    const { workers, supervision, task: { target: { identity } } } = this.#context;
    const foundOn = `${identity.name}, ${identity.platform} ${identity.driver}`;
    await saveFinding(corpus, { signature: finding.key, foundOn, specimen });
    const alone: Findings = {
      ...finding,
      metrics: [],
      subcases: { passed: 0, skipped: 0, failed: [finding] },
    };
    const noted = await withReproducers(corpus, alone, {
      task: this.#taskFor(finding.key, specimen),
      workers,
      supervision,
    });
    finding.reproducer = problemsIn(noted)[0].reproducer;
  }
}

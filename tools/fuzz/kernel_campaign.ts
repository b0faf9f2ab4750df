/** The findings of fuzzing one device's compiler. Failed kernels are reduced from here, since a try may crash its worker. */
import { isProblem, type KernelRecipe } from "../../base/result.ts";
import type { Verdict } from "../../base/verdicts.ts";
import { fromResult } from "../../report/stored/conversion.ts";
import type { StreamContext, Triage } from "../../runner/planning/job.ts";
import { isDriversFault } from "../../runner/runs/timed_run.ts";
import { supervise } from "../../runner/workers/supervisor.ts";
import { takeTurn } from "../../runner/workers/turn.ts";
import type { Capabilities } from "../../suites/generator/capabilities.ts";
import { constructsIn, NO_CONSTRUCT, signatureOf } from "../../suites/generator/constructs.ts";
import type { Feature } from "../../suites/generator/features.ts";
import { isWellFormed, withoutConstruct } from "../../suites/generator/reduce.ts";
import { describeSpecimen, type Specimen, toSpecimen } from "../../suites/generator/specimen.ts";
import { CAPABILITIES, generateKernel, KERNELS, REPLAY, taskFor } from "./cases.ts";
import { CorpusWriter } from "./corpus_writer.ts";
import { type Failing, reduceFailing, type Reducer } from "./reduction.ts";
import { findingKey, isSpecific, mayShareCause, parseFindingKey, symptomOf } from "./symptoms.ts";

/** What a campaign is asked to do. */
export interface CampaignOptions {
  without: Feature[];
  corpus?: string;
}

/** One cause of failures. Its verdict counts their `hits`, and has the key that the other two fields make. */
interface Finding {
  symptom: string;
  /** The constructs of its reduced kernel. */
  constructs: string[];
  verdict: Verdict;
}

/** A failure that is not yet part of a finding. Meanwhile the report and the corpus have its whole kernel. */
interface Unreduced extends Failing {
  /** A kernel that came up during another's reduction has none. */
  recipe?: KernelRecipe;
  /** Its path in the corpus. */
  path?: string;
}

/** Whether a failure's message ends with this kernel. */
const quotesKernel = ({ message = "" }: Verdict, specimen: Specimen): boolean =>
  message.endsWith(describeSpecimen(specimen));

/** A failure whose message ends with its kernel. */
function withQuotedKernel(problem: Verdict, specimen: Specimen): Verdict {
  const quote = quotesKernel(problem, specimen) ? "" : `, on ${describeSpecimen(specimen)}`;
  return {
    ...problem,
    message: problem.message + quote,
    failure: problem.failure && { ...problem.failure, kernel: undefined },
    repeat: undefined,
  };
}

/** Begins a campaign, unless the device cannot run generated kernels. */
export async function startKernelCampaign(
  context: StreamContext,
  options: CampaignOptions,
): Promise<Triage | undefined> {
  let capabilities: Capabilities | undefined;
  const task = taskFor(context, CAPABILITIES, options.without, (sent) => capabilities = sent);
  await takeTurn(task, context.workers, context.supervision, {});
  return capabilities && new KernelCampaign(context, options, capabilities);
}

class KernelCampaign implements Triage {
  readonly #context: StreamContext;
  readonly #options: CampaignOptions;
  readonly #capabilities: Capabilities;
  readonly #corpus: CorpusWriter;
  #findings: Finding[] = [];
  readonly #unreduced = new Set<Unreduced>();
  /** The unreduced failures whose reduction has not begun. */
  readonly #queue: Unreduced[] = [];
  /** Unreduced failures of the saved run whose kernels cannot be generated again. They stay as they are. */
  readonly #irreducible: Verdict[] = [];

  constructor(context: StreamContext, options: CampaignOptions, capabilities: Capabilities) {
    this.#context = context;
    this.#options = options;
    this.#capabilities = capabilities;
    this.#corpus = new CorpusWriter(context, options.corpus);
    for (const problem of fromResult(context.saved).verdicts.filter(isDriversFault)) {
      if (problem.hits) this.#findings.push({ ...parseFindingKey(problem.key), verdict: problem });
      else this.#resume(problem);
    }
  }

  beginSlice(): ReturnType<Triage["beginSlice"]> {
    const { without } = this.#options;
    const avoided = this.#findings.map(({ constructs }) => constructs);
    const recipes = new Map<string, KernelRecipe>();
    return {
      connection: KERNELS.connect(
        { without, avoided },
        ({ key, recipe }) => recipes.set(key, recipe),
      ),
      enqueue: (problem) => this.#hold(this.#regenerate(problem, recipes.get(problem.key)!)),
    };
  }

  failures(): Verdict[] {
    const unreduced = Array.from(this.#unreduced, ({ problem }) => problem);
    return [...this.#findings.map(({ verdict }) => verdict), ...unreduced, ...this.#irreducible];
  }

  unreduced(): Record<string, KernelRecipe> {
    return Object.fromEntries(
      [...this.#unreduced].flatMap(({ problem, recipe }) => recipe ? [[problem.key, recipe]] : []),
    );
  }

  async drain(onChange: () => void): Promise<void> {
    const { signal } = this.#context.supervision;
    while (this.#queue.length > 0 && !signal.aborted) {
      const whole = this.#queue.shift()!;
      const duplicated = await this.#findDuplicated(whole);
      const reduced = duplicated ? whole : await this.#reduce(whole, onChange);
      // The tries of an interrupted run prove nothing, so the failure is left for the resumed one.
      if (signal.aborted) return;
      const created = this.#count(reduced, duplicated);
      this.#unreduced.delete(whole);
      const input = { specimen: reduced.specimen };
      const isStored = !created || this.#corpus.store(created, created.key, input);
      // If the reduced kernel could not be written, the whole one stays in its place.
      if (isStored && whole.path) this.#corpus.remove(whole.path);
      onChange();
      if (!created) continue;
      await this.#corpus.addReproducer(created, input);
      onChange();
    }
  }

  /** A failure of the stream, with its kernel generated again in this process. */
  #regenerate(problem: Verdict, recipe: KernelRecipe): Unreduced {
    const { seed } = this.#context.supervision.settings;
    return { ...generateKernel(seed, this.#capabilities, recipe), problem, recipe };
  }

  /** Queues a saved failure again, unless other options or another release now give another kernel. */
  #resume(problem: Verdict): void {
    const recipe = this.#context.saved.campaign?.unreduced?.[problem.key];
    const again = recipe && this.#regenerate(problem, recipe);
    if (again && quotesKernel(problem, again.specimen)) this.#hold(again);
    else this.#irreducible.push(problem);
  }

  /** Puts a failure into the report and the corpus, and queues it for reduction. */
  #hold(failing: Unreduced): void {
    const problem = withQuotedKernel(failing.problem, failing.specimen);
    // Several devices may fail in one kernel, and each removes its own file.
    const device = this.#context.task.target.identity.id.replace(":", ".");
    const key = `${symptomOf(problem)}/unreduced-on-${device}`;
    const path = this.#corpus.store(problem, key, { specimen: failing.specimen });
    const held = { ...failing, problem, path };
    this.#unreduced.add(held);
    this.#queue.push(held);
  }

  /** Runs a kernel, and returns its problems. */
  async #run(specimen: Specimen, worker: "any" | "fresh", timeout?: number): Promise<Verdict[]> {
    const { workers, supervision } = this.#context;
    const task = taskFor(this.#context, REPLAY, { inputs: { try: { specimen } }, timeout });
    const { record } = await supervise((request) => takeTurn(task, workers, supervision, request), {
      isCrowded: false,
      isExpected: () => true,
    }, { needsFreshWorker: worker === "fresh" });
    return record.verdicts.filter(({ outcome }) => isProblem(outcome));
  }

  /**
   * Finds the finding that a failure duplicates: the driver's message is the same, or the kernel passes without
   * that finding's first construct.
   */
  async #findDuplicated({ tree, problem }: Failing): Promise<Finding | undefined> {
    const symptom = symptomOf(problem);
    const present = constructsIn(tree);
    for (const finding of this.#findings) {
      const { symptom: own, constructs } = finding;
      if (own === symptom && (isSpecific(symptom) || constructs[0] === NO_CONSTRUCT)) {
        return finding;
      }
      if (!mayShareCause(own, symptom) || !constructs.every((name) => present.has(name))) continue;
      const rest = withoutConstruct(tree, constructs[0]);
      const specimen = isWellFormed(rest.statements) && toSpecimen(rest, this.#capabilities);
      if (!specimen || (await this.#run(specimen, "any")).length === 0) return finding;
    }
  }

  /** Reduces a kernel. A try that fails in a worse way than the whole kernel, and in a new one, is queued too. */
  #reduce(whole: Failing, onChange: () => void): Promise<Failing> {
    const run: Reducer["run"] = async (specimen, worker, timeout) =>
      (await this.#run(specimen, worker, timeout)).find(isDriversFault);
    const isNewKind = ({ failure }: Verdict): boolean =>
      this.failures().every((each) => each.failure?.kind !== failure?.kind);
    return reduceFailing(whole, {
      capabilities: this.#capabilities,
      signal: this.#context.supervision.signal,
      run,
      onWorse: async ({ tree, specimen, problem }) => {
        const again = isNewKind(problem) && await run(specimen, "fresh");
        if (!again || !isNewKind(again)) return;
        this.#hold({ tree, specimen, problem: { ...again, key: `${whole.problem.key}/part` } });
        onChange();
      },
    });
  }

  /**
   * Counts a failure as a hit of the finding `duplicated`, or of one whose constructs its kernel has. Otherwise
   * it becomes a new finding, whose verdict is returned.
   */
  #count({ tree, specimen, problem }: Failing, duplicated?: Finding): Verdict | undefined {
    const symptom = symptomOf(problem);
    const present = constructsIn(tree);
    const constructs = signatureOf(tree);
    const key = findingKey(symptom, constructs);
    const related = this.#findings.filter((each) => mayShareCause(each.symptom, symptom));
    const same = duplicated ??
      related.find((each) =>
        each.verdict.key === key || isSpecific(symptom) ||
        each.constructs.every((name) => present.has(name))
      );
    if (same) return void same.verdict.hits!++;
    // Earlier findings that have these constructs and more are special cases of this one, and join it.
    const absorbed = related.filter((each) =>
      constructs.every((name) => each.constructs.includes(name))
    );
    const described = withQuotedKernel(problem, specimen);
    const verdict = {
      ...described,
      key,
      failure: { kind: "other" as const, ...described.failure, signature: key },
      hits: absorbed.reduce((sum, { verdict }) => sum + verdict.hits!, 1),
    };
    this.#findings = this.#findings.filter((each) => !absorbed.includes(each));
    this.#findings.push({ symptom, constructs, verdict });
    return verdict;
  }
}

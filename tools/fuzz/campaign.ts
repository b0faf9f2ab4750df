/** The findings of fuzzing one device. Failed kernels are reduced from here, since a try may crash its worker. */
import { isProblem, type Json } from "../../base/result.ts";
import type { Verdict } from "../../base/verdicts.ts";
import { fromResult } from "../../report/stored/conversion.ts";
import { describeFileError, isSystemError } from "../../report/stored/files.ts";
import type { Channel } from "../../runner/cases/channel.ts";
import type { StreamContext, Triage } from "../../runner/planning/job.ts";
import { withReproducers } from "../../runner/reproducers/mod.ts";
import { repeatCommand } from "../../runner/runs/repeat_command.ts";
import { isDriversFault } from "../../runner/runs/timed_run.ts";
import { listingFor } from "../../runner/workers/protocol.ts";
import { supervise } from "../../runner/workers/supervisor.ts";
import { takeTurn, type Task } from "../../runner/workers/turn.ts";
import type { Capabilities } from "../../suites/generator/capabilities.ts";
import { constructsIn, NO_CONSTRUCT, signatureOf } from "../../suites/generator/constructs.ts";
import type { Feature } from "../../suites/generator/features.ts";
import { isWellFormed, withoutConstruct } from "../../suites/generator/reduce.ts";
import { describeSpecimen, type Specimen, toSpecimen } from "../../suites/generator/specimen.ts";
import { CAPABILITIES, fuzz, fuzzTree, KERNELS, REPLAY } from "./cases.ts";
import { removeFinding, replayCommand, saveFinding } from "./corpus.ts";
import { type Failing, reduceFailing } from "./reduction.ts";
import { findingKey, isSpecific, mayShareCause, parseFindingKey, symptomOf } from "./symptoms.ts";

/** What a campaign is asked to do. */
export interface CampaignOptions {
  without: Feature[];
  corpus?: string;
}

/** A failure that is not yet part of a finding. Until it is, the report and the corpus have it as it came. */
interface Unreduced extends Failing {
  /** The signatures that its kernel was generated to avoid. A try of a reduction has none. */
  avoided?: string[][];
  /** Its place in the corpus. */
  path?: string;
}

/** A failure whose message ends with its kernel. */
function withKernel(problem: Verdict, specimen: Specimen): Verdict {
  const [what] = problem.message!.split(/, on \d.*\n/);
  return {
    ...problem,
    message: `${what}, on ${describeSpecimen(specimen)}`,
    failure: problem.failure && { ...problem.failure, kernel: undefined },
    repeat: undefined,
  };
}

/** A task for another of the suite's cases, on the stream's device. */
function taskFor<Input, Output>(
  { task }: StreamContext,
  channel: Channel<Input, Output>,
  input: Input,
  onData?: (value: Output) => void,
): Task {
  const entry = listingFor(fuzz.cases.find(({ id }) => id === channel.caseId)!);
  return { ...task, entry, last: false, connection: channel.connect(input, onData) };
}

/** Begins a campaign, unless the device cannot run generated kernels. */
export async function startCampaign(
  context: StreamContext,
  options: CampaignOptions,
): Promise<Triage | undefined> {
  let capabilities: Capabilities | undefined;
  const task = taskFor(context, CAPABILITIES, options.without, (sent) => capabilities = sent);
  await takeTurn(task, context.workers, context.supervision, {});
  return capabilities && new Campaign(context, options, capabilities);
}

class Campaign implements Triage {
  readonly #context: StreamContext;
  readonly #options: CampaignOptions;
  readonly #capabilities: Capabilities;
  readonly #findings: Verdict[] = [];
  readonly #unreduced = new Set<Unreduced>();
  /** Those of `#unreduced` that nothing is working on. */
  readonly #queue: Unreduced[] = [];
  /** Unreduced failures of the saved run whose kernels cannot be generated again. They stay as they are. */
  readonly #irreducible: Verdict[] = [];

  constructor(context: StreamContext, options: CampaignOptions, capabilities: Capabilities) {
    this.#context = context;
    this.#options = options;
    this.#capabilities = capabilities;
    for (const problem of fromResult(context.saved).verdicts.filter(isDriversFault)) {
      if (problem.hits) this.#findings.push({ ...problem });
      else this.#resume(problem);
    }
  }

  beginSlice(): ReturnType<Triage["beginSlice"]> {
    const avoided = this.#findings.map(({ key }) => parseFindingKey(key).constructs);
    return {
      connection: KERNELS.connect({ without: this.#options.without, avoided }),
      enqueue: (problem) => this.#hold(this.#regenerate(problem, avoided)),
    };
  }

  failures(): Verdict[] {
    const unreduced = Array.from(this.#unreduced, ({ problem }) => problem);
    return [...this.#findings, ...unreduced, ...this.#irreducible];
  }

  details(): Record<string, Json> {
    const entries = [...this.#unreduced].flatMap(({ problem, avoided }) =>
      avoided ? [[problem.key, avoided]] : []
    );
    return { unreduced: Object.fromEntries(entries) };
  }

  async drain(onChange: () => void): Promise<void> {
    const { signal } = this.#context.supervision;
    while (this.#queue.length > 0 && !signal.aborted) {
      const whole = this.#queue.shift()!;
      const seen = await this.#recognise(whole);
      const reduced = seen ? whole : await this.#reduce(whole, onChange);
      // The tries of an interrupted run prove nothing, so the failure is left for the resumed one.
      if (signal.aborted) return;
      const finding = this.#count(reduced, seen);
      this.#unreduced.delete(whole);
      const isStored = !finding || this.#store(finding, finding.key, reduced.specimen);
      // Where the reduced kernel could not be written, the whole one stays in its place.
      if (isStored && whole.path) this.#changeCorpus(() => removeFinding(whole.path!));
      onChange();
      if (!finding) continue;
      await this.#addReproducer(finding, reduced.specimen);
      onChange();
    }
  }

  /** A failure of the stream with its kernel, which only the worker has had so far. */
  #regenerate(problem: Verdict, avoided: string[][]): Unreduced {
    const { seed } = this.#context.supervision.settings;
    const tree = fuzzTree(seed, Number(problem.key.split("=")[1]), this.#capabilities, avoided);
    return { tree, specimen: toSpecimen(tree, this.#capabilities)!, problem, avoided };
  }

  /** Queues a saved failure again, unless other options or another release now give another kernel. */
  #resume(problem: Verdict): void {
    const saved = this.#context.saved.details?.unreduced as Record<string, string[][]> | undefined;
    const avoided = saved?.[problem.key];
    const again = Array.isArray(avoided) && avoided.every(Array.isArray) &&
      this.#regenerate(problem, avoided);
    if (again && problem.message!.endsWith(describeSpecimen(again.specimen))) this.#hold(again);
    else this.#irreducible.push(problem);
  }

  /** Keeps a failure safe, and queues it. */
  #hold(failing: Unreduced): void {
    const problem = withKernel(failing.problem, failing.specimen);
    // Several devices may fail in one kernel, and each removes its own file.
    const device = this.#context.task.target.identity.id.replace(":", ".");
    const signature = `${symptomOf(problem)}/unreduced-on-${device}`;
    const held = { ...failing, problem, path: this.#store(problem, signature, failing.specimen) };
    this.#unreduced.add(held);
    this.#queue.push(held);
  }

  /** Runs a kernel, and returns its problems. */
  async #run(specimen: Specimen, worker: "any" | "fresh"): Promise<Verdict[]> {
    const { workers, supervision } = this.#context;
    const task = taskFor(this.#context, REPLAY, { try: specimen });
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
  async #recognise({ tree, problem }: Failing): Promise<Verdict | undefined> {
    const symptom = symptomOf(problem);
    const present = constructsIn(tree);
    for (const finding of this.#findings) {
      const { symptom: own, constructs } = parseFindingKey(finding.key);
      if (own === symptom && (isSpecific(symptom) || constructs[0] === NO_CONSTRUCT)) {
        return finding;
      }
      if (!mayShareCause(own, symptom) || !constructs.every((name) => present.has(name))) continue;
      const rest = withoutConstruct(tree, constructs[0]);
      const specimen = isWellFormed(rest.statements) && toSpecimen(rest, this.#capabilities);
      if (!specimen || (await this.#run(specimen, "any")).length === 0) return finding;
    }
  }

  /** Reduces a kernel. A try that shows a worse kind of failure, and the first of that kind, is queued too. */
  #reduce(whole: Failing, onChange: () => void): Promise<Failing> {
    const run = async (specimen: Specimen, worker: "any" | "fresh") =>
      (await this.#run(specimen, worker)).find(isDriversFault);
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
   * Counts a kernel as a hit of the finding that was `seen`, or of one whose constructs it has. Otherwise it
   * becomes a new finding, which is returned.
   */
  #count({ tree, specimen, problem }: Failing, seen?: Verdict): Verdict | undefined {
    const symptom = symptomOf(problem);
    const present = constructsIn(tree);
    const signature = signatureOf(tree);
    const key = findingKey(symptom, signature);
    const same = seen ?? this.#findings.find((each) => {
      const { symptom: own, constructs } = parseFindingKey(each.key);
      return each.key === key ||
        mayShareCause(own, symptom) &&
          (isSpecific(symptom) || constructs.every((name) => present.has(name)));
    });
    if (same) return void same.hits!++;
    const described = withKernel(problem, specimen);
    const finding = {
      ...described,
      key,
      failure: { kind: "other" as const, ...described.failure, signature: key },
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
    return finding;
  }

  /** Changes the corpus, if there is one. If that cannot be done, the campaign goes on, and fails at its end. */
  #changeCorpus<T>(change: (corpus: string) => T): T | undefined {
    const { corpus } = this.#options;
    try {
      return corpus === undefined ? undefined : change(corpus);
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.#context.onWriteFailure(
        `cannot write a finding to ${corpus}: ${describeFileError(error)}`,
      );
    }
  }

  /** Stores a failure's kernel in the corpus, whose replay then repeats it. Returns its path, if it is stored. */
  #store(problem: Verdict, signature: string, specimen: Specimen): string | undefined {
    const { installation, options, task } = this.#context;
    const { name, platform, driver } = task.target.identity;
    const foundOn = `${name}, ${platform} ${driver}`;
    return this.#changeCorpus((corpus) => {
      const path = saveFinding(corpus, { signature, foundOn, specimen });
      problem.repeat = repeatCommand(
        installation,
        { ...options, command: replayCommand(corpus) },
        task,
      );
      return path;
    });
  }

  async #addReproducer(finding: Verdict, specimen: Specimen): Promise<void> {
    const { corpus } = this.#options;
    if (corpus === undefined) return;
    const subject = { name: REPLAY.caseId, inputs: specimen };
    const task = { ...taskFor(this.#context, REPLAY, { [finding.key]: specimen }), subject };
    const [noted] = await withReproducers(corpus, [finding], { ...this.#context, task });
    finding.reproducer = noted.reproducer;
  }
}

/** The findings of fuzzing one device's host API. A worker has reduced each failed sequence before it arrives here. */
import type { Verdict } from "../../base/verdicts.ts";
import { fromResult } from "../../report/stored/conversion.ts";
import type { StreamContext, Triage } from "../../runner/planning/job.ts";
import { isDriversFault } from "../../runner/runs/timed_run.ts";
import { featuresOf } from "../../suites/conformance/sequences/reduce.ts";
import type { Sequence } from "../../suites/conformance/sequences/sequence.ts";
import { SEQUENCES } from "./cases.ts";
import { CorpusWriter } from "./corpus_writer.ts";
import { findingKey, mayShareCause, parseFindingKey, symptomOf } from "./symptoms.ts";

/** A sequence that stays longer than this fails by chance, so its features say nothing about the cause. */
const MOST_TELLING_STEPS = 4;
const INTERMITTENT = "intermittent";
/** The signature of a failure that a marker has by itself. */
const ANY = "any";
const PERSISTENT = 3;

function signatureOf(sequence: Sequence): string[] {
  if (sequence.steps.length > MOST_TELLING_STEPS) return [INTERMITTENT];
  const features = featuresOf(sequence);
  return features.length > 0 ? features : [ANY];
}

/** The features to keep out of later sequences. A finding that still recurs does not depend on its commands. */
function avoidedFor({ key, hits }: Verdict): string[] {
  const features = parseFindingKey(key).constructs;
  const others = features.filter((feature) => !feature.includes("."));
  return hits! >= PERSISTENT && others.length > 0 ? others : features;
}

export class SequenceCampaign implements Triage {
  readonly #corpus: CorpusWriter;
  readonly #without: readonly string[];
  /** Each counts its `hits`, and has its symptom and its features in its key. */
  #findings: Verdict[];
  /** New findings whose reproducers are still to be written. */
  readonly #queue: { verdict: Verdict; sequence: Sequence }[] = [];

  constructor(context: StreamContext, without: readonly string[], corpus: string | undefined) {
    this.#corpus = new CorpusWriter(context, corpus);
    this.#without = without;
    this.#findings = fromResult(context.saved).verdicts.filter(isDriversFault);
  }

  beginSlice(): ReturnType<Triage["beginSlice"]> {
    const avoided = [
      ...this.#without.map((feature) => [feature]),
      ...this.#findings.map(avoidedFor),
    ];
    const sequences = new Map<string, Sequence>();
    return {
      connection: SEQUENCES.connect(
        { avoided },
        ({ key, sequence }) => sequences.set(key, sequence),
      ),
      enqueue: (problem) => this.#count(problem, sequences.get(problem.key)),
    };
  }

  /** Counts a failure as a hit of a finding whose features it has, or else makes it a new one. */
  #count(problem: Verdict, sequence: Sequence | undefined): void {
    const symptom = symptomOf(problem);
    // A damaged worker may die between two sequences.
    const features = sequence ? signatureOf(sequence) : [INTERMITTENT];
    const related = this.#findings.map((verdict) => ({ verdict, ...parseFindingKey(verdict.key) }))
      .filter((each) => mayShareCause(each.symptom, symptom));
    const same = related.find(({ constructs }) =>
      constructs.every((name) => features.includes(name))
    );
    if (same) return void same.verdict.hits!++;
    // Earlier findings that have these features and more are special cases of this one, and join it.
    const absorbed = related.flatMap(({ verdict, constructs }) =>
      features.every((name) => constructs.includes(name)) ? verdict : []
    );
    const key = findingKey(symptom, features);
    const verdict: Verdict = {
      ...problem,
      key,
      failure: { kind: "other", ...problem.failure, signature: key },
      hits: absorbed.reduce((sum, { hits }) => sum + hits!, 1),
    };
    this.#findings = [...this.#findings.filter((each) => !absorbed.includes(each)), verdict];
    if (!sequence) return;
    this.#corpus.store(verdict, key, { sequence });
    this.#queue.push({ verdict, sequence });
  }

  async drain(onChange: () => void): Promise<void> {
    for (let next; (next = this.#queue.shift());) {
      await this.#corpus.addReproducer(next.verdict, { sequence: next.sequence });
      onChange();
    }
  }

  failures(): Verdict[] {
    return this.#findings;
  }

  unreduced(): undefined {}
}

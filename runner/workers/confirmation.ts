/** No case pays for an earlier one: an unexpected failure in a used worker is run again in a fresh one. */
import { type Findings, isProblem } from "../../base/result.ts";
import { isAdvice } from "../cases/case_record.ts";
import type { RetryPolicy, TracedRecord, TracedVerdict } from "./decision.ts";
import type { RunRequest } from "./protocol.ts";
import { supervise, type TakeTurn } from "./supervisor.ts";

/** An earlier case that leaves a worker in a state in which this one fails. */
export interface Blame {
  id: string;
  /** The failure that it causes. */
  verdict: TracedVerdict;
}

/** A record after confirmation. A failure that another case causes has moved to `blame`. */
export interface Confirmed {
  record: TracedRecord;
  blame?: Blame;
}

/** Earlier cases that the message of an intermittent failure names. */
const MOST_NAMED = 3;
/** A failure that comes and goes by itself must not be blamed on whichever case it happens to follow. */
const TRIES_TO_BLAME = 4;

/** The record's failures, its own ending among them. */
function failuresIn({ verdicts, own, ownRanAfter }: TracedRecord): TracedVerdict[] {
  return [...verdicts, { ...own, key: "", ranAfter: ownRanAfter }]
    .filter((each) => isProblem(each.outcome) && each.outcome !== "notrun" && !isAdvice(each));
}

/** The record with other verdicts for some keys. The empty key also stands for the case's own ending. */
function replacing(
  record: TracedRecord,
  keys: ReadonlySet<string>,
  change: <V extends Findings | TracedVerdict>(verdict: V) => V,
): TracedRecord {
  const verdicts = record.verdicts.map((each) => keys.has(each.key) ? change(each) : each);
  const isOwnChanged = keys.has("") && isProblem(record.own.outcome);
  return { ...record, verdicts, own: isOwnChanged ? change(record.own) : record.own };
}

/** The record with what a fresh worker found for some keys, in place of their failures. */
function cleared(
  record: TracedRecord,
  keys: ReadonlySet<string>,
  fresh: TracedRecord,
  culprit: string,
): TracedRecord {
  const kept = record.verdicts.filter(({ key }) => !keys.has(key));
  const known = new Set(kept.map(({ key }) => key));
  const own = keys.has("") ? fresh.own : record.own;
  const warning = `it fails in a worker that has run ${culprit}, which is blamed for that`;
  return {
    ...record,
    verdicts: [...kept, ...fresh.verdicts.filter(({ key }) => !known.has(key))],
    own: { ...own, warnings: [...own.warnings ?? [], warning] },
  };
}

/**
 * Runs the unexpected failures of used workers again in a fresh one. Those that do not recur there are
 * tried after each case that ran before them. They stand, as intermittent, unless one of those causes them.
 */
export async function confirm(
  original: TracedRecord,
  takeTurn: TakeTurn,
  policy: RetryPolicy,
): Promise<Confirmed> {
  const suspects = failuresIn(original)
    .filter((each) => each.ranAfter.length > 0 && !policy.isExpected(each));
  if (suspects.length === 0) return { record: original };

  async function rerun(
    some: readonly TracedVerdict[],
    after: readonly RunRequest[],
  ): Promise<TracedRecord> {
    const others = original.verdicts.filter(({ key }) => !some.some((each) => each.key === key));
    // A problem outside the subcases may depend on any of them.
    const judged = some.some(({ key }) => key === "") ? [] : others.map(({ key }) => key);
    return (await supervise(takeTurn, { ...policy, isCrowded: false }, { judged, after })).record;
  }
  const fresh = await rerun(suspects, []);
  const again = failuresIn(fresh);
  const novel = again.filter((each) =>
    !failuresIn(original).some(({ key, outcome }) => key === each.key && outcome === each.outcome)
  );
  const record = { ...original, verdicts: [...original.verdicts, ...novel] };
  const vanished = suspects.filter(({ key }) => !again.some((each) => each.key === key));
  if (vanished.length === 0 || fresh.own.outcome === "notrun") return { record };

  const [{ ranAfter }] = vanished;
  async function causesThem(earlier: RunRequest): Promise<boolean> {
    for (let tries = 0; tries < TRIES_TO_BLAME; tries++) {
      const caused = failuresIn(await rerun(vanished, [earlier]));
      if (!vanished.every(({ key }) => caused.some((each) => each.key === key))) return false;
    }
    return true;
  }
  for (const earlier of ranAfter.filter(({ id }) => id !== policy.id).toReversed()) {
    if (!await causesThem(earlier)) continue;
    const keys = new Set(vanished.map(({ key }) => key));
    return {
      record: cleared(record, keys, fresh, earlier.id),
      blame: { id: earlier.id, verdict: vanished[0] },
    };
  }
  const names = [...new Set(ranAfter.map(({ id }) => id))].slice(-MOST_NAMED).join(", ");
  const remark = `intermittent: it did not recur in a fresh worker, and had run after ${names}`;
  return {
    record: replacing(record, new Set(vanished.map(({ key }) => key)), (verdict) => ({
      ...verdict,
      message: `${verdict.message} (${remark})`,
    })),
  };
}

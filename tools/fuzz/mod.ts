/** `clbench fuzz`: a campaign on each selected device, or the replay of a corpus. */
import { InputError, misspelt } from "../../base/input.ts";
import { describeFileError, readReport } from "../../report/stored/files.ts";
import type { Shard } from "../../report/stored/report.ts";
import { parseDuration } from "../../runner/planning/duration.ts";
import type { JobOptions } from "../../runner/planning/job.ts";
import type { RunOptions } from "../../runner/planning/options.ts";
import { parseShard } from "../../runner/planning/selection.ts";
import { SEQUENCE_FEATURES } from "../../suites/conformance/sequences/reduce.ts";
import { FEATURES } from "../../suites/generator/features.ts";
import { fuzz, KERNELS, REPLAY, SEQUENCES } from "./cases.ts";
import { readCorpus, replayCommand } from "./corpus.ts";
import { startKernelCampaign } from "./kernel_campaign.ts";
import { SequenceCampaign } from "./sequence_campaign.ts";

/** What can be fuzzed, and the case that does it. */
export const FUZZ_TARGETS = { kernels: KERNELS.caseId, api: SEQUENCES.caseId };
type Target = keyof typeof FUZZ_TARGETS;

const SHARED_OPTIONS = [
  "device",
  "seed",
  "timeout",
  "jobs",
  "shard",
  "resume",
  "expect",
  "failOn",
  "signal",
] as const;

/** The options of fuzzing. Each is the command line's option of the same name. */
export interface FuzzOptions extends
  Pick<
    RunOptions,
    "device" | "seed" | "timeout" | "jobs" | "shard" | "resume" | "expect" | "failOn" | "signal"
  > {
  /** `kernels`, the default, hunts for bugs of the compiler, and `api` for those of the host's calls. */
  target?: "kernels" | "api";
  /** Seconds, or text such as `"90s"` or `"8h"`. Default: ten minutes, or that of the resumed campaign, which a longer one extends. */
  duration?: number | string;
  /** A folder that gets each finding's kernel or sequence, and its reproducer. */
  corpus?: string;
  /** Runs the findings of `corpus`, and generates none. */
  replay?: boolean;
  /** The names of features that no kernel or sequence is to have, such as `goto` or `threads`. */
  without?: readonly string[];
}

/** A generated kernel takes milliseconds to run, and each try at reducing a hang costs this many seconds. */
const TIMEOUT = 20;

function parseFeatures<Name extends string>(
  names: readonly string[],
  all: readonly Name[],
): Name[] {
  return names.flatMap((list) => list.split(/[\s,;]+/)).filter(Boolean).map((name) => {
    const feature = all.find((each) => each.toLowerCase() === name.toLowerCase().replace("/", "."));
    if (!feature) throw misspelt(`there is no feature "${name}"`, name, all);
    return feature;
  });
}

function parseTarget(name: string): Target {
  const names = Object.keys(FUZZ_TARGETS) as Target[];
  const target = names.find((each) => each === String(name).toLowerCase());
  if (!target) throw new InputError(`"${name}" is not a target; write ${names.join(" or ")}`);
  return target;
}

/** The options of a saved campaign. Throws if the report has no campaign, or has another shard than `wanted`. */
async function readCampaign(
  path: string,
  wanted: string | undefined,
): Promise<Pick<FuzzOptions, "target" | "duration" | "without" | "shard">> {
  const { results, shards = [] } = await readReport(path);
  const result = results.find(({ id }) => Object.values(FUZZ_TARGETS).includes(id));
  if (!result) throw new InputError(`cannot resume: ${path} is not the report of a campaign`);
  const nameOf = ({ part, of }: Pick<Shard, "part" | "of">): string => `${part}/${of}`;
  const [shard] = shards.map(nameOf);
  if (wanted !== undefined && nameOf(parseShard(wanted)) !== (shard ?? "1/1")) {
    throw new InputError(`cannot resume: the report has shard ${shard ?? "1/1"}, not ${wanted}`);
  }
  const target = result.id === FUZZ_TARGETS.api ? "api" : "kernels";
  return { target, duration: result.campaign?.duration, without: result.campaign?.without, shard };
}

/** The part of a job that depends on its target. */
function campaignFor(
  target: Target,
  names: readonly string[],
  corpus: string | undefined,
): Pick<JobOptions, "connection" | "triage"> & { without: string[] } {
  if (target === "api") {
    const without = parseFeatures(names, SEQUENCE_FEATURES);
    return {
      without,
      triage: (context) => Promise.resolve(new SequenceCampaign(context, without, corpus)),
    };
  }
  const without = parseFeatures(names, FEATURES);
  return {
    without,
    connection: KERNELS.connect({ without, avoided: [] }),
    triage: (context) => startKernelCampaign(context, { without, corpus }),
  };
}

/** The runner's job for a campaign, or for a replay. */
export async function fuzzJob(options: FuzzOptions): Promise<JobOptions> {
  const { corpus, replay, resume, timeout = TIMEOUT } = options;
  const shared = {
    ...Object.fromEntries(SHARED_OPTIONS.map((name) => [name, options[name]])),
    timeout,
    builtIn: [fuzz],
  };
  if (replay) {
    if (corpus === undefined) throw new InputError("--replay needs --corpus DIR");
    if (options.target !== undefined) parseTarget(options.target);
    return {
      ...shared,
      patterns: [REPLAY.caseId],
      connection: REPLAY.connect({ inputs: await readCorpus(corpus), quotesKernels: true }),
      command: replayCommand(corpus),
    };
  }
  const saved = resume === undefined ? undefined : await readCampaign(resume, options.shard);
  const seconds = parseDuration(options.duration ?? saved?.duration ?? "10m");
  const target = parseTarget(options.target ?? saved?.target ?? "kernels");
  if (saved && target !== saved.target) {
    throw new InputError(`cannot resume: the report has the target ${saved.target}, not ${target}`);
  }
  const { without, ...own } = campaignFor(target, options.without ?? saved?.without ?? [], corpus);
  const shard = options.shard ?? saved?.shard;
  try {
    if (corpus !== undefined) Deno.mkdirSync(corpus, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot write ${corpus}: ${describeFileError(error)}`);
  }
  return {
    ...shared,
    ...own,
    patterns: [FUZZ_TARGETS[target]],
    seconds,
    campaign: { duration: seconds, without },
    command: [
      ...["fuzz", "--duration", String(seconds)],
      ...target === "kernels" ? [] : ["--target", target],
      ...without.flatMap((name) => ["--without", name]),
      ...shard === undefined ? [] : ["--shard", shard],
      // With fewer workers, the same time would not reach the same kernels.
      ...options.jobs === undefined ? [] : ["--jobs", String(options.jobs)],
    ],
  };
}

/** `clbench fuzz`: a campaign on each selected device, or the replay of a corpus. */
import { InputError, misspelt } from "../../base/input.ts";
import { describeFileError, readReport } from "../../report/stored/files.ts";
import type { Shard } from "../../report/stored/report.ts";
import { parseDuration } from "../../runner/planning/duration.ts";
import type { JobOptions } from "../../runner/planning/job.ts";
import type { RunOptions } from "../../runner/planning/options.ts";
import { parseShard } from "../../runner/planning/selection.ts";
import { type Feature, FEATURES } from "../../suites/generator/features.ts";
import { startCampaign } from "./campaign.ts";
import { fuzz, KERNELS, REPLAY } from "./cases.ts";
import { readCorpus, replayCommand } from "./corpus.ts";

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
  /** Seconds, or text such as `"90s"` or `"8h"`. Default: ten minutes, or that of the resumed campaign, which a longer one extends. */
  duration?: number | string;
  /** A folder that gets each finding's kernel and reproducer. */
  corpus?: string;
  /** Runs the kernels of `corpus`, and generates none. */
  replay?: boolean;
  /** The names of features that no kernel is to have, such as `goto`. */
  without?: readonly string[];
}

/** A generated kernel takes milliseconds to run, and each try at reducing a hang costs this many seconds. */
const TIMEOUT = 20;

function parseFeatures(names: readonly string[]): Feature[] {
  return names.flatMap((list) => list.toLowerCase().split(/[\s,;]+/)).filter(Boolean).map(
    (name) => {
      const feature = FEATURES.find((each) => each === name);
      if (!feature) throw misspelt(`there is no feature "${name}"`, name, FEATURES);
      return feature;
    },
  );
}

/** The options of a saved campaign. Throws if the report has no campaign, or has another shard than `wanted`. */
async function readCampaign(
  path: string,
  wanted: string | undefined,
): Promise<Pick<FuzzOptions, "duration" | "without" | "shard">> {
  const { results, shards = [] } = await readReport(path);
  const result = results.find(({ id }) => id === KERNELS.caseId);
  if (!result) throw new InputError(`cannot resume: ${path} is not the report of a campaign`);
  const nameOf = ({ part, of }: Pick<Shard, "part" | "of">): string => `${part}/${of}`;
  const [shard] = shards.map(nameOf);
  if (wanted !== undefined && nameOf(parseShard(wanted)) !== (shard ?? "1/1")) {
    throw new InputError(`cannot resume: the report has shard ${shard ?? "1/1"}, not ${wanted}`);
  }
  return { duration: result.campaign?.duration, without: result.campaign?.without, shard };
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
    return {
      ...shared,
      patterns: [REPLAY.caseId],
      connection: REPLAY.connect({ specimens: await readCorpus(corpus), quotesKernels: true }),
      command: replayCommand(corpus),
    };
  }
  const saved = resume === undefined ? undefined : await readCampaign(resume, options.shard);
  const seconds = parseDuration(options.duration ?? saved?.duration ?? "10m");
  const without = parseFeatures(options.without ?? saved?.without ?? []);
  const shard = options.shard ?? saved?.shard;
  try {
    if (corpus !== undefined) Deno.mkdirSync(corpus, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot write ${corpus}: ${describeFileError(error)}`);
  }
  return {
    ...shared,
    patterns: [KERNELS.caseId],
    seconds,
    connection: KERNELS.connect({ without, avoided: [] }),
    campaign: { duration: seconds, without },
    command: [
      ...["fuzz", "--duration", String(seconds)],
      ...without.flatMap((name) => ["--without", name]),
      ...shard === undefined ? [] : ["--shard", shard],
      // With fewer workers, the same time would not reach the same kernels.
      ...options.jobs === undefined ? [] : ["--jobs", String(options.jobs)],
    ],
    triage: (context) => startCampaign(context, { without, corpus }),
  };
}

/** The command line's grammar, its help, and the parsing of it. */
import { parseArgs } from "node:util";
import { editDistance, InputError, misspelt, nearest } from "../base/input.ts";
import type { Level } from "../base/result.ts";
import type { RunOptions } from "../library/options.ts";

const COMMANDS = {
  run: ["[PATTERN…]", "run the matching cases; all of them when none is given"],
  burn: ["", "load devices with verified work, to find those that fail under it"],
  list: ["[PATTERN…]", "print case ids, one a line; needs no driver"],
  devices: ["", "list platforms and devices (--json FILE for everything)"],
  doctor: ["", "explain the state of OpenCL on this machine"],
  report: ["FILE…", "merge saved reports and write them in any format"],
  compare: ["OLD NEW", "show what changed; exit 1 on a regression"],
} as const;

export type CommandName = keyof typeof COMMANDS;

type Option = readonly [value: string, commands: readonly CommandName[], help: string];

const EVERY = Object.keys(COMMANDS) as CommandName[];
const SELECTING = ["run", "list"] as const;
const JUDGING = ["run", "report"] as const;
const WRITING = [...JUDGING, "burn"] as const;
const LOADING = [...SELECTING, "burn"] as const;

const OPTIONS = {
  "device": ["SPEC", LOADING, "1:0, gpu, cpu, all, a UUID, a PCI address or a name; or a list"],
  "level": ["LEVEL", SELECTING, "quick (default) is safe on a laptop; full is exhaustive"],
  "wide": ["", SELECTING, "take every variant of each case; the full level implies it"],
  "memory": ["SIZE", LOADING, "the most device memory for a case: 512MiB, 2g, 90%"],
  "duration": ["TIME", ["burn"], "how long to burn: 90s, 10m (default), 1h30m"],
  "seed": ["N", LOADING, "the seed of the cases' random streams (default 1)"],
  "timeout": [
    "SECONDS",
    [...LOADING, "devices", "doctor"],
    "silence that counts as a hang (default 60); 0 waits for ever",
  ],
  "jobs": ["N", SELECTING, "the most workers that run checks at once (default: what fits)"],
  "skip": ["PATTERN", SELECTING, "leave cases out; may be repeated"],
  "shard": ["K/N", SELECTING, "take the K-th of N parts of the cases"],
  "suite": ["MODULE", SELECTING, "add the suites that a module exports; may be repeated"],
  "resume": ["REPORT", ["run"], "run the cases that a saved report has not run, and complete it"],
  "subcase": ["KEY", ["run"], "run only the subcases that this pattern matches; may be repeated"],
  "only-failed": ["REPORT", ["run"], "run the cases that had a problem in a saved report"],
  "repeat": ["N", ["run"], "run each case N times, and give its rate of failure"],
  "fail-fast": ["", ["run", "burn"], "stop at the first unexpected result"],
  "repro": ["DIR", ["run"], "write a C program for each failure that can be reduced to one"],
  "trace": ["FILE", ["run"], "list every OpenCL call, and the sources built"],
  "wrap": ["COMMAND", ["run"], "start workers under a command, such as gdb or valgrind"],
  "verbose": ["", JUDGING, "list every case, and show all that the driver prints"],
  "expect": [
    "FILE",
    WRITING,
    'expected outcomes, or "known" for known driver bugs; may be repeated',
  ],
  "write-expect": ["FILE", WRITING, "write the outcomes as an expectation file"],
  "limits": ["FILE", WRITING, "hold every node to these limits; a miss exits 1"],
  "write-limits": ["FILE", WRITING, "derive limits from this good report"],
  "json": ["FILE", [...WRITING, "devices"], "write the report, to keep, merge or compare"],
  "junit": ["FILE", WRITING, "write JUnit XML"],
  "csv": ["FILE", WRITING, "write a row for each figure or verdict"],
  "markdown": ["FILE", [...WRITING, "compare"], "write Markdown"],
  "html": ["FILE", [...WRITING, "compare"], "write one page with charts"],
  "benchmark-action": ["FILE", WRITING, "write the input of github-action-benchmark"],
  "prometheus": ["FILE", WRITING, "write metrics for node_exporter's textfile collector"],
  "partial": ["", ["report"], "accept that some shards are missing"],
  "threshold": [
    "PERCENT",
    ["compare", "report"],
    "the slowdown that is no regression (default 5), or no outlier (10)",
  ],
  "drift": ["PERCENT", ["compare"], "how far figures move between runs on your machines"],
  "help": ["", EVERY, "print this"],
  "version": ["", EVERY, "print the version"],
} as const satisfies Record<string, Option>;

export type OptionName = keyof typeof OPTIONS;

/** A parsed command line. */
export interface Arguments {
  command: CommandName;
  operands: string[];
  /** Every value given for each option. */
  options: Partial<Record<OptionName, string[]>>;
}

const columns = (rows: string[][]): string =>
  rows.map(([left, right]) => `  ${left.padEnd(26)}${right}`).join("\n");

export const HELP: string = `clbench: is an OpenCL device right, and how fast is it?

Usage: clbench [COMMAND] [OPTION…], where the default command is run

${
  columns(Object.entries(COMMANDS).map(([name, [operands, help]]) => [`${name} ${operands}`, help]))
}

Options:
${columns(Object.entries(OPTIONS).map(([name, [value, , help]]) => [`--${name} ${value}`, help]))}

A pattern matches whole segments of a case id from the start, and * matches within a segment:
half, 'half/vstore*', dma/sequence/queues=2. An output FILE may be - for standard output.

Exit status: 0 nothing unexpected; 1 a case failed, crashed, timed out, erred or was not run,
or a limit was missed; 2 bad arguments or input; 3 no usable device; 130 interrupted.`;

/** `suites` are the names that a first operand may have without being a misspelt command. */
export function parseArguments(args: readonly string[], suites: readonly string[]): Arguments {
  const config = Object.entries(OPTIONS).map(([name, [value]]) => [name, {
    type: value ? "string" : "boolean",
    ...name === "help" && { short: "h" },
  }]);
  const { tokens, positionals } = parseArgs({
    args: [...args],
    options: Object.fromEntries(config),
    strict: false,
    tokens: true,
  });
  const [first = ""] = positionals;
  const named = Object.hasOwn(COMMANDS, first);
  const command = named ? first as CommandName : "run";
  const options: Arguments["options"] = first === "help" ? { help: [""] } : {};
  const given = tokens.filter((token) => token.kind === "option");

  if (!named && first !== "" && first !== "help" && !given.some(({ name }) => name === "suite")) {
    const guess = nearest(first, [...suites, ...EVERY])!;
    if (Object.hasOwn(COMMANDS, guess) && editDistance(first.toLowerCase(), guess) <= 3) {
      throw misspelt(`there is no command "${first}"`, first, [guess]);
    }
  }
  for (const { name, value, index, inlineValue } of given) {
    if (!Object.hasOwn(OPTIONS, name)) {
      const typed = args[index].split("=")[0];
      const names = Object.keys(OPTIONS).map((each) => `--${each}`);
      throw misspelt(`there is no option ${typed}`, typed.replace(/^-+/, "--"), names);
    }
    const [placeholder, commands]: Option = OPTIONS[name as OptionName];
    // Every command takes this one, so that a wrapper can pass it without looking at the rest.
    if (!commands.includes(command) && !(name === "expect" && value === "known")) {
      throw new InputError(
        `--${name} does not apply to ${command}, only to ${commands.join(", ")}`,
      );
    }
    if (placeholder && (!value || (!inlineValue && value.startsWith("--")))) {
      throw new InputError(`--${name} needs a value: --${name} ${placeholder}`);
    }
    if (!placeholder && inlineValue && name !== "help" && name !== "version") {
      throw new InputError(`--${name} takes no value`);
    }
    (options[name as OptionName] ??= []).push(value ?? "");
  }
  return { command, operands: positionals.slice(Number(named)), options };
}

/** The value of an option that is a number, with a `unit` after it or not. The last one counts. */
function numberOption(
  { options }: Arguments,
  name: OptionName,
  unit = "",
): number | undefined {
  const text = options[name]?.at(-1)?.trim();
  if (text === undefined) return undefined;
  const digits = unit && text.endsWith(unit) ? text.slice(0, -unit.length) : text;
  if (digits !== "" && Number.isFinite(Number(digits))) return Number(digits);
  throw new InputError(`--${name} needs a number, not "${text}"`);
}

/** The value of an option that is a percentage, as a fraction. */
export function fractionOption(args: Arguments, name: OptionName): number | undefined {
  const percent = numberOption(args, name, "%");
  if (percent === undefined || (percent >= 0 && percent < 100)) return percent && percent / 100;
  throw new InputError(`--${name} is a percentage from 0 to below 100, not ${percent}`);
}

/** The arguments as `run()` takes them. */
export function runOptions(args: Arguments): RunOptions {
  const { options } = args;
  const last = (name: OptionName): string | undefined => options[name]?.at(-1);
  return {
    patterns: args.operands,
    device: last("device"),
    level: last("level")?.toLowerCase() as Level | undefined,
    wide: options.wide && true,
    memory: last("memory"),
    shard: last("shard"),
    seed: numberOption(args, "seed"),
    timeout: numberOption(args, "timeout", "s"),
    jobs: numberOption(args, "jobs"),
    skip: options.skip,
    suites: options.suite,
    expect: options.expect,
    limits: last("limits"),
    resume: last("resume"),
    subcase: options.subcase,
    onlyFailed: last("only-failed"),
    repeat: numberOption(args, "repeat"),
    failFast: options["fail-fast"] && true,
    repro: last("repro"),
    trace: last("trace"),
    wrap: last("wrap"),
  };
}

/** Throws if a command that takes no operand was given one. */
export function refuseOperands({ command, operands }: Arguments): void {
  if (operands.length > 0) {
    throw new InputError(`${command} takes no argument, but got "${operands[0]}"`);
  }
}

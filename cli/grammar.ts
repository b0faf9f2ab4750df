/** The commands and the options. Parsing, help and completion all follow from these tables. */

import { IMPACTS } from "../base/impact.ts";
import { SEQUENCE_FEATURES } from "../suites/conformance/sequences/reduce.ts";
import { FEATURES } from "../suites/generator/features.ts";
import { FUZZ_TARGETS } from "../tools/fuzz/mod.ts";

/** Each command, with its operands and what it does. */
export const COMMANDS = {
  run: ["[PATTERN…]", "run the matching cases; all of them when none is given"],
  burn: ["", "load devices with verified work, to find those that fail under it"],
  fuzz: ["", "hunt for bugs with generated kernels or commands, and reduce each that is found"],
  kernel: [
    "FILE.cl… [NAME]",
    "check your own kernel: is it right, whose bug is it, how fast is it?",
  ],
  app: [
    "-- COMMAND…",
    "run a program, and find which of its kernels goes wrong and whose fault that is",
  ],
  list: ["[PATTERN…]", "print case ids, with descriptions under --verbose; needs no driver"],
  devices: ["", "list platforms and devices (--json FILE for everything)"],
  doctor: ["", "explain the state of OpenCL on this machine"],
  report: ["FILE…", "merge saved reports and write them in any format"],
  compare: ["OLD NEW", "show what changed; exit 1 on a regression"],
  completion: ["SHELL", "print the completion script for bash, zsh or fish"],
} as const;

export type CommandName = keyof typeof COMMANDS;

export type Option = readonly [value: string, commands: readonly CommandName[], help: string];

export const EVERY = Object.keys(COMMANDS) as CommandName[];
const SELECTING = ["run", "list"] as const;
const JUDGING = ["run", "report"] as const;
const WRITING = [...JUDGING, "burn", "fuzz", "app"] as const;
const LOADING = [...SELECTING, "burn", "fuzz", "kernel", "app"] as const;

/** Each option, with the placeholder of its value, the commands that take it and what it does. */
export const OPTIONS = {
  "device": ["SPEC", LOADING, "1:0, gpu, cpu, all, a UUID, a PCI address or a name; or a list"],
  "level": ["LEVEL", SELECTING, "quick (default) is safe on a laptop; full is exhaustive"],
  "wide": ["", SELECTING, "take every variant of each case; the full level implies it"],
  "memory": [
    "SIZE",
    [...SELECTING, "burn", "app"],
    "the most memory for a case, or to capture: 512MiB, 2g, 90%",
  ],
  "duration": [
    "TIME",
    ["run", "burn", "fuzz", "kernel", "app"],
    "how long to go on (10m), to simulate a launch (20s), or to measure in pairs: 90s, 1h30m",
  ],
  "target": ["TARGET", ["fuzz"], "kernels (default), or api for sequences of commands"],
  "corpus": ["DIR", ["fuzz", "app"], "keep the findings, or the captured launches, here"],
  "replay": ["", ["fuzz", "app"], "run the kernels of the corpus, and no others"],
  "launches": ["N", ["app"], "how many of each distinct launch to capture (default 2)"],
  "without": [
    "FEATURE",
    ["fuzz"],
    "leave a feature out of the kernels, such as goto; may be repeated",
  ],
  "global": ["N[,N,N]", ["kernel"], "the number of work-items; it must be given"],
  "local": ["N[,N,N]", ["kernel"], "the size of a work-group"],
  "offset": ["N[,N,N]", ["kernel"], "the first global id"],
  "arg": [
    "NAME=VALUE",
    ["kernel"],
    "a value, or a length and data such as 256,zeros or a file; may be repeated",
  ],
  "reference": ["NAME=FILE", ["kernel"], "what a buffer must hold afterwards; may be repeated"],
  "define": ["NAME=VALUE", ["kernel"], "a macro; may be repeated"],
  "flags": ["OPTIONS", ["kernel"], "options for the compiler"],
  "tolerance": ["FRACTION", ["kernel", "app"], "how far a float may be off (default 1e-4)"],
  "seed": ["N", LOADING, "the seed of the cases' random streams (default 1)"],
  "timeout": [
    "SECONDS",
    [...LOADING, "devices", "doctor"],
    "silence that counts as a hang (default 60); 0 waits for ever",
  ],
  "jobs": [
    "N",
    [...SELECTING, "fuzz"],
    "the most workers that run checks at once (default: what fits)",
  ],
  "skip": ["PATTERN", [...SELECTING, "app"], "leave cases out; may be repeated"],
  "shard": ["K/N", [...SELECTING, "fuzz", "app"], "take the K-th of N parts of the cases"],
  "suite": ["MODULE", SELECTING, "add the suites that a module exports; may be repeated"],
  "resume": [
    "REPORT",
    ["run", "fuzz"],
    "run the cases that a saved report has not run, and complete it",
  ],
  "subcase": ["KEY", ["run"], "run only the subcases that this pattern matches; may be repeated"],
  "only-failed": ["REPORT", ["run"], "run the cases that had a problem in a saved report"],
  "repeat": ["N", ["run"], "run each case N times, and give its rate of failure"],
  "fail-fast": ["", ["run", "burn"], "stop at the first unexpected result"],
  "bisect": ["", ["run"], "for git bisect run: exit 125 if there is no device, or all cases skip"],
  "repro": ["DIR", ["run", "kernel", "app"], "write a C program for each failure"],
  "reduce": ["TIME", ["kernel", "app"], "reduce a kernel that a driver gets wrong, with C-Vise"],
  "trace": ["FILE", ["run"], "list every OpenCL call, and the sources built"],
  "wrap": ["COMMAND", ["run"], "start workers under a command, such as gdb or valgrind"],
  "env": [
    "NAME=VALUE",
    [...LOADING, "devices", "doctor"],
    "set an environment variable, in any shell; may be repeated",
  ],
  "verbose": [
    "",
    [...JUDGING, "fuzz", "app", "list"],
    "show every case and every cause, and all that the driver prints",
  ],
  "expect": [
    "FILE",
    WRITING,
    'expected outcomes, or "known" for known driver bugs; may be repeated',
  ],
  "fail-on": [
    "IMPACT",
    WRITING,
    "fail only from this impact up: wrong-result, program-fails, edge-case",
  ],
  "write-expect": ["FILE", WRITING, "write the outcomes as an expectation file"],
  "limits": ["FILE", [...JUDGING, "burn"], "hold every node to these limits; a miss exits 1"],
  "write-limits": ["FILE", [...JUDGING, "burn"], "derive limits from this good report"],
  "json": [
    "FILE",
    [...WRITING, "kernel", "devices"],
    "write the report, to keep, merge or compare",
  ],
  "summary": ["FILE", [...WRITING, "kernel"], "write the summary alone, to paste into a forum"],
  "junit": ["FILE", [...WRITING, "kernel"], "write JUnit XML"],
  "csv": ["FILE", [...WRITING, "kernel"], "write a row for each figure or verdict"],
  "markdown": ["FILE", [...WRITING, "kernel", "compare"], "write Markdown"],
  "html": ["FILE", [...WRITING, "kernel", "compare"], "write one page with charts"],
  "benchmark-action": ["FILE", WRITING, "write the input of github-action-benchmark"],
  "prometheus": ["FILE", WRITING, "write metrics for node_exporter's textfile collector"],
  "partial": ["", ["report"], "accept that some shards are missing"],
  "against": [
    "'NAME=VALUE …'",
    ["run", "app"],
    "measure in pairs against the device under this environment; a slowdown exits 1",
  ],
  "threshold": [
    "PERCENT",
    ["run", "app", "compare", "report"],
    "the slowdown that is no regression (default 5), or no outlier (10)",
  ],
  "drift": ["PERCENT", ["compare"], "how far figures move between runs on your machines"],
  "help": ["", EVERY, "print this"],
  "version": ["", EVERY, "print the version"],
} as const satisfies Record<string, Option>;

export type OptionName = keyof typeof OPTIONS;

/** The options of a command. */
export function optionsOf(command: CommandName): [name: string, option: Option][] {
  return Object.entries<Option>(OPTIONS).filter(([, [, commands]]) => commands.includes(command));
}

/** The words that some options take. */
export const OPTION_WORDS: Readonly<Partial<Record<string, readonly string[]>>> = {
  "level": ["quick", "full"],
  "fail-on": IMPACTS,
  "target": Object.keys(FUZZ_TARGETS),
  "without": [...FEATURES, ...SEQUENCE_FEATURES],
  "expect": ["known"],
  "device": ["gpu", "cpu", "all"],
};

/** Parsing the command line. */
import { parseArgs } from "node:util";
import { InputError, misspelt, nearest } from "../base/input.ts";
import type { Impact, Level } from "../base/result.ts";
import type { AgainstOptions } from "../runner/against/options.ts";
import type { RunOptions } from "../runner/planning/options.ts";
import {
  type CommandName,
  COMMANDS,
  EVERY,
  type Option,
  OPTION_WORDS,
  type OptionName,
  OPTIONS,
} from "./grammar.ts";

/** A parsed command line. */
export interface Arguments {
  command: CommandName;
  /** The command was not named, and is the default one. */
  isImplied: boolean;
  operands: string[];
  /** Every value given for each option. */
  options: Partial<Record<OptionName, string[]>>;
}

function unknownOption(typed: string): InputError {
  const problem = `there is no option ${typed}`;
  const word = typed.replace(/^-+/, "");
  const owner = Object.keys(OPTION_WORDS).find((name) => OPTION_WORDS[name]!.includes(word));
  const guess = owner ? `${owner} ${word}` : nearest(word, Object.keys(OPTIONS));
  return new InputError(
    `${problem}; ${guess ? `did you mean "--${guess}"?` : "--help lists them"}`,
  );
}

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
  const asksForHelp = positionals[0] === "help";
  const words = positionals.slice(Number(asksForHelp));
  const [first = ""] = words;
  const named = Object.hasOwn(COMMANDS, first);
  const command = named ? first as CommandName : "run";
  const options: Arguments["options"] = asksForHelp ? { help: [""] } : {};
  const given = tokens.filter((token) => token.kind === "option");

  if (!named && first !== "" && !given.some(({ name }) => name === "suite")) {
    const guess = nearest(first, [...suites, ...EVERY]);
    if (guess && Object.hasOwn(COMMANDS, guess)) {
      throw misspelt(`there is no command "${first}"`, first, [guess]);
    }
  }
  for (const { name, value, index, inlineValue } of given) {
    if (!Object.hasOwn(OPTIONS, name)) throw unknownOption(args[index].split("=")[0]);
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
  return { command, isImplied: !named, operands: words.slice(Number(named)), options };
}

/** The value of an option that is a number, with a `unit` after it or not. The last one counts. */
export function numberOption(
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
    failOn: last("fail-on") as Impact | undefined,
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

/** The options of paired measurements. Several `--against` add up. */
export function againstOptions(args: Arguments): AgainstOptions {
  return {
    against: args.options.against?.join(" "),
    threshold: fractionOption(args, "threshold"),
    duration: args.options.duration?.at(-1),
  };
}

/** Throws if a command that takes no operand was given one. */
export function refuseOperands({ command, operands }: Arguments): void {
  if (operands.length > 0) {
    throw new InputError(`${command} takes no argument, but got "${operands[0]}"`);
  }
}

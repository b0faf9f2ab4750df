/** What `--help` prints. */
import type { BuiltInCase } from "../runner/cases/built_in.ts";
import { suites } from "../suites/mod.ts";
import type { Arguments } from "./arguments.ts";
import { type CommandName, COMMANDS, optionsOf } from "./grammar.ts";

/** The patterns that name whole suites, or groups of them. */
export const SUITE_PATTERNS: readonly string[] = [
  "conformance",
  "performance",
  ...new Set(
    Object.values(suites).flatMap(({ cases }) => cases as readonly BuiltInCase[])
      .flatMap(({ id, alias = id }) => [id, alias].map((name) => name.split("/")[0])),
  ),
];

const WIDTH = 100;

const columns = (rows: string[][]): string =>
  rows.map(([left, right]) => `  ${left.padEnd(26)}${right}`).join("\n");

function suitesHelp(): string {
  const rows = ["conformance", "performance"].flatMap((group) => {
    const names = Object.values(suites).filter(({ cases }) =>
      (cases[0] as BuiltInCase).group === group
    ).map((
      { name },
    ) => name);
    const lines = names.join(" ").match(new RegExp(`\\S.{0,${WIDTH - 30}}(?= |$)`, "g"))!;
    return lines.map((line, n) => [n === 0 ? group : "", line]);
  });
  return `Suites, and the patterns that stand for their checks and their measurements:
${columns(rows)}

A pattern matches whole segments of an id from the start, and * matches within a segment:
half, 'half/vstore*', dma/sequence/queues=2, or a subcase such as integer/mad_sat/long.`;
}

const EXIT_STATUSES =
  `Exit status: 0 nothing unexpected; 1 a case failed, crashed, timed out, erred or was not run,
or a slowdown or a missed limit; 2 bad arguments or input; 3 no usable device; 130 interrupted.`;

function optionsHelp(command: CommandName): string {
  const options = optionsOf(command);
  const writes = options.some(([name]) => name === "json" || name === "html");
  return `${columns(options.map(([name, [value, , help]]) => [`--${name} ${value}`, help]))}${
    writes ? "\n\nAn output FILE may be - for standard output." : ""
  }`;
}

/** The help for the command that was named, or else for all of clbench. */
export function helpFor({ command, isImplied }: Arguments): string {
  const [operands, purpose] = COMMANDS[command];
  const commands = Object.entries(COMMANDS).map((
    [name, [operands, help]],
  ) => [`${name} ${operands}`, help]);
  const opening = isImplied
    ? [
      "clbench: is an OpenCL device right, and how fast is it?",
      "Usage: clbench [COMMAND] [OPTION…], where the default command is run",
      columns(commands),
      `Options of run. For those of another command, see clbench COMMAND --help.\n${
        optionsHelp(command)
      }`,
    ]
    : [
      `clbench ${command}: ${purpose}`,
      `Usage: clbench ${[command, operands, "[OPTION…]"].filter(Boolean).join(" ")}`,
      `Options:\n${optionsHelp(command)}`,
    ];
  return [...opening, ...operands.includes("PATTERN") ? [suitesHelp()] : [], EXIT_STATUSES].join(
    "\n\n",
  );
}

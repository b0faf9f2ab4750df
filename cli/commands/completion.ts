/** Completion scripts for shells. They hold all their words, so completing starts no process. */
import { posixWord } from "../../base/shell.ts";
import { InputError, misspelt } from "../../base/input.ts";
import { type Command, EXIT } from "../command.ts";
import {
  type CommandName,
  COMMANDS,
  EVERY,
  type Option,
  OPTION_WORDS,
  OPTIONS,
  optionsOf,
} from "../grammar.ts";
import { SUITE_PATTERNS } from "../help.ts";
import { stdout } from "../terminal.ts";

const SHELLS = { bash, zsh, fish };

const takesPath = (placeholder: string): boolean => /FILE|DIR|REPORT|MODULE|OLD/.test(placeholder);

/** The words that a command's operands can be, besides files. */
function operandWords(command: CommandName): readonly string[] {
  if (command === "completion") return Object.keys(SHELLS);
  return COMMANDS[command][0].includes("PATTERN") ? SUITE_PATTERNS : [];
}

const valueWords = (name: string): readonly string[] =>
  name === "skip" ? SUITE_PATTERNS : OPTION_WORDS[name] ?? [];

/** Code for both bash and zsh. From `first` and `previous`, it sets `choices`, and `files` if those fit too. */
function choosing(): string {
  const branch = (pattern: string, words: readonly string[], files: boolean): string =>
    `    ${pattern}) choices="${words.join(" ")}"; files=${files ? "yes" : ""} ;;`;
  const wordsOf = (command: CommandName): string[] => [
    ...operandWords(command),
    ...optionsOf(command).map(([name]) => `--${name}`),
  ];
  return [
    "  case $first in",
    ...EVERY.map((command) => branch(command, wordsOf(command), takesPath(COMMANDS[command][0]))),
    branch('""', [...EVERY, ...wordsOf("run")], false),
    branch("*", wordsOf("run"), false),
    "  esac",
    "  case $previous in",
    ...Object.entries<Option>(OPTIONS).filter(([, [value]]) => value)
      .map(([name, [value]]) => branch(`--${name}`, valueWords(name), takesPath(value))),
    "  esac",
  ].join("\n");
}

function bash(): string {
  return `_clbench() {
  local word=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD - 1]} first= choices files
  ((COMP_CWORD > 1)) && first=\${COMP_WORDS[1]}
${choosing()}
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word"; [[ $files ]] && compgen -f -- "$word")
}
complete -o filenames -F _clbench clbench`;
}

function zsh(): string {
  return `_clbench() {
  local previous=\${words[CURRENT - 1]} first= choices files
  ((CURRENT > 2)) && first=\${words[2]}
${choosing()}
  compadd -- \${=choices}
  [[ -z $files ]] || _files
}
compdef _clbench clbench`;
}

function fish(): string {
  const complete = (...words: string[]): string =>
    `complete -c clbench ${words.map(posixWord).join(" ")}`;
  const during = (commands: readonly CommandName[]): string[] => {
    const others = EVERY.filter((each) => !commands.includes(each));
    if (others.length === 0) return [];
    // Without a command, it is run.
    const isDefault = commands.includes("run");
    return [
      "-n",
      `${isDefault ? "not " : ""}__fish_seen_subcommand_from ${
        (isDefault ? others : commands).join(" ")
      }`,
    ];
  };
  const offering = (words: readonly string[], placeholder: string): string[] => [
    takesPath(placeholder) ? "-F" : "-f",
    ...words.length > 0 ? ["-a", words.join(" ")] : [],
  ];
  return [
    ...EVERY.flatMap((command) => [
      complete("-n", "__fish_use_subcommand", "-f", "-a", command, "-d", COMMANDS[command][1]),
      complete(...during([command]), ...offering(operandWords(command), COMMANDS[command][0])),
    ]),
    ...Object.entries<Option>(OPTIONS).map(([name, [value, commands, help]]) =>
      complete(
        ...during(commands),
        "-l",
        name,
        "-d",
        help,
        ...value ? ["-r", ...offering(valueWords(name), value)] : [],
      )
    ),
  ].join("\n");
}

export const completion: Command = ({ args: { operands } }) => {
  if (operands.length !== 1) throw new InputError("completion needs one shell: bash, zsh or fish");
  const [shell] = operands;
  if (!Object.hasOwn(SHELLS, shell)) {
    throw misspelt(`there is no completion for "${shell}"`, shell, Object.keys(SHELLS));
  }
  stdout.line(SHELLS[shell as keyof typeof SHELLS]());
  return Promise.resolve(EXIT.ok);
};

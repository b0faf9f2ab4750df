/** The outputs of a command: checked before the work, and written after it. */
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../base/input.ts";
import { describeFileError } from "../report/stored/files.ts";
import { requirePermissions } from "../runner/installation.ts";
import type { Arguments } from "./arguments.ts";
import { type Destination, fileIdentity, resolveDestination } from "./destination.ts";
import type { OptionName } from "./grammar.ts";
import { stderr, stdout, type Terminal, warn } from "./terminal.ts";

/** Turns a subject into text. `file` is where it will go, if that is a file. */
type Render<Subject> = (subject: Subject, file?: string) => string | Promise<string>;

/** Ways to write a subject, by the option that asks for each. */
export type Formats<Subject> = Partial<Record<OptionName, Render<Subject>>>;

interface Output<Subject> {
  option: string;
  path: string;
  destination: Destination;
  render: Render<Subject>;
}

/** Milliseconds that a pipe still gets to take its text, once the command has been interrupted. */
const PIPE_GRACE = 2000;

const cannotWrite = (path: string, error: unknown): string =>
  `cannot write ${path}: ${describeFileError(error)}`;

function checkedDestination(path: string): Destination {
  if (path !== "-") requirePermissions(["read", "write"]);
  try {
    const destination = resolveDestination(path);
    destination.check();
    return destination;
  } catch (error) {
    throw new InputError(cannotWrite(path, error));
  }
}

async function giveUpAfter(interrupt: AbortSignal): Promise<never> {
  if (!interrupt.aborted) {
    await new Promise((resolve) => interrupt.addEventListener("abort", resolve));
  }
  await sleep(PIPE_GRACE);
  throw new Error("nothing reads it");
}

/** The outputs that a command line asks for. Making it refuses any that could not be written. */
export class Outputs<Subject> {
  /** Where the view for people goes: standard error, if a format has taken standard output. */
  terminal: Terminal;
  readonly #outputs: Output<Subject>[];

  /** `reports` are files that the command reads, which only `--json` may replace. Nothing may replace `sources`. */
  constructor(
    { options }: Arguments,
    formats: Formats<Subject>,
    reports: readonly string[] = [],
    sources: readonly string[] = [],
  ) {
    this.#outputs = Object.entries(formats).flatMap(([option, render]) =>
      (options[option as OptionName] ?? [])
        .map((path) => ({ option, path, render, destination: checkedDestination(path) }))
    );
    const inputs = {
      "json": reports,
      "write-expect": options.expect ?? [],
      "": [...sources, ...options.suite ?? [], ...options.limits ?? []],
    };
    const taken = new Map<string, string>();
    // Workers write the trace, but it must not share a file either.
    const traces = (options.trace ?? []).map((path) => ({
      option: "trace",
      path,
      destination: checkedDestination(path),
    }));
    for (const { option, path, destination: { identity, file } } of [...this.#outputs, ...traces]) {
      if (option === "trace" && !file) {
        throw new InputError("--trace needs a file, since several processes write to it");
      }
      const other = taken.get(identity);
      if (other) throw new InputError(`--${other} and --${option} would both write to ${path}`);
      taken.set(identity, option);
      const others = Object.entries(inputs).flatMap(([owner, paths]) =>
        owner === option ? [] : paths
      );
      if (file && others.some((input) => fileIdentity(input) === identity)) {
        throw new InputError(`--${option} would overwrite the input ${path}`);
      }
    }
    this.terminal = taken.has(stdout.name) ? stderr : stdout;
  }

  /** Writes the `--json` files alone, and returns the path of one that was written. */
  async saveJson(subject: Subject): Promise<string | undefined> {
    let saved: string | undefined;
    for (const output of this.#outputs) {
      if (output.option !== "json" || !output.destination.file) continue;
      if (await this.#attempt(output, subject) === undefined) saved = output.path;
    }
    return saved;
  }

  /** Writes every output. One that fails or blocks does not keep the others from being written. */
  async write(subject: Subject, interrupt?: AbortSignal): Promise<void> {
    const attempts = this.#outputs.map((output) => this.#attempt(output, subject, interrupt));
    const failures = (await Promise.all(attempts)).filter(Boolean);
    if (failures.length > 0) throw new InputError(failures.join("; "));
  }

  /** Writes the outputs of one option, and leaves the others as they are. */
  async writeOnly(option: OptionName, subject: Subject): Promise<void> {
    for (const output of this.#outputs.filter((each) => each.option === option)) {
      const failure = await this.#attempt(output, subject);
      if (failure) warn(failure);
    }
  }

  /** Returns what went wrong, if anything did. */
  async #attempt(
    { path, destination, render }: Output<Subject>,
    subject: Subject,
    interrupt?: AbortSignal,
  ): Promise<string | undefined> {
    try {
      const pending = destination.write(await render(subject, destination.file));
      await (pending && interrupt ? Promise.race([pending, giveUpAfter(interrupt)]) : pending);
    } catch (error) {
      return cannotWrite(path === "-" ? stdout.name : path, error);
    }
  }
}

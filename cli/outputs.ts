/** The files that a command writes: checked before the work, and replaced whole after it. */
import { basename, dirname, join, resolve } from "node:path";
import { requirePermissions } from "../library/installation.ts";
import { toBenchmarkAction } from "../report/benchmark_action.ts";
import { toCsv } from "../report/csv.ts";
import { toExpectations } from "../report/expectations/write.ts";
import { reasonOf } from "../report/files.ts";
import { toHtml } from "../report/html/page.ts";
import { toJson } from "../report/json.ts";
import { toJunit } from "../report/junit.ts";
import { toMarkdown } from "../report/markdown.ts";
import type { Report } from "../report/report.ts";
import { InputError } from "../base/input.ts";
import type { Arguments, OptionName } from "./arguments.ts";
import { stderr, stdout, type Terminal } from "./terminal.ts";

/** Ways to write a subject, by the option that asks for each. */
export type Formats<Subject> = Partial<Record<OptionName, (subject: Subject) => string>>;

export const REPORT_FORMATS: Formats<Report> = {
  "json": toJson,
  "junit": toJunit,
  "csv": toCsv,
  "markdown": toMarkdown,
  "html": toHtml,
  "benchmark-action": toBenchmarkAction,
  "write-expect": toExpectations,
};

/** Where a path leads, and what is there now. */
function examine(path: string): { real: string; info?: Deno.FileInfo } {
  try {
    const info = Deno.statSync(path);
    return { real: info.isFile ? Deno.realPathSync(path) : resolve(path), info };
  } catch {
    return { real: resolve(path) };
  }
}

/** Writes beside the file and renames. Without `text`, only shows that this would work. */
function replace(path: string, text?: string): void {
  const { real, info } = examine(path);
  if (info?.isDirectory || /[\\/]$/.test(path)) throw new Error("it is a folder");
  // A device or a pipe cannot be replaced, only written to.
  if (info && !info.isFile) {
    return text === undefined ? undefined : Deno.writeTextFileSync(path, text);
  }
  if (info) Deno.openSync(real, { write: true }).close();
  const draft = join(dirname(real), `.${basename(real).slice(0, 64)}.${crypto.randomUUID()}`);
  Deno.writeTextFileSync(draft, "", { createNew: true, mode: info?.mode ?? undefined });
  try {
    if (text === undefined) return Deno.removeSync(draft);
    Deno.writeTextFileSync(draft, text);
    Deno.renameSync(draft, real);
  } catch (error) {
    Deno.removeSync(draft);
    throw error;
  }
}

function tryReplace(path: string, text?: string): InputError | undefined {
  try {
    if (path !== "-") replace(path, text);
    else if (text !== undefined) stdout.write(text);
  } catch (error) {
    return new InputError(`cannot write ${path}: ${reasonOf(error)}`);
  }
}

/** The outputs that a command line asks for. Making it refuses any that could not be written. */
export class Outputs<Subject> {
  /** Where the view for people goes: standard error, if a format has taken standard output. */
  readonly terminal: Terminal;
  readonly #wanted: { name: string; path: string; render(subject: Subject): string }[];

  /** `reports` are files that the command reads, which only a merged report may replace. */
  constructor({ options }: Arguments, formats: Formats<Subject>, reports: readonly string[] = []) {
    this.#wanted = Object.entries(formats).flatMap(([name, render]) =>
      (options[name as OptionName] ?? []).map((path) => ({ name, path, render }))
    );
    this.terminal = this.#wanted.some(({ path }) => path === "-") ? stderr : stdout;
    if (this.#wanted.some(({ path }) => path !== "-")) requirePermissions(["read", "write"]);
    const place = (path: string): string => path === "-" ? path : examine(path).real;
    const inputs = {
      "json": reports,
      "write-expect": options.expect ?? [],
      "": options.suite ?? [],
    };
    const taken = new Map<string, string>();
    for (const { name, path } of this.#wanted) {
      const target = place(path);
      const other = taken.get(target);
      if (other) throw new InputError(`--${other} and --${name} would both write to ${path}`);
      taken.set(target, name);
      const others = Object.entries(inputs).flatMap(([format, paths]) =>
        format === name ? [] : paths
      );
      if (path !== "-" && others.map(place).includes(target)) {
        throw new InputError(`--${name} would overwrite the input ${path}`);
      }
      const refusal = tryReplace(path);
      if (refusal) throw refusal;
    }
  }

  /** Writes every output. One that fails does not keep the others from being written. */
  write(subject: Subject): void {
    const failures = this.#wanted.map(({ path, render }) => tryReplace(path, render(subject)));
    const failure = failures.find(Boolean);
    if (failure) throw failure;
  }
}

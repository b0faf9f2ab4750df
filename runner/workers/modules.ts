/** Users' suites. They are loaded in workers only, where their own import map can apply. */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { InputError } from "../../base/input.ts";
import type { BuiltInCase } from "../cases/built_in.ts";
import { describeFailure, type WorkerOptions, WorkerProcess } from "./process.ts";
import { type CaseListing, listingFor } from "./protocol.ts";

/** A user's module, and how Deno must be started to import it. */
export interface SuiteModule {
  /** As the user gave it. */
  given: string;
  url: string;
  flags: string[];
}

/** A case as the parent knows it. Built-in ones have no module, and only they have a `slowSource`. */
export interface Entry extends CaseListing, Pick<BuiltInCase, "slowSource"> {
  module?: SuiteModule;
}

/** Deno looks for a configuration beside the main module, which in a worker is clbench's. */
function configFlags(file: string, importMap: string): string[] {
  for (let folder = dirname(file);; folder = dirname(folder)) {
    const config = ["deno.json", "deno.jsonc"].map((name) => join(folder, name)).find(existsSync);
    if (config) return ["--config", config];
    if (folder === dirname(folder)) return ["--no-config", "--import-map", importMap];
  }
}

function locate(module: string | URL, importMap: string): SuiteModule {
  const given = String(module);
  // Two letters at least, so that a Windows drive is not taken for a scheme.
  const url = /^[a-z]{2,}:/i.test(given) ? given : pathToFileURL(resolve(given)).href;
  if (!url.startsWith("file:///")) {
    throw new InputError(`${given}: a suite must be a local file, which may re-export this one`);
  }
  const file = fileURLToPath(url);
  if (!existsSync(file)) throw new InputError(`${given}: no such file`);
  return { given, url, flags: configFlags(file, importMap) };
}

/**
 * The cases of each module, followed by `builtIn`: a user's own results are the first to appear. A
 * user's case replaces a built-in one of the same id, which may be newer than the user's suite.
 * `importMap` is for the modules that have no `deno.json`.
 */
export async function gatherCases(
  builtIn: readonly BuiltInCase[],
  modules: readonly (string | URL)[],
  launch: WorkerOptions,
  importMap: string,
): Promise<Entry[]> {
  const entries = new Map<string, Entry>();
  const located = modules.map((module) => locate(module, importMap));
  for (const module of new Map(located.map((each) => [each.url, each])).values()) {
    await using worker = new WorkerProcess({ ...launch, flags: module.flags });
    const reply = await worker.ask("cases", { module: module.url });
    launch.signal?.throwIfAborted();
    if (!reply.ok) throw new InputError(`${module.given}: ${describeFailure(reply)}`);
    for (const listing of reply.value) {
      const { id } = listing;
      if (entries.has(id)) throw new InputError(`${module.given}: the id "${id}" is already taken`);
      entries.set(id, { ...listing, module });
    }
  }
  const others = builtIn.filter(({ id }) => !entries.has(id));
  return [
    ...entries.values(),
    ...others.map((subject) => ({ ...listingFor(subject), slowSource: subject.slowSource })),
  ];
}

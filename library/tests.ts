/** Suites under `deno test`. */
import { explanation } from "../report/overview.ts";
import { isUnexpected } from "../report/report.ts";
import { execute } from "../runner/cases/execute.ts";
import { oneLine, plain } from "../base/format.ts";
import type { Result } from "../base/result.ts";
import { Session } from "../runner/cases/session.ts";
import { warnOfUnknownOptions } from "../base/options.ts";
import { CASE_OPTIONS, settingsOf } from "../runner/cases/settings.ts";
import type { Case, Suite } from "../runner/cases/suite.ts";
import { suites } from "../suites/mod.ts";
import type { RunOptions } from "./options.ts";
import { runCases } from "./run_cases.ts";

/** How a suite's cases run as tests. */
export interface TestOptions
  extends Pick<RunOptions, "device" | "level" | "seed" | "memory" | "timeout" | "expect"> {
  /**
   * The module that exports the suite, usually `import.meta.url`. With it, and for a built-in suite,
   * cases run in a worker. Without it they run in the test's process, where `timeout` and `expect`
   * do not apply and a driver's crash ends all tests.
   */
  module?: string | URL;
}

async function inProcess(subject: Case, options: TestOptions): Promise<Result[]> {
  const settings = settingsOf(options);
  using session = new Session(options.device);
  const { findings } = await execute(subject, () => session.open(subject.id, settings));
  return [{ id: subject.id, device: "", seconds: 0, ...findings }];
}

async function inWorker(entry: string, { id }: Case, options: TestOptions): Promise<Result[]> {
  const modules = options.module ? [options.module] : [];
  const { results } = await runCases(entry, { ...options, patterns: [id], suites: modules }, {});
  return results.filter((result) => result.id === id);
}

/** Calls `Deno.test` for each case. Workers have `entry` as their main module. */
export function addTests(entry: string, suite: Suite, options: TestOptions): void {
  warnOfUnknownOptions("registerTests", options, [
    ...CASE_OPTIONS,
    "device",
    "timeout",
    "expect",
    "module",
  ]);
  const isolated = options.module !== undefined || Object.values(suites).includes(suite);
  for (const subject of suite.cases) {
    // The OpenCL library stays loaded for good, which the sanitizer would call a leak.
    Deno.test(subject.id, { sanitizeResources: false }, async (test) => {
      const results =
        await (isolated ? inWorker(entry, subject, options) : inProcess(subject, options));
      for (const result of results) {
        if (isUnexpected(result)) {
          throw new Error(plain(`${result.outcome}: ${explanation(result)}`));
        }
        if (result.outcome === "pass") continue;
        await test.step({
          name: oneLine(`${result.outcome}: ${result.message}`),
          ignore: true,
          fn(): void {},
        });
      }
    });
  }
}

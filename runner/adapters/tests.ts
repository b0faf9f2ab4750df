/** Suites under `deno test`. */
import { oneLine, plain } from "../../base/format.ts";
import { checkOptions } from "../../base/options.ts";
import type { Result } from "../../base/result.ts";
import { joinRecords, type Verdict } from "../../base/verdicts.ts";
import { toResult } from "../../report/stored/conversion.ts";
import { isUnexpected } from "../../report/stored/report.ts";
import { explanation } from "../../report/views/explanation.ts";
import { withAdviceAsWarnings } from "../cases/advice.ts";
import { execute } from "../cases/execute.ts";
import { Session } from "../cases/session.ts";
import { resolveSettings } from "../cases/settings.ts";
import type { Case, Suite } from "../cases/suite.ts";
import type { Installation } from "../installation.ts";
import type { RunOptions } from "../planning/options.ts";
import { type OpenRun, openRun } from "../runs/run_cases.ts";

/** How a suite's cases run as tests. */
export interface TestOptions extends
  Pick<
    RunOptions,
    "device" | "level" | "seed" | "wide" | "memory" | "timeout" | "expect" | "failOn"
  > {
  /**
   * The module that exports the suite, usually `import.meta.url`. With it, and for a built-in suite,
   * cases run in a worker. Without it they run in the test's process, where `timeout`, `expect` and `failOn`
   * do not apply and a driver's crash ends all tests.
   */
  module?: string | URL;
}

async function inProcess(subject: Case, options: TestOptions): Promise<Result[]> {
  const settings = resolveSettings(options);
  using session = new Session(options.device);
  const verdicts: Verdict[] = [];
  const { record } = await execute(subject, () => session.open(subject.id, settings), {
    onProgress: (progress) => progress.kind === "verdict" && verdicts.push(progress.verdict),
  });
  const whole = withAdviceAsWarnings(joinRecords({ verdicts, remarks: {} }, record));
  return [toResult({ id: subject.id, device: "", seconds: 0 }, whole)];
}

/** Returns what runs each case of a suite in a worker. They share one run, which the last one ends. */
function inWorkers(
  installation: Installation,
  suite: Suite,
  options: TestOptions,
): (subject: Case) => Promise<Result[]> {
  const modules = options.module ? [options.module] : [];
  const patterns = suite.cases.map(({ id }) => id);
  let opening: Promise<OpenRun> | undefined;
  return async (subject) => {
    const run =
      await (opening ??= openRun(installation, { ...options, patterns, suites: modules }, {}));
    const tasks = run.tasks.filter((task) => task.entry.id === subject.id);
    await run.perform(tasks);
    if (subject === suite.cases.at(-1)) {
      opening = undefined;
      await run[Symbol.asyncDispose]();
    }
    return tasks.map(({ slot }) => run.report.results[slot]);
  };
}

/** Calls `Deno.test` for each case. */
export function addTests(installation: Installation, suite: Suite, options: TestOptions): void {
  checkOptions(options, {
    level: true,
    seed: true,
    wide: true,
    memory: true,
    device: true,
    timeout: true,
    expect: true,
    failOn: true,
    module: true,
  });
  const isolated = options.module !== undefined || installation.suites.includes(suite);
  const resultsOf = isolated
    ? inWorkers(installation, suite, options)
    : (subject: Case) => inProcess(subject, options);
  for (const subject of suite.cases) {
    // The OpenCL library stays loaded and the worker stays alive, which the sanitizers would call leaks.
    Deno.test(subject.id, { sanitizeResources: false, sanitizeOps: false }, async (test) => {
      const results = await resultsOf(subject);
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

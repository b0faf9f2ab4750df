import type { Result } from "../../base/result.ts";
import type { Report } from "../../report/stored/report.ts";
import type { Installation } from "../installation.ts";
import type { RunOptions } from "../planning/options.ts";
import { runCases } from "./run_cases.ts";

/** A run in progress. Await it for the report, or iterate over it for each result as it comes. */
export interface Run extends Promise<Report>, AsyncIterable<Result> {}

/** Starts a run. Leaving a loop over it ends it. */
export function startRun(installation: Installation, options: RunOptions): Run {
  const abandon = new AbortController();
  const signal = AbortSignal.any([abandon.signal, ...options.signal ? [options.signal] : []]);
  const results: Result[] = [];
  let news = Promise.withResolvers<void>();
  let over = false;
  const report = runCases(installation, { ...options, signal }, {
    onResult(result): void {
      results.push(result);
      news.resolve();
      news = Promise.withResolvers();
    },
  }).finally(() => over = true);

  async function* stream(): AsyncGenerator<Result> {
    try {
      for (let next = 0; !over || next < results.length;) {
        if (next < results.length) yield results[next++];
        else await Promise.race([news.promise, report]);
      }
    } finally {
      abandon.abort();
      await report;
    }
  }
  return Object.assign(report, { [Symbol.asyncIterator]: stream });
}

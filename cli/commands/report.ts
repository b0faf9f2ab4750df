import { globSync } from "node:fs";
import { InputError } from "../../base/input.ts";
import { outliers } from "../../report/analysis/fleet.ts";
import { loadExpectations, withExpectation } from "../../report/expectations/mod.ts";
import { expectationWarnings, strayExpectations } from "../../report/expectations/warnings.ts";
import { withLimits } from "../../report/limits/check.ts";
import { readLimits } from "../../report/limits/parse.ts";
import { readReports } from "../../report/stored/files.ts";
import { merge } from "../../report/stored/merge.ts";
import { hasFailed } from "../../report/stored/report.ts";
import { lastingProblems, missingShards } from "../../report/stored/shards.ts";
import { deviceBlocks, resultBlocks } from "../../report/views/overview.ts";
import { requirePermissions } from "../../runner/installation.ts";
import { allCases } from "../../runner/planning/inputs.ts";
import { fractionOption } from "../arguments.ts";
import { type Command, EXIT } from "../command.ts";
import { showEnding } from "../ending.ts";
import { REPORT_FORMATS } from "../formats.ts";
import { Outputs } from "../outputs.ts";
import { warn } from "../terminal.ts";

/** The shells of Windows leave wildcards to the program. No file's name can have one there. */
function expandWildcards(path: string): string[] {
  if (Deno.build.os !== "windows" || !/[*?]/.test(path)) return [path];
  const found = globSync(path).sort();
  if (found.length === 0) throw new InputError(`no file matches ${path}`);
  return found;
}

export const report: Command = async ({ args, installation }) => {
  const paths = [...new Set(args.operands.flatMap(expandWildcards))];
  if (paths.length === 0) throw new InputError("report needs at least one saved report");
  requirePermissions(["read"]);
  const outputs = new Outputs(args, REPORT_FORMATS, paths);
  const threshold = fractionOption(args, "threshold");
  const limitsPath = args.options.limits?.at(-1);
  const given = limitsPath === undefined ? undefined : await readLimits(limitsPath);
  const whole = merge(await readReports(paths));
  const limits = given ?? whole.limits;
  const merged = limits ? withLimits(whole, limits) : whole;
  const odd = outliers(merged, threshold);
  // An empty list says that the threshold let all pass, where the default might not.
  merged.outliers = odd.length > 0 || threshold !== undefined ? odd : undefined;
  const ids = new Set([...await allCases(installation, {}), ...merged.results].map(({ id }) => id));
  const expectations = await loadExpectations(
    args.options.expect ?? [],
    args.options["fail-on"]?.at(-1),
  );
  merged.results = merged.results.map((result) => withExpectation(result, expectations));

  const problems = [
    ...lastingProblems(merged),
    ...args.options.partial ? [] : missingShards(merged),
  ];
  merged.problems = problems.length > 0 ? problems : undefined;

  strayExpectations(expectations, [...ids]).forEach(warn);
  expectationWarnings(merged, expectations).forEach(warn);
  await outputs.write(merged);
  const verbose = args.options.verbose !== undefined;
  outputs.terminal.show([...deviceBlocks(merged), ...resultBlocks(merged, verbose)]);
  showEnding(outputs.terminal, merged, { verbose });
  return hasFailed(merged) ? EXIT.unexpected : EXIT.ok;
};

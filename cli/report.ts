import { InputError } from "../base/input.ts";
import { requirePermissions } from "../library/installation.ts";
import { allCases } from "../library/options.ts";
import {
  loadExpectations,
  strayExpectations,
  withExpectation,
} from "../report/expectations/mod.ts";
import { readReport } from "../report/files.ts";
import { merge } from "../report/merge.ts";
import { leadBlocks, resultBlocks } from "../report/overview.ts";
import { hasFailed, type Report } from "../report/report.ts";
import { missingShards } from "../report/shards.ts";
import { type Command, EXIT } from "./command.ts";
import { REPORT_FORMATS } from "./formats.ts";
import { Outputs } from "./outputs.ts";
import { warn } from "./terminal.ts";

export const report: Command = async ({ args, entry }) => {
  const paths = [...new Set(args.operands)];
  if (paths.length === 0) throw new InputError("report needs at least one saved report");
  requirePermissions(["read"]);
  const outputs = new Outputs(args, REPORT_FORMATS, paths);
  const reports: Report[] = [];
  for (const path of paths) reports.push(await readReport(path));
  const merged = merge(reports);
  const ids = new Set([...await allCases(entry, {}), ...merged.results].map(({ id }) => id));
  const expectations = await loadExpectations(args.options.expect ?? [], ids);
  merged.results = merged.results.map((result) => withExpectation(result, expectations));

  const problems = args.options.partial ? [] : missingShards(merged);
  merged.problems = problems.length > 0 ? problems : undefined;

  strayExpectations(expectations, [...ids]).forEach(warn);
  await outputs.write(merged);
  outputs.terminal.show([
    ...leadBlocks(merged),
    ...resultBlocks(merged, args.options.verbose !== undefined),
  ]);
  return hasFailed(merged) ? EXIT.unexpected : EXIT.ok;
};

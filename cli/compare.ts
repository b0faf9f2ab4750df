import { requirePermissions } from "../library/installation.ts";
import { comparisonBlocks } from "../report/changes.ts";
import { compare as compareReports, type Comparison } from "../report/compare.ts";
import { readReport } from "../report/files.ts";
import { toHtml } from "../report/html/page.ts";
import { toMarkdown } from "../report/markdown.ts";
import { InputError } from "../runner/input.ts";
import { numberOption } from "./arguments.ts";
import { type Command, EXIT } from "./command.ts";
import { Outputs } from "./outputs.ts";

export const compare: Command = async ({ args }) => {
  const paths = args.operands;
  if (paths.length !== 2) throw new InputError("compare needs two saved reports: OLD NEW");
  const percent = numberOption(args, "threshold", "%");
  if (percent !== undefined && (percent < 0 || percent >= 100)) {
    throw new InputError(`--threshold is a percentage from 0 to below 100, not ${percent}`);
  }
  requirePermissions(["read"]);
  const outputs = new Outputs<Comparison>(args, { markdown: toMarkdown, html: toHtml }, paths);
  const [older, newer] = [await readReport(paths[0]), await readReport(paths[1])];
  const comparison = compareReports(older, newer, { threshold: percent && percent / 100 });
  outputs.write(comparison);
  outputs.terminal.show(comparisonBlocks(comparison));
  return comparison.regressed ? EXIT.unexpected : EXIT.ok;
};

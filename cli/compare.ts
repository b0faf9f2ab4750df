import { InputError } from "../base/input.ts";
import { requirePermissions } from "../library/installation.ts";
import { comparisonBlocks } from "../report/changes.ts";
import { compare as compareReports, type Comparison } from "../report/compare.ts";
import { readReport } from "../report/files.ts";
import { toHtml } from "../report/html/page.ts";
import { toMarkdown } from "../report/markdown.ts";
import { type Arguments, numberOption, type OptionName } from "./arguments.ts";
import { type Command, EXIT } from "./command.ts";
import { Outputs } from "./outputs.ts";

function fraction(args: Arguments, name: OptionName): number | undefined {
  const percent = numberOption(args, name, "%");
  if (percent === undefined || (percent >= 0 && percent < 100)) return percent && percent / 100;
  throw new InputError(`--${name} is a percentage from 0 to below 100, not ${percent}`);
}

export const compare: Command = async ({ args }) => {
  const paths = args.operands;
  if (paths.length !== 2) throw new InputError("compare needs two saved reports: OLD NEW");
  const threshold = fraction(args, "threshold");
  const drift = fraction(args, "drift");
  requirePermissions(["read"]);
  const outputs = new Outputs<Comparison>(args, { markdown: toMarkdown, html: toHtml }, paths);
  const older = await readReport(paths[0]);
  const newer = await readReport(paths[1]);
  const comparison = compareReports(older, newer, { threshold, drift });
  await outputs.write(comparison);
  outputs.terminal.show(comparisonBlocks(comparison));
  return comparison.regressed ? EXIT.unexpected : EXIT.ok;
};

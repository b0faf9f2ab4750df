import { InputError } from "../../base/input.ts";
import { compare as compareReports, type Comparison } from "../../report/compare/compare.ts";
import { toHtml } from "../../report/formats/html/page.ts";
import { toMarkdown } from "../../report/formats/markdown.ts";
import { readReport } from "../../report/stored/files.ts";
import { comparisonBlocks } from "../../report/views/comparison.ts";
import { requirePermissions } from "../../runner/installation.ts";
import { fractionOption } from "../arguments.ts";
import { type Command, EXIT } from "../command.ts";
import { Outputs } from "../outputs.ts";

export const compare: Command = async ({ args }) => {
  const paths = args.operands;
  if (paths.length !== 2) throw new InputError("compare needs two saved reports: OLD NEW");
  const threshold = fractionOption(args, "threshold");
  const drift = fractionOption(args, "drift");
  requirePermissions(["read"]);
  const outputs = new Outputs<Comparison>(args, { markdown: toMarkdown, html: toHtml }, paths);
  const older = await readReport(paths[0]);
  const newer = await readReport(paths[1]);
  const comparison = compareReports(older, newer, { threshold, drift });
  await outputs.write(comparison);
  outputs.terminal.show(comparisonBlocks(comparison));
  return comparison.regressed ? EXIT.unexpected : EXIT.ok;
};

import { oneLine } from "../../base/format.ts";
import { allCases } from "../../runner/planning/inputs.ts";
import { select } from "../../runner/planning/selection.ts";
import { runOptions } from "../arguments.ts";
import { type Command, EXIT } from "../command.ts";
import { stdout } from "../terminal.ts";

export const list: Command = async ({ args, installation }) => {
  const options = runOptions(args);
  const cases = select(await allCases(installation, options), options);
  const width = Math.max(...cases.map(({ id }) => id.length));
  for (const { id, description } of cases) {
    stdout.line(
      args.options.verbose && description ? `${id.padEnd(width)}  ${oneLine(description)}` : id,
    );
  }
  return EXIT.ok;
};

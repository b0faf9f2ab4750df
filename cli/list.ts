import { allCases } from "../library/options.ts";
import { select } from "../runner/cases/selection.ts";
import { runOptions } from "./arguments.ts";
import { type Command, EXIT } from "./command.ts";
import { stdout } from "./terminal.ts";

export const list: Command = async ({ args, entry }) => {
  const options = runOptions(args);
  for (const { id } of select(await allCases(entry, options), options)) stdout.line(id);
  return EXIT.ok;
};

/** Prints the test files of one tier: `list_tests.ts unit|integration|slow`. */
import { globSync } from "node:fs";
import { ROOT } from "../testing/helpers/files.ts";

/** `unit` needs only Deno, `integration` a driver or another program, and `slow` minutes. */
export const TIERS = ["unit", "integration", "slow"] as const;

const tierOf = (path: string): string => path.match(/_(integration|slow)_test\.ts$/)?.[1] ?? "unit";

/** The test files of a tier, as paths in the checkout. */
export function testFiles(tier: string): string[] {
  return globSync("**/*_test.ts", { cwd: ROOT }).filter((path) => tierOf(path) === tier).sort();
}

if (import.meta.main) console.log(testFiles(Deno.args[0]).join("\n"));

// deno-lint-ignore-file no-import-prefix
// Not in deno.json's imports, where Deno would fetch them for anyone who only runs clbench.
import * as fastCheck from "npm:fast-check@4.11.1";

fastCheck.configureGlobal({ seed: 1, numRuns: 200 });

/** Property tests, seeded. */
export const fc: typeof fastCheck = fastCheck;

/** Loaded on demand, since few tests need them. */
export const loadPlaywright = (): Promise<typeof import("npm:playwright-core@1.66.1")> =>
  import("npm:playwright-core@1.66.1");
export const loadAjv = (): Promise<typeof import("npm:ajv@8.17.1/dist/2020.js")> =>
  import("npm:ajv@8.17.1/dist/2020.js");

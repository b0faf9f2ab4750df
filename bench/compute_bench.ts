import { registerBenches, suites } from "../mod.ts";

await registerBenches(suites.compute);

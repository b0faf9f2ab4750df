/** Every built-in measurement, or those of the suites that are named: `deno bench -A bench/suites_bench.ts -- dma`. */
import { registerBenches, suites } from "../mod.ts";

const measuring = Object.values(suites).filter(({ cases }) => cases.some(({ setup }) => setup));
const names = measuring.map(({ name }) => name);

const unknown = Deno.args.find((name) => !names.includes(name));
if (unknown !== undefined) {
  console.error(`no suite "${unknown}" has measurements; these do: ${names.join(", ")}`);
  Deno.exit(2);
}

for (const suite of measuring) {
  if (Deno.args.length === 0 || Deno.args.includes(suite.name)) await registerBenches(suite);
}

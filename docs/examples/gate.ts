// deno run -A gate.ts 50: exits 1 unless every device takes pinned writes at 50 GB/s.
import { run } from "@acme/clbench";

const least = Number(Deno.args[0]);

for await (const result of run({ patterns: ["transfer/write/memory=pinned"], device: "all" })) {
  // Only a pass has figures, and only after its data has been verified.
  const rate = result.metrics[0]?.value;
  const accepted = rate >= least;
  console.log(result.device, accepted ? "accepted:" : "rejected:", rate ?? result.outcome);
  if (!accepted) Deno.exitCode = 1;
}

/** Runs C-Vise in a temporary folder, with a test that asks this process. */
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { oneLine } from "../../../base/format.ts";
import type { PassGroup } from "./passes.ts";

/** Longer than any judge takes, which has limits of its own. */
const TEST_TIMEOUT_SECONDS = 86_400;

/** C-Vise's interestingness test. It hands over the candidate, and exits with the answer. */
const TEST_SCRIPT = `#!/bin/sh
cd "$TMPDIR" && cp "$OLDPWD/kernel.cl" candidate.cl && echo test > requests || exit
read -r status < answers
exit "$status"
`;

/**
 * Joins the test's two FIFOs to standard output and input, and starts C-Vise. When its input ends,
 * as it does even if this process is killed, it kills its process group.
 *
 * C-Vise passes the test's path to a shell unquoted, so it gets one that has no special characters.
 */
const SUPERVISOR_SCRIPT = `
mkfifo requests answers || exit
exec 3<> requests 4<> answers
cat <&3 &
{ "$@" /proc/$$/cwd/test.sh kernel.cl > log 2>&1; echo $? >&3; } &
cat >&4
kill -KILL 0
`;

const OPTIONS = [
  "--n=1",
  `--timeout=${TEST_TIMEOUT_SECONDS}`,
  "--pass-group-file=passes.json",
  // Without it, some passes first try each C++ standard.
  "--clang-delta-std=c++98",
  "--skip-key-off",
  "--tidy",
];

/** One run of C-Vise. */
export interface CViseJob {
  /** The path of `cvise`. */
  program: string;
  source: string;
  passes: PassGroup;
  isInteresting(source: string): Promise<boolean>;
  end: AbortSignal;
}

/**
 * Has C-Vise propose smaller sources, one at a time, until it finds no more or `end` aborts. Returns
 * its last words if it failed. No process or file is left.
 */
export async function runCVise(job: CViseJob): Promise<string | undefined> {
  const { program, source, passes, isInteresting, end } = job;
  if (end.aborted) return;
  await using cleanup = new AsyncDisposableStack();
  const folder = await Deno.realPath(await Deno.makeTempDir({ prefix: "clbench-" }));
  cleanup.defer(() => rm(folder, { recursive: true, maxRetries: 3 }));
  await Deno.writeTextFile(join(folder, "kernel.cl"), source);
  await Deno.writeTextFile(join(folder, "passes.json"), JSON.stringify(passes));
  await Deno.writeTextFile(join(folder, "test.sh"), TEST_SCRIPT, { mode: 0o700 });

  const supervisor = new Deno.Command("/bin/sh", {
    args: ["-c", SUPERVISOR_SCRIPT, "sh", program, ...OPTIONS],
    cwd: folder,
    env: { TMPDIR: folder },
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
    detached: true,
  }).spawn();
  const answers = supervisor.stdin.getWriter();
  // Writing fails only once the supervisor has ended, which the loop sees.
  const ignore = (): void => {};
  const stop = (): Promise<void> => answers.close().catch(ignore);
  end.addEventListener("abort", stop);
  cleanup.defer(async () => {
    end.removeEventListener("abort", stop);
    await stop();
    await supervisor.status;
  });
  if (end.aborted) await stop();

  // Each line is a request for a test, or else C-Vise's exit status.
  for await (const line of createInterface({ input: Readable.from(supervisor.stdout) })) {
    if (line === "0" || end.aborted) return;
    if (line !== "test") {
      const log = await Deno.readTextFile(join(folder, "log"));
      return oneLine(log.trim().split("\n").at(-1) || `it ended with status ${line}`);
    }
    const passed = await isInteresting(await Deno.readTextFile(join(folder, "candidate.cl")));
    await answers.write(new TextEncoder().encode(passed ? "0\n" : "1\n")).catch(ignore);
  }
  if (!end.aborted) return "it ended without a status";
}

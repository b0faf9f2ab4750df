/** Building and running the programs that `--repro` writes. */
import assert from "node:assert/strict";
import { type Finished, finished, type Setting, start } from "./cli.ts";
import { faultyDriver } from "./drivers.ts";

/** The path in what a result says of its reproducer, which must fail alone. */
export function reproducerPath(note: string): string {
  assert.match(note, /fails alone too/);
  return note.split(" (")[0];
}

/** Builds a program without a warning, and runs it on the driver as it is and with the setting's faults. */
export async function runReproducer(
  file: string,
  setting: Setting,
): Promise<{ sound: Finished; faulty: Finished }> {
  const program = `${file}.bin`;
  const built = await finished(start("cc", ["-Wall", "-Werror", file, "-lOpenCL", "-o", program]));
  assert.equal(built.code, 0, built.stderr);
  return {
    sound: await finished(start(program, [], { driver: setting.driver })),
    faulty: await finished(
      start(program, [], {
        ...setting,
        env: { ...setting.env, LD_PRELOAD: setting.env?.CLBENCH_LIBRARY ?? faultyDriver() },
      }),
    ),
  };
}

/** Running `clbench kernel` in tests. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Result } from "../../mod.ts";
import { resultsOf, type Setting } from "./cli.ts";
import { DRIVERS } from "./drivers.ts";
import { ROOT, type Scratch, scratch } from "./files.ts";

/** The text of a kernel of `testing/kernels/`. */
export const sample = (name: string): string =>
  Deno.readTextFileSync(join(ROOT, "testing/kernels", `${name}.cl`));

/** The result for a source on the first device. Files that `options` name are given in `files`. */
export async function checkSource(
  source: string,
  options: string,
  setting: Setting & { files?: Record<string, string | Uint8Array> } = {},
): Promise<Result> {
  using folder = scratch();
  for (const [name, content] of Object.entries({ ...setting.files, "k.cl": source })) {
    folder.file(name, content);
  }
  const [result] = await resultsOf(`kernel k.cl ${options} --repro .`, {
    ...setting,
    cwd: folder.path,
  });
  return result;
}

/** An environment in which clbench finds only these programs, and PoCL still its linker. */
export function withOnly(folder: Scratch, ...programs: string[]): Record<string, string> {
  for (const name of ["ld", ...programs]) {
    Deno.symlinkSync(`/usr/bin/${name}`, folder.file(`bin/${name}`));
  }
  return { PATH: `${folder.path}/bin` };
}

/** An environment in which the loader sees several drivers. Select the device by its name. */
export function withDrivers(
  folder: Scratch,
  ...names: (keyof typeof DRIVERS)[]
): Record<string, string> {
  for (const name of names) {
    const path = DRIVERS[name].OCL_ICD_VENDORS;
    const icd = path.endsWith(".icd")
      ? path
      : join(path, readdirSync(path).find((file) => file.endsWith(".icd"))!);
    Deno.copyFileSync(icd, folder.file(`vendors/${name}.icd`));
  }
  return { OCL_ICD_VENDORS: `${folder.path}/vendors`, RUSTICL_ENABLE: "llvmpipe" };
}

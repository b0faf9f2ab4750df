/** Oclgrind, a simulator that finds races, bad accesses and unset values in kernels. */
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

/** Its `CL_PLATFORM_NAME`. */
export const OCLGRIND = "Oclgrind";

const LIBRARY_FOLDERS = ["lib/oclgrind", "lib", "lib64", "lib64/oclgrind"];

/** The driver library of the `oclgrind` on the PATH, if there is one. */
export function findOclgrind(): string | undefined {
  const programs = (Deno.env.get("PATH") ?? "").split(delimiter).map((folder) =>
    join(folder, "oclgrind")
  ).filter(existsSync);
  return programs.map((program) => dirname(dirname(Deno.realPathSync(program))))
    .flatMap((prefix) =>
      LIBRARY_FOLDERS.map((folder) => join(prefix, folder, "liboclgrind-rt-icd.so"))
    )
    .find(existsSync);
}

/** One kind of complaint at one place. */
export interface KernelFault {
  /** Such as `Read-write data race in local memory`. */
  what: string;
  /** The lines of the kernel that take part. */
  lines: number[];
}

const COMPLAINT =
  /^(Invalid \w+|\S+ data race|Work-group divergence|Uninitiali[sz]ed|Control ?flow depends|Index \(|Unaligned|Work-item finished).*(\n\t.*)*/gm;

/** The distinct complaints in Oclgrind's output. */
export function parseKernelFaults(log: string): KernelFault[] {
  const faults = log.matchAll(COMPLAINT).map(([whole]): KernelFault => {
    const what = whole.split("\n")[0].replace(/ at (\w+) memory address.*/, " in $1 memory")
      .replace(/ address 0x.*|\s*\(\d+\)/g, "");
    const lines = new Set(whole.matchAll(/At line (\d+)/g).map(([, number]) => Number(number)));
    return { what, lines: [...lines].sort((a, b) => a - b) };
  });
  return [...new Map(faults.map((fault) => [JSON.stringify(fault), fault])).values()];
}

/** Such as `Read-write data race in local memory at lines 4 and 6`. */
export function describeKernelFault({ what, lines }: KernelFault): string {
  if (lines.length === 0) return what;
  return `${what} at ${lines.length > 1 ? "lines" : "line"} ${lines.join(" and ")}`;
}

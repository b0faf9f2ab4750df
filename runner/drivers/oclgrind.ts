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

/** One error in Oclgrind's output. */
export interface OclgrindError {
  /** Such as `Read-write data race in local memory`. */
  what: string;
  /** The lines of the kernel that take part. */
  lines: number[];
  /** The address and the size of an access to global or constant memory. */
  globalAddress?: bigint;
  size?: number;
  /** All that Oclgrind has printed about it. */
  text: string;
}

const ERROR =
  /^((?:Invalid \w+|\S+ data race|Work-group divergence|Uninitiali[sz]ed|Control ?flow depends|Instruction depends|Index \(|Unaligned|Work-item finished).*)(\n\t.*)*/gm;

/** The errors in Oclgrind's output. */
export function parseOclgrindLog(log: string): OclgrindError[] {
  return Array.from(log.matchAll(ERROR), ([whole, heading]): OclgrindError => {
    const what = heading.replace(/ at (\w+) memory address.*/, " in $1 memory")
      .replace(/ address 0x.*|\s*\(-?\d+\)/g, "");
    const lines = new Set(whole.matchAll(/At line (\d+)/g).map(([, number]) => Number(number)));
    const address = heading.match(/(?:global|constant) memory address (0x\w+)/)?.[1];
    return {
      what,
      text: whole,
      lines: [...lines].sort((a, b) => a - b),
      globalAddress: address ? BigInt(address) : undefined,
      size: Number(heading.match(/of size (\d+)/)?.[1]) || undefined,
    };
  });
}

/** Such as `Read-write data race in local memory at lines 4 and 6`. */
export function describeAtLines(what: string, lines: readonly (number | string)[]): string {
  if (lines.length === 0) return what;
  return `${what} at ${lines.length > 1 ? "lines" : "line"} ${lines.join(" and ")}`;
}

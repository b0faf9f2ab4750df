/** Running clang, with the language, the extensions and the macros of one device. */
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { GiB } from "../../../base/format.ts";

/** The OpenCL C that a device compiles. */
export interface Dialect {
  /** Its `__OPENCL_VERSION__`, such as 300. */
  version: number;
  /** The versions that `-cl-std` can name, such as `1.2`. */
  languages: string[];
  /** Its extensions and optional features, by the names of their macros. */
  capabilities: string[];
}

/** What clang wrote, or its complaints. */
export type ClangOutput = { text: string } | { errors: string };

/** The macro of the capability that every other one for images depends on. */
export const IMAGES = "__IMAGE_SUPPORT__";

/** Milliseconds after which clang is given up, as for a macro that expands without end. */
const PATIENCE = 60_000;

/** The `clang` on the PATH, or else the newest that has its version in its name, as Debian's PoCL brings along. */
export function findClang(): string | undefined {
  const rank = (name: string): number => Number(name.match(/\d+/)?.[0] ?? 1000);
  return (Deno.env.get("PATH") ?? "").split(delimiter).filter(existsSync).flatMap((folder) =>
    readdirSync(folder).filter((name) => /^clang(-\d+|\.exe)?$/.test(name))
      .map((name) => ({ name, path: join(folder, name) }))
  ).sort((a, b) => rank(b.name) - rank(a.name))[0]?.path;
}

/** The options of a driver's compiler, each as one word: `-D X="a b"` becomes `-DX=a b`. */
export function splitFlags(flags: string): string[] {
  const words = flags.replace(/(?<=^|\s)(-[DUI])\s+/g, "$1").match(/(?:"[^"]*"|\\.|\S)+/g) ?? [];
  return words.map((word) => word.replace(/\\(["\s])|"/g, "$1"));
}

/** The version of OpenCL C that options ask for, such as `1.2`. */
export const languageOf = (flags: string): string =>
  [...flags.matchAll(/-cl-std=CL(\S+)/gi)].at(-1)?.[1] ?? "1.2";

/** Those of a driver's options that the preprocessor needs. No other word of theirs reaches clang. */
export const preprocessorFlags = (flags: string): string[] =>
  splitFlags(flags).filter((word) => /^-[DUI].|^-cl-fast-relaxed-math$/.test(word));

/** The options for a source that has been preprocessed. */
export const withoutPreprocessorFlags = (flags: string): string =>
  splitFlags(flags).filter((word) => !/^-[DUI]/.test(word)).join(" ");

function dialectFlags({ version, capabilities }: Dialect, flags: string): string[] {
  const language = languageOf(flags).replace("3.1", "3.0");
  const enabled = capabilities.filter((name) =>
    /^\w+$/.test(name) && (language === "3.0" || !name.startsWith("__opencl_c_"))
  );
  return [
    ...["-x", "cl", "-target", "spir64", `-cl-std=CL${language}`],
    // With this macro, clang's header claims every extension.
    "-U__SPIR__",
    ...["-Xclang", `-cl-ext=${["-all", ...enabled.map((name) => `+${name}`)].join()}`],
    ...enabled.map((name) => `-D${name}=1`),
    `-D__OPENCL_VERSION__=${version}`,
    ...splitFlags(flags).filter((word) => word === "-cl-single-precision-constant"),
  ];
}

/** Runs clang on `source` as a device with this dialect would compile it under the options `flags`. */
export function runClang(
  clang: string,
  dialect: Dialect,
  { source, flags }: { source: string; flags: string },
  action: readonly string[],
): Promise<ClangOutput> {
  const args = [...dialectFlags(dialect, flags), ...action, "-o", "-", "-"];
  return new Promise((resolve) => {
    const child = execFile(
      clang,
      args,
      { maxBuffer: GiB / 4, timeout: PATIENCE },
      // On Windows, its lines may end in a carriage return.
      (error, text, errors) =>
        resolve(
          error ? { errors: errors || error.message } : { text: text.replaceAll("\r\n", "\n") },
        ),
    );
    // Clang does not read its input if it refuses an option.
    child.stdin!.on("error", () => {}).end(source);
  });
}

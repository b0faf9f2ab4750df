/** A user's files and macros as one unit of source. */
import { basename, dirname, resolve } from "node:path";
import { MiB } from "../../base/format.ts";
import { InputError } from "../../base/input.ts";
import { readText } from "../../report/stored/files.ts";
import { cLiteral } from "../../runner/reproducers/c_syntax.ts";
import type { Unit } from "../judge/launch.ts";
import type { KernelOptions } from "./options.ts";

const LARGEST_SOURCE = 4 * MiB;

/** Macros are lines of source, since drivers differ in how they split and unquote `-D` options. */
function definitions(defines: KernelOptions["defines"] = {}): string[] {
  return Object.entries(defines).map(([name, value]) => {
    if (/^[a-z_]\w*$/i.test(name) && !/[\n\r\0]|\\$/.test(String(value))) {
      return `#define ${name} ${value}\n`;
    }
    throw new InputError(`--define needs a macro's name and one line, not "${name}=${value}"`);
  });
}

async function readSource(file: string): Promise<string> {
  const text = (await readText(file, LARGEST_SOURCE)).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw new InputError(`${file}: it is not UTF-8 text; save it as UTF-8`);
  return text;
}

/** The unit, and the folders in which its headers are. Throws an {@linkcode InputError} if a file cannot be read. */
export async function readUnit(
  { file, defines, flags = "" }: KernelOptions,
): Promise<{ unit: Unit; folders: string[] }> {
  const files = [file].flat();
  if (files.length === 0) throw new InputError("kernel needs a file");
  const parts = definitions(defines);
  for (const each of files) {
    if (files.length > 1) parts.push(`\n#line 1 ${cLiteral(basename(each))}\n`);
    else if (parts.length > 0) parts.push("#line 1\n");
    parts.push(await readSource(each));
  }
  const folders = new Set(files.map((each) => dirname(resolve(each))));
  return { unit: { source: parts.join(""), flags }, folders: [...folders] };
}

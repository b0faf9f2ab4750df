import { dirname, join } from "node:path";

/** The checkout. */
export const ROOT: string = join(import.meta.dirname!, "../..");

/** A temporary folder outside the checkout. */
export interface Scratch extends Disposable {
  readonly path: string;
  /** The path of a file in it, which is written if `text` is given. */
  file(name: string, text?: string | Uint8Array): string;
  read(name: string): string;
}

export function scratch(): Scratch {
  const path = Deno.makeTempDirSync({ prefix: "clbench-test-" });
  return {
    path,
    file(name, text): string {
      const file = join(path, name);
      Deno.mkdirSync(dirname(file), { recursive: true });
      if (typeof text === "string") Deno.writeTextFileSync(file, text);
      else if (text) Deno.writeFileSync(file, text);
      return file;
    },
    read: (name) => Deno.readTextFileSync(join(path, name)),
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}

/** Compiles C into a shared library. */
export function compile(output: string, source: string, ...flags: string[]): string {
  const args = ["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-o", output, source, ...flags];
  const { success, stderr } = new Deno.Command("cc", { args }).outputSync();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
  return output;
}

/** Builds the npm tarball in `dist/`: the modules as JavaScript with their types, and a `clbench` command. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import manifest from "../deno.json" with { type: "json" };

/** The range of Deno's npm package that the tarball depends on. */
const DENO_VERSIONS = "^2.9.6";

const root = join(import.meta.dirname!, "..");
const destination = join(root, "dist");
const folder = Deno.makeTempDirSync();
const contents = join(folder, "package");

const run = (program: string, args: string[], cwd: string): string =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });

function writeJson(name: string, value: object): void {
  Deno.writeTextFileSync(join(contents, name), `${JSON.stringify(value, null, 2)}\n`);
}

try {
  // Deno does not run TypeScript from `node_modules`, so it has to be transpiled.
  const modules = join(folder, "modules.tgz");
  run(Deno.execPath(), ["pack", "--allow-dirty", "--no-source-maps", "--output", modules], root);
  run("tar", ["-xzf", modules], folder);

  const { name, version, exports } = manifest;
  writeJson("deno.json", { name, version, exports });
  writeJson("package.json", {
    ...JSON.parse(Deno.readTextFileSync(join(contents, "package.json"))),
    description: "Conformance checks, fuzzing and verified benchmarks for OpenCL devices",
    bin: { clbench: "clbench.mjs" },
    dependencies: { deno: DENO_VERSIONS },
  });
  Deno.copyFileSync(join(root, "scripts/npm_launcher.mjs"), join(contents, "clbench.mjs"));

  Deno.mkdirSync(destination, { recursive: true });
  const tarball = run("npm", ["pack", "--silent", "--pack-destination", destination], contents);
  // npm takes `dist/NAME`, without the dot, for the name of a repository.
  console.log(`./dist/${tarball.trim()}`);
} finally {
  Deno.removeSync(folder, { recursive: true });
}

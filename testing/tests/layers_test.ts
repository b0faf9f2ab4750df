import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../helpers/files.ts";

/** Each folder, and the others that it may import from. */
const LAYERS = {
  base: [],
  ffi: ["base"],
  report: ["ffi", "base"],
  runner: ["report", "ffi", "base", "deno.json"],
  suites: ["runner", "ffi", "base"],
  tools: ["suites", "runner", "report", "ffi", "base"],
  cli: ["tools", "suites", "report", "runner", "ffi", "base"],
};

function* sources(folder) {
  for (const { name, isDirectory } of Deno.readDirSync(join(ROOT, folder))) {
    const path = join(folder, name);
    if (isDirectory) yield* sources(path);
    else if (/(?<!_test)\.ts$/.test(name)) yield [path, Deno.readTextFileSync(join(ROOT, path))];
  }
}

function importsOf(path, text) {
  return Array.from(
    text.matchAll(/^(?:import|export)( type)?\b[^;"]*?from "([^"]+)"/gm),
    (found) => {
      const [, typeOnly, specifier] = found;
      const local = specifier.startsWith(".");
      return {
        typeOnly,
        target: local ? relative(ROOT, join(ROOT, dirname(path), specifier)) : specifier,
      };
    },
  );
}

for (const [layer, allowed] of Object.entries(LAYERS)) {
  Deno.test(`${layer}/ imports only from Deno and from: ${allowed.join(", ") || "nothing"}`, () => {
    const imports = [...sources(layer)].flatMap(([path, text]) =>
      importsOf(path, text).map((each) => ({ path, ...each }))
    );
    assert.notEqual(imports.length, 0);
    for (const { path, target, typeOnly } of imports) {
      if (target.startsWith("node:")) continue;
      const [folder] = target.split("/");
      assert.ok(folder === layer || allowed.includes(folder), `${path} imports ${target}`);
      if (folder !== "ffi" || layer === "ffi") continue;
      assert.equal(target, "ffi/mod.ts", `${path} reaches inside ffi/`);
      assert.ok(layer !== "report" || typeOnly, `${path} uses more of ffi/ than its types`);
    }
  });
}

Deno.test("pointers stay inside ffi/", () => {
  for (const layer of Object.keys(LAYERS).filter((name) => name !== "ffi")) {
    for (const [path, text] of sources(layer)) {
      assert.doesNotMatch(text, /UnsafePointer|\.handle\b/, path);
    }
  }
});

// The objects of ffi/ refer to each other as OpenCL's do.
Deno.test("no file outside ffi/ imports itself by way of others", () => {
  const files = Object.keys(LAYERS).filter((name) => name !== "ffi").flatMap((
    name,
  ) => [...sources(name)]);
  const graph = new Map(files.map(([path, text]) => [path, importsOf(path, text)]));
  const cleared = new Set();
  function visit(path, trail) {
    assert.ok(!trail.includes(path), [...trail, path].join(" → "));
    if (cleared.has(path)) return;
    for (const { target } of graph.get(path) ?? []) visit(target, [...trail, path]);
    cleared.add(path);
  }
  for (const path of graph.keys()) visit(path, []);
});

import assert from "node:assert/strict";
import { existsSync, globSync } from "node:fs";
import { dirname, join } from "node:path";
import { listConstructs, PAGE as CONSTRUCTS } from "../../scripts/list_constructs.ts";
import { listKnownBugs, PAGE } from "../../scripts/list_known_bugs.ts";
import { ROOT } from "../helpers/files.ts";

Deno.test("the list of known bugs is up to date; if not, run `deno task generate`", () => {
  assert.equal(Deno.readTextFileSync(join(ROOT, PAGE)), listKnownBugs());
});

Deno.test("the list of constructs is up to date; if not, run `deno task generate`", () => {
  assert.equal(Deno.readTextFileSync(join(ROOT, CONSTRUCTS)), listConstructs());
});

Deno.test("every link within the manual leads to a file, and to a heading of it", () => {
  const anchorsOf = (path) =>
    Deno.readTextFileSync(path).match(/(?<=^#+ ).*/gm)
      .map((heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
  for (const page of globSync(join(ROOT, "{README,docs/*}.md"))) {
    for (
      const [link, file, anchor] of Deno.readTextFileSync(page).matchAll(
        /\]\(([\w./]*)(?:#([\w-]+))?\)/g,
      )
    ) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(
        existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)),
        `${page}: ${link}`,
      );
    }
  }
});

/** The table's right values are held to compilers that are not OpenCL drivers. */
import assert from "node:assert/strict";
import { LENGTH, printRow } from "./kernel.ts";
import { CHAPTERS } from "./table/mod.ts";

const PRELUDE = `#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#define global
#define local
#define constant const
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
`;

Deno.test("the host's C compiler gives each row of C99 its values, without undefined behaviour", () => {
  const rows = CHAPTERS.flatMap(({ sections }) => sections)
    .filter(({ specification }) => specification === "C99").flatMap(({ rows }) => rows);
  assert.ok(rows.length > 250);
  const calls = rows.map(({ key, values }) =>
    `row_${key}(out, in, in, calloc(${LENGTH}, 4), calloc(${LENGTH}, 4), 0, 1, 2);
    show("${key}", out, ${Object.keys(values).length});`
  );
  const source = `${PRELUDE}${rows.map(printRow).join("\n")}
  void *calloc(size_t, size_t);
  void show(const char *key, int *out, int count) {
    printf("%s", key);
    for (int n = 0; n < count; n++) printf(" %d", out[n]);
    printf("\\n");
  }
  int main(void) {
    int out[${LENGTH}], in[${LENGTH}];
    for (int n = 0; n < ${LENGTH}; n++) in[n] = n;
    ${calls.join("\n")}
  }`;
  const folder = Deno.makeTempDirSync();
  const run = (command, ...args) => {
    const { success, stdout, stderr } = new Deno.Command(command, { args, cwd: folder })
      .outputSync();
    assert.ok(success, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout);
  };
  try {
    Deno.writeTextFileSync(`${folder}/rows.c`, source);
    const checks = ["-fsanitize=undefined", "-fno-sanitize-recover=all"];
    run("cc", "-std=c99", "-w", "-fsigned-char", ...checks, "rows.c", "-o", "rows");
    assert.deepEqual(
      run(`${folder}/rows`).trim().split("\n"),
      rows.map(({ key, values }) => [key, ...Object.values(values).map((x) => x | 0)].join(" ")),
    );
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
});

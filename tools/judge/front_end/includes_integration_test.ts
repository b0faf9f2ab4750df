import assert from "node:assert/strict";
import { scratch } from "../../../testing/helpers/files.ts";
import { findClang, runClang } from "./clang.ts";
import { readsFile, withHeadersInlined } from "./includes.ts";

const DIALECT = { version: 300, languages: [], capabilities: [] };

Deno.test("a header is inlined however its directive is spelt, and the driver still decides conditions", async () => {
  using folder = scratch();
  folder.file("a.h", "  #  pragma once\n#ifdef OF_DRIVER\nint found;\n#endif");
  const spellings = [
    '  #include "a.h" // remark',
    "\t# include <a.h> /* two\nlines */",
    '/* remark */ #include "a.h"',
    '#/**/include "a.h"',
    '#inc\\\nlude "a.h"',
    '%:include "a.h"',
    '??=include "a.h"',
    '#import "a.h"',
    '#include_next "a.h"',
    '#define NAME "a.h"\n #include NAME',
    '#if 0\n  #include "absent.h"\n  %:elif 1\n  #include "a.h"\n#endif',
    '  #if __has_include("a.h")\n  #include "a.h"\n  #endif',
  ];
  for (const spelling of spellings) {
    const unit = { source: `${spelling}\n#if OF_DRIVER\nint also;\n#endif\n`, flags: "" };
    const inlined = await withHeadersInlined(unit, [folder.path], DIALECT);
    assert.ok(!readsFile(inlined.source), inlined.source);
    const { text } = await runClang(findClang(), DIALECT, inlined, ["-E", "-DOF_DRIVER"]);
    assert.match(text, /int found;[^]*int also;/, spelling);
  }
});

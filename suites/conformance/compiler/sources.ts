/** Sources and options as build systems and code generators make them. */
import type { Fixture, Subcase } from "../../../runner/mod.ts";
import { subcasesFrom } from "../../kit/checks/expect.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { expectStored, includeFolder, storing } from "./building.ts";

/** Longer than a file's name may be. C++ templates give names like this. */
const LONG_NAME = "a_name_with_its_template_arguments_".repeat(12);
const MACROS = 200;

function checkInclude(t: Fixture, name: string): void {
  const flags = `-I "${includeFolder(t, name)}"`;
  expectStored(t, t.context.build(`#include "found.h"\n${storing("FOUND")}`, { flags }), 5);
}

export const sourceSubcases = (): Subcase[] =>
  subcasesFrom({
    longKernelName(t): void {
      expectStored(t, t.context.build(storing("3").replace("store", LONG_NAME)), 3, LONG_NAME);
    },
    longIdentifiers(t): void {
      const helper = `int f_${LONG_NAME}(int ${LONG_NAME}) { return 2 * ${LONG_NAME}; }`;
      expectStored(t, t.context.build(`${helper}\n${storing(`f_${LONG_NAME}(4)`)}`), 8);
    },
    quotedInclude: (t) => checkInclude(t, "headers"),
    includeWithSpace: (t) => checkInclude(t, "my headers"),
    manyMacros(t): void {
      const flags = times(MACROS, (n) => `-DSETTING_${n}=${n}`).join(" ");
      expectStored(
        t,
        t.context.build(storing(`SETTING_1 + SETTING_${MACROS - 1}`), { flags }),
        MACROS,
      );
    },
    // The strings are joined as they are, so a token may be cut anywhere.
    manyStrings(t): void {
      expectStored(t, t.context.build([...storing("20 + 22"), "", "\n"]), 42);
    },
    windowsLineEnds(t): void {
      const source = `#define SUM \\\r\n  1 + 2\r\n// a comment\r\n${storing("SUM")}\r\n`;
      expectStored(t, t.context.build(source), 3);
    },
    kernelCallsKernel(t): void {
      const source = `
        kernel void add(global int *out, int term) { *out += term; }
        kernel void store(global int *out) { *out = 1; add(out, 10); add(out, 100); }`;
      expectStored(t, t.context.build(source), 111);
    },
  });

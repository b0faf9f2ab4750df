/** Some steps of a recording as a C program that needs nothing but a C compiler and OpenCL. */
import { oneLine } from "../../base/format.ts";
import type { System } from "../../base/shell.ts";
import type { CSource } from "../../base/verdicts.ts";
import { CL, type DeviceIdentity, NEWER_THAN_HEADERS, prototypeOf } from "../../ffi/mod.ts";
import { cHelpers } from "./c_helpers.ts";
import { cLiteral } from "./c_syntax.ts";
import { PLACEHOLDERS } from "./recording.ts";
import type { Recording } from "./slicing.ts";

/** What a reproducer says about itself. */
export interface Heading {
  device: DeviceIdentity;
  /** The lines of its opening comment. */
  lines: readonly string[];
}

/** Text as a comment, which it can neither end nor continue. */
const comment = (text: string): string =>
  `// ${oneLine(text).replace(/(?<=\?)\?/g, " ?").replace(/\\\s*$/, "\\.")}`.trimEnd();

/** `isUsed` tells whether a variable appears more than once, and so elsewhere than where it is set. */
function statements(
  step: Recording["steps"][number],
  isChecked: boolean,
  isUsed: (name: string) => boolean,
): string[] {
  const { setUp, result, event, status } = step;
  const hasEvent = event !== undefined && isUsed(event);
  const code = event && !hasEvent ? step.code.replace(`&${event}`, "NULL") : step.code;
  const declared = result && isUsed(result.name)
    ? `${result.type.replace("*", " *")} ${result.name} = `.replace("* ", "*")
    : "";
  const call = status === "returned"
    ? [isChecked ? `CHECK(${code});` : `status = ${code};`]
    : [`${declared}${code};`, ...status && isChecked ? ["CHECK(status);"] : []];
  return [...setUp, ...hasEvent ? [`cl_event ${event};`] : [], ...call];
}

function bodyLines({ steps, comparison }: Recording, kept: readonly number[]): string[] {
  const chosen = kept.map((index) => steps[index]);
  const isOfStatus = comparison?.isOfStatus;
  const released = chosen.filter(({ call }) => call === "clReleaseCommandQueue").map(({ code }) =>
    code
  ).join();
  const queues = isOfStatus
    ? []
    : [...new Set(chosen.flatMap(({ queue }) => queue && !released.includes(queue) ? queue : []))];
  const ending = [
    ...queues.map((queue) => `CHECK(clFinish(${queue}));`),
    ...comparison?.code ?? ["return verdict(1); // It has neither crashed nor hung."],
  ];
  const all = [
    ...chosen.flatMap(({ setUp, code, result }) => [...setUp, code, result?.name]),
    ...ending,
  ].join();
  const uses = Map.groupBy(all.match(PLACEHOLDERS) ?? [], (name) => name);
  const isUsed = (name: string): boolean => uses.get(name)!.length > 1;
  const calls = kept.filter((index) => !isOfStatus || index <= comparison.step).flatMap((index) =>
    statements(
      steps[index],
      !steps[index].wasRefused && !(isOfStatus && index === comparison.step),
      isUsed,
    )
  );
  return [...calls, ...ending];
}

/** The text with its variables named. Of those with one stem, the second and the later ones are numbered. */
function withNames(text: string): string {
  const byStem = new Map<string, string[]>();
  return text.replace(PLACEHOLDERS, (found, stem) => {
    const all = byStem.get(stem) ?? [];
    if (!all.includes(found)) byStem.set(stem, [...all, found]);
    const number = byStem.get(stem)!.indexOf(found) + 1;
    return number > 1 ? `${stem}${number}` : stem;
  });
}

/** Declares the constants and functions in some code that older headers lack. Newer headers agree with these. */
function missingDeclarations(code: string): string[] {
  const words = new Set(code.match(/\w+/g));
  return NEWER_THAN_HEADERS.filter((name) => words.has(name)).map((name) => {
    if (name.startsWith("CL_")) {
      const value = CL[name.slice(3) as keyof typeof CL];
      return `#ifndef ${name}\n#define ${name} 0x${value.toString(16)}\n#endif`;
    }
    const { result, parameters } = prototypeOf(name);
    return `extern ${result} CL_API_CALL ${name}(${
      parameters.map(({ type }) => type).join(", ")
    });`;
  });
}

/** The steps that `kept` numbers, in C. */
export function recordingInC(recording: Recording, kept: readonly number[]): CSource {
  const { macros = [], code = [] } = Object.groupBy(
    bodyLines(recording, kept),
    (line) => line.startsWith("#define") ? "macros" : "code",
  );
  return { definitions: [...new Set(macros)], body: withNames(code.join("\n")).split("\n") };
}

/** The helpers that some code uses, directly or through other helpers, each after those that it needs. */
function helpersOf(code: string, os: System): string[] {
  let needed = code;
  const helpers = Object.entries(cHelpers(os)).toReversed().flatMap(([name, definition]) => {
    if (!new RegExp(`\\b${name}\\(`).test(needed)) return [];
    needed += definition;
    return definition;
  }).toReversed();
  return [...new Set(helpers)];
}

/** How a program is built on a system, and how it includes OpenCL there. */
function toolchainOf(os: System): { build: string; header: string } {
  const header = "#define CL_USE_DEPRECATED_OPENCL_1_2_APIS\n#include <CL/opencl.h>";
  if (os === "windows") {
    return { build: "gcc FILE -lOpenCL (MinGW), or clang FILE -lOpenCL", header };
  }
  if (os !== "darwin") return { build: "cc FILE -lOpenCL", header };
  return {
    build: "cc FILE -framework OpenCL",
    header: "#define CL_SILENCE_DEPRECATION\n#include <OpenCL/opencl.h>",
  };
}

/** A whole program for the system `os`. It prefers the device on which the failure was found. */
export function toCProgram(
  { definitions, body }: CSource,
  { device, lines }: Heading,
  os: System = Deno.build.os,
): string {
  const { build, header } = toolchainOf(os);
  const main = [
    "cl_int status = CL_SUCCESS;",
    `device = find_device(argc > 1 ? argv[1] : ${
      cLiteral(`${device.platform}: ${device.name}`)
    }, &platform);`,
    "",
    ...body,
  ].map((line) => line && `  ${line}`).join("\n");
  const code = [...definitions, main].join("\n").replace(/"(\\.|[^"\\])*"/g, "");
  return `${lines.map(comment).join("\n")}
// Build it with: ${build}. An argument names another device.
// It exits 1 or crashes if the driver is wrong, 0 if it is right, and 2 if it cannot run.
#define CL_TARGET_OPENCL_VERSION 300
${header}
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_platform_id platform;
static cl_device_id device;
${[...missingDeclarations(code), ...helpersOf(code, os), ...definitions].join("\n")}

int main(int argc, char **argv) {
${main}
}
`;
}

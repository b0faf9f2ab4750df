/** Building `capture.c`, once for each version of it, into the user's cache. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { InputError } from "../../../base/input.ts";
import { CL, DECLARATIONS } from "../../../ffi/mod.ts";
import { type OBJECT_KINDS, STATE_LAYOUT } from "./state.ts";

/** Calls that programs still make and clbench does not. Only the result, and the places of the status and the event, matter. */
const DEPRECATED: Readonly<Record<string, string>> = {
  clCreateImage2D: "cl_mem, , , , , , , , errcode_ret",
  clCreateImage3D: "cl_mem, , , , , , , , , , errcode_ret",
  clCreateFromGLBuffer: "cl_mem, , , , errcode_ret",
  clCreateFromGLTexture: "cl_mem, , , , , , errcode_ret",
  clEnqueueTask: "cl_int, , , , , cl_event* event",
  clEnqueueMarker: "cl_int, , cl_event* event",
};

const ALL: Readonly<Record<string, string>> = { ...DECLARATIONS, ...DEPRECATED };

/** The calls that are intercepted, in the order of their numbers. Those of extensions are not the loader's. */
export const CALLS: readonly string[] = Object.keys(ALL).filter((name) => !name.endsWith("KHR"));

/** By OpenCL's name for a type. */
const KINDS: Readonly<Record<string, keyof typeof OBJECT_KINDS>> = {
  cl_context: "context",
  cl_command_queue: "queue",
  cl_mem: "memory",
  cl_sampler: "sampler",
  cl_program: "program",
  cl_kernel: "kernel",
  cl_event: "event",
};
/** In place of the position of `errcode_ret`. */
const STATUS = { RETURNS_STATUS: -1, HAS_NO_STATUS: -2 };

/** The fields of a `Call` in `capture.c`. */
function fieldsOf(name: string): (number | string)[] {
  const [result, ...parameters] = ALL[name].split(", ");
  const [returned, first] = [result, parameters[0]].map((each) => each.split(" ")[0]);
  const status = parameters.findIndex((each) => each.endsWith("errcode_ret"));
  const made = name === "clSVMAlloc" ? "shared" : KINDS[returned];
  const counted = name === "clSVMFree"
    ? "shared"
    : /^cl(Retain|Release)/.test(name) && KINDS[first];
  return [
    status >= 0 ? status : returned === "cl_int" ? "RETURNS_STATUS" : "HAS_NO_STATUS",
    parameters.indexOf("cl_event* event"),
    made || counted ? `KIND_${made || counted}` : -1,
    made ? 1 : !counted ? 0 : name.startsWith("clRetain") ? 1 : -1,
    Number(!!made),
    Number(/^clEnqueue(SVM)?(Read|Write|Map|Unmap|Memcpy)/.test(name)),
  ];
}

/** The text of `config.h`. It makes OpenCL's own headers needless. */
function configuration(source: string): string {
  const used = new Set(source.matchAll(/\bCL_(\w+)/g).map(([, name]) => name as keyof typeof CL));
  const macros = [
    ...Object.entries({ ...STATE_LAYOUT, ...STATUS }),
    ...[...used].map((name) => [`CL_${name}`, CL[name]]),
    ["CALLS(X)", CALLS.map((name) => `X(${[name, ...fieldsOf(name)].join(", ")})`).join(" ")],
  ];
  return macros.map(([name, value]) => `#define ${name} ${value}\n`).join("");
}

const FLAGS =
  "-shared -fPIC -O2 -fvisibility=hidden -w -Wno-int-conversion -Wno-incompatible-pointer-types"
    .split(" ");

async function compile(folder: string, library: string): Promise<void> {
  const args = [...FLAGS, "capture.c", "-o", "capture.so", "-Wl,-Bsymbolic", "-ldl", "-lpthread"];
  const { success, stderr } = await new Deno.Command("cc", { args, cwd: folder }).output();
  if (!success) {
    throw new InputError(
      `cc cannot build the capture library: ${new TextDecoder().decode(stderr)}`,
    );
  }
  await Deno.rename(join(folder, "capture.so"), library);
}

/** The path of the library. Throws an {@linkcode InputError} that says what is missing. */
export async function captureLibrary(): Promise<string> {
  if (Deno.build.os !== "linux") {
    throw new InputError(
      "capturing a program needs Linux; a corpus from there can be replayed here",
    );
  }
  const { default: source } = await import("./capture.c", { with: { type: "text" } });
  const header = configuration(source);
  const digest = createHash("sha256").update(source + header).digest("hex").slice(0, 16);
  const cache = join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "clbench");
  const library = join(cache, `capture-${Deno.build.arch}-${digest}.so`);
  if (/[\s:]/.test(library)) {
    throw new InputError(
      `LD_PRELOAD cannot name ${library}; set XDG_CACHE_HOME to a path without a space or a colon`,
    );
  }
  if (existsSync(library)) return library;

  await Deno.mkdir(cache, { recursive: true, mode: 0o700 });
  const folder = await Deno.makeTempDir({ dir: cache });
  try {
    await Deno.writeTextFile(join(folder, "capture.c"), source);
    await Deno.writeTextFile(join(folder, "config.h"), header);
    await compile(folder, library);
    return library;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new InputError("capturing a program needs a C compiler as cc; install gcc and libc6-dev");
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

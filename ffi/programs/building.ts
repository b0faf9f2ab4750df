/** Making programs: from source, in one step or two, from a binary, and from SPIR-V. */
import { checkOptions } from "../../base/options.ts";
import { CL } from "../bindings/constants.ts";
import { BuildError, checkStatus, created, type OwnedHandle } from "../bindings/errors.ts";
import { offThread, opencl } from "../bindings/library.ts";
import { requireVersionedSymbol } from "../commands/command.ts";
import { liveHandleOf } from "../devices/device.ts";
import { keepingSignalHandlers, savedSignalHandlers } from "../linux/signals.ts";
import type { Context } from "../objects/context.ts";
import { assertSameContext } from "../objects/context_resource.ts";
import { addresses } from "../objects/lifetime.ts";
import { hostBytes, whole } from "../values/bounds.ts";
import { cString, sizes } from "../values/host.ts";
import { Program, typedefsOf } from "./program.ts";
import { parseTypedefs } from "./typedefs.ts";

/** How source is compiled. */
export interface BuildOptions {
  /** Options for the compiler. */
  flags?: string;
  /**
   * Whether to pass `-cl-kernel-arg-info`. Without it a driver need not tell the parameters' types, and a number
   * must then be given as a typed array. Default: true.
   */
  argumentInfo?: boolean;
  /** Macros, each with one line of text or a number. True and false become 1 and 0. */
  defines?: Readonly<Record<string, string | number | bigint | boolean>>;
}

/** How a SPIR-V module is built. */
export interface SpirvOptions extends Pick<BuildOptions, "flags"> {
  /** The bytes of specialisation constants, by their ids. A boolean is one byte. Needs OpenCL 2.2. */
  constants?: Readonly<Record<number, ArrayBufferView>>;
}

/** How source is compiled, to be linked later. */
export interface CompileOptions extends BuildOptions {
  /** The text of headers, by the name that `#include` gives them. */
  headers?: Readonly<Record<string, string>>;
}

/** The text of a program, whole or as strings for the driver to join. */
type Source = string | readonly string[];

/** Memory that the driver is reading through a bare pointer, which keeps nothing alive. */
const inUse = new Set<readonly Uint8Array[]>();

/** Makes a call that takes an array of pointers to arrays. */
function withPointersTo<T>(
  arrays: readonly Uint8Array<ArrayBuffer>[],
  call: (list: BufferSource | null) => T,
): T {
  inUse.add(arrays);
  try {
    return call(arrays.length > 0 ? addresses(...arrays.map(Deno.UnsafePointer.of)) : null);
  } finally {
    inUse.delete(arrays);
  }
}

/** Prepends the defines as lines of source, since drivers differ in how they split and unquote `-D` options. */
function withDefines(source: Source, defines: BuildOptions["defines"] = {}): Source {
  const lines = Object.entries(defines).map(([name, value]) => {
    const text = String(typeof value === "boolean" ? Number(value) : value);
    if (/^[a-z_]\w*$/i.test(name) && !/[\n\r\0]|\\$/.test(text)) return `#define ${name} ${text}\n`;
    throw new TypeError(`a define needs a name and one line, not ${JSON.stringify([name, text])}`);
  });
  if (lines.length === 0) return source;
  const [first = "", ...rest] = [source].flat();
  return [`${lines.join("")}#line 1\n${first}`, ...rest];
}

/** A program that is not compiled yet. */
export function fromSource(context: Context, source: Source): Program {
  const strings = [source].flat();
  const handle = withPointersTo(strings.map(cString), (list) =>
    created(
      "clCreateProgramWithSource",
      (status) =>
        opencl().clCreateProgramWithSource(context.handle, strings.length, list, null, status),
    ));
  return new Program(handle, context, parseTypedefs(strings.join("")));
}

function buildOptions({ flags = "", argumentInfo = true }: BuildOptions): Uint8Array<ArrayBuffer> {
  // PoCL reads past the end of the flags for the missing operand.
  const dangling = flags.match(/(?:^|\s)(-[DI])\s*$/)?.[1];
  if (dangling) throw new BuildError(CL.INVALID_BUILD_OPTIONS, `${dangling} needs an operand`);
  // Arguments are checked against the parameters' types, which drivers keep only on request.
  return cString(`${argumentInfo ? "-cl-kernel-arg-info" : ""} ${flags}`.trim());
}

const deviceList = ({ devices }: Context): [number, BufferSource] => [
  devices.length,
  addresses(...devices.map(liveHandleOf)),
];

/** Returns the program, or releases it and throws with its log. */
function checked(program: Program, call: string, status: number): Program {
  if (status === CL.SUCCESS) return program;
  using failed = program;
  throw new BuildError(status, failed.log, call);
}

function built(given: BuildOptions, create: () => Program): Program {
  const options = buildOptions(given);
  const program = create();
  const status = keepingSignalHandlers(() =>
    opencl().clBuildProgram(program.handle, ...deviceList(program.context), options, null, null)
  );
  return checked(program, "clBuildProgram", status);
}

export function buildSource(context: Context, source: Source, options: BuildOptions): Program {
  checkOptions(options, { flags: true, argumentInfo: true, defines: true });
  return built(options, () => fromSource(context, withDefines(source, options.defines)));
}

export async function buildSourceAsync(
  context: Context,
  source: Source,
  options: BuildOptions,
): Promise<Program> {
  checkOptions(options, { flags: true, argumentInfo: true, defines: true });
  const flags = buildOptions(options);
  const program = fromSource(context, withDefines(source, options.defines));
  const { handle } = program;
  using held = new DisposableStack();
  held.use(savedSignalHandlers());
  // Retained, since the caller may release the context meanwhile.
  checkStatus("clRetainProgram", opencl().clRetainProgram(handle));
  held.defer(() => void opencl().clReleaseProgram(handle));
  const status = await offThread().clBuildProgram(
    handle,
    ...deviceList(context),
    flags,
    null,
    null,
  );
  if (program.released) throw new TypeError("the context was released during the build");
  return checked(program, "clBuildProgram", status);
}

/** Builds a program again. A failed build does not release the program. */
export function rebuild(
  program: Program,
  options: Pick<BuildOptions, "flags" | "argumentInfo">,
): void {
  const flags = buildOptions(options);
  const status = keepingSignalHandlers(() =>
    opencl().clBuildProgram(program.handle, ...deviceList(program.context), flags, null, null)
  );
  if (status !== CL.SUCCESS) throw new BuildError(status, program.log);
}

export function buildBinary(
  context: Context,
  binaries: readonly ArrayBufferView[],
  flags?: string,
): Program {
  return built({ flags }, () => fromBinaries(context, binaries));
}

export function fromBinaries(context: Context, binaries: readonly ArrayBufferView[]): Program {
  const { length } = context.devices;
  if (binaries.length !== length) {
    throw new RangeError(`each of the context's ${length} devices needs one binary`);
  }
  const arrays = binaries.map((binary) => hostBytes(binary));
  const lengths = sizes(arrays.map((array) => array.length));
  const create = (list: BufferSource | null): OwnedHandle =>
    created(
      "clCreateProgramWithBinary",
      (status) =>
        opencl().clCreateProgramWithBinary(
          context.handle,
          ...deviceList(context),
          lengths,
          list,
          null,
          status,
        ),
    );
  return new Program(withPointersTo(arrays, create), context);
}

/** A program of SPIR-V that is not compiled yet. */
function fromSpirv(context: Context, module: ArrayBufferView): Program {
  const call = "clCreateProgramWithIL";
  const createProgram = requireVersionedSymbol(context.device, 2.1, call);
  const bytes = hostBytes(module);
  return new Program(
    created(call, (status) => createProgram(context.handle, bytes, BigInt(bytes.length), status)),
    context,
  );
}

export function buildSpirv(
  context: Context,
  module: ArrayBufferView,
  { flags, constants = {} }: SpirvOptions,
): Program {
  const call = "clSetProgramSpecializationConstant";
  return built({ flags }, () => {
    using failed = new DisposableStack();
    const program = failed.use(fromSpirv(context, module));
    for (const [id, value] of Object.entries(constants)) {
      const set = requireVersionedSymbol(context.device, 2.2, call);
      checkStatus(
        call,
        set(
          program.handle,
          whole("a constant's id", Number(id)),
          BigInt(value.byteLength),
          hostBytes(value),
        ),
      );
    }
    failed.move();
    return program;
  });
}

export function compile(
  context: Context,
  source: string | ArrayBufferView,
  options: CompileOptions,
): Program {
  checkOptions(options, { flags: true, argumentInfo: true, defines: true, headers: true });
  const { headers = {} } = options;
  const flags = buildOptions(options);
  using scope = context.scope();
  const included = Object.values(headers).map((text) => fromSource(scope, text).handle);
  const list = included.length > 0 ? addresses(...included) : null;
  const program = typeof source === "string"
    ? fromSource(context, withDefines(source, options.defines))
    : fromSpirv(context, source);
  const status = withPointersTo(
    Object.keys(headers).map(cString),
    (names) =>
      keepingSignalHandlers(() =>
        opencl().clCompileProgram(
          program.handle,
          ...deviceList(context),
          flags,
          included.length,
          list,
          names,
          null,
          null,
        )
      ),
  );
  return checked(program, "clCompileProgram", status);
}

export function link(context: Context, parts: readonly Program[], flags: string = ""): Program {
  const list = addresses(...parts.map((part) => assertSameContext(context, part, Program).handle));
  const status = new Int32Array(1);
  const handle = keepingSignalHandlers(() =>
    opencl().clLinkProgram(
      context.handle,
      ...deviceList(context),
      cString(flags),
      parts.length,
      list,
      null,
      null,
      status,
    )
  );
  if (!handle) throw new BuildError(status[0], "", "clLinkProgram");
  const typedefs = new Map(parts.flatMap((part) => [...typedefsOf(part)]));
  return checked(new Program(handle as OwnedHandle, context, typedefs), "clLinkProgram", status[0]);
}

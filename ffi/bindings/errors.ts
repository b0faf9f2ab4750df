import { CL } from "./constants.ts";

// Reversed, so that the error codes, which come first, win over the build statuses -1 to -3.
const NAMES = new Map<number, string>(
  Object.entries(CL).reverse().map(([name, value]) => [value, name]),
);

/** The name of a constant whose value is unique, as error codes and channel formats are. */
export function constantName(value: number): string | undefined {
  return NAMES.get(value);
}

/** A status by name, such as `CL_INVALID_VALUE`. */
export function statusName(code: number): string {
  const known = code === CL.SUCCESS ? "SUCCESS" : code < 0 && constantName(code);
  return known ? `CL_${known}` : "an unknown error";
}

/** An OpenCL call returned an error. */
export class OpenCLError extends Error {
  /** `"OpenCLError"`, or `"BuildError"` in that subclass. */
  override readonly name: string = "OpenCLError";
  /** The call that failed, such as `clCreateBuffer`. */
  readonly call: string;
  /** The status that the call returned, such as -61. */
  readonly code: number;
  /** The status by name, such as `CL_INVALID_BUFFER_SIZE`. */
  readonly codeName: string;

  /** Describes status `code` from `call`; `detail` is appended to the message. */
  constructor(call: string, code: number, detail: string = "") {
    const codeName = statusName(code);
    super(`${call} returned ${codeName} (${code})${detail}`);
    this.call = call;
    this.code = code;
    this.codeName = codeName;
  }
}

/** A program did not compile. */
export class BuildError extends OpenCLError {
  /** Always `"BuildError"`. */
  override readonly name = "BuildError";
  /** What the compiler said. */
  readonly log: string;

  /** Describes status `code` from a call that builds, compiles or links. */
  constructor(code: number, log: string, call: string = "clBuildProgram") {
    super(call, code, log && `:\n${log}`);
    this.log = log;
  }
}

/** Throws an {@linkcode OpenCLError} unless `status` is `CL_SUCCESS`. */
export function checkStatus(call: string, status: number): void {
  if (status !== CL.SUCCESS) throw new OpenCLError(call, status);
}

declare const OWNED: unique symbol;

/**
 * A handle that this layer has made or adopted. The constructors take only these, so users cannot call them.
 * @internal
 */
export type OwnedHandle = Deno.PointerObject & { readonly [OWNED]: true };

const status = new Int32Array(new ArrayBuffer(4));

/** Makes a call that returns an object and reports its status through its last argument. */
export function created(
  call: string,
  create: (status: Int32Array<ArrayBuffer>) => Deno.PointerValue,
): OwnedHandle {
  status[0] = CL.SUCCESS;
  const handle = create(status);
  checkStatus(call, status[0]);
  if (handle === null) throw new OpenCLError(call, CL.SUCCESS, " together with a null pointer");
  return handle as OwnedHandle;
}

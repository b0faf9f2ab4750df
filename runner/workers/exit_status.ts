/** How a process has ended, in the same terms on every system. */

/**
 * The exit codes that Windows gives for unhandled exceptions, with their names and the signals that the
 * same faults raise elsewhere. Known bugs and reports name only signals.
 */
const EXCEPTIONS: Readonly<Record<number, [name: string, signal: string]>> = {
  0x40000015: ["STATUS_FATAL_APP_EXIT", "SIGABRT"],
  0x80000002: ["STATUS_DATATYPE_MISALIGNMENT", "SIGBUS"],
  0x80000003: ["STATUS_BREAKPOINT", "SIGTRAP"],
  0x80000101: ["EXCEPTION_WINE_ASSERTION", "SIGABRT"],
  0xc0000005: ["STATUS_ACCESS_VIOLATION", "SIGSEGV"],
  0xc0000006: ["STATUS_IN_PAGE_ERROR", "SIGBUS"],
  0xc000001d: ["STATUS_ILLEGAL_INSTRUCTION", "SIGILL"],
  0xc000008e: ["STATUS_FLOAT_DIVIDE_BY_ZERO", "SIGFPE"],
  0xc0000090: ["STATUS_FLOAT_INVALID_OPERATION", "SIGFPE"],
  0xc0000091: ["STATUS_FLOAT_OVERFLOW", "SIGFPE"],
  0xc0000094: ["STATUS_INTEGER_DIVIDE_BY_ZERO", "SIGFPE"],
  0xc0000095: ["STATUS_INTEGER_OVERFLOW", "SIGFPE"],
  0xc0000096: ["STATUS_PRIVILEGED_INSTRUCTION", "SIGSEGV"],
  0xc00000fd: ["STATUS_STACK_OVERFLOW", "SIGSEGV"],
  0xc000013a: ["STATUS_CONTROL_C_EXIT", "SIGINT"],
  0xc0000374: ["STATUS_HEAP_CORRUPTION", "SIGABRT"],
  // Despite its name, this is how the C library's abort() usually ends a process.
  0xc0000409: ["STATUS_STACK_BUFFER_OVERRUN", "SIGABRT"],
  0xc0000420: ["STATUS_ASSERTION_FAILURE", "SIGABRT"],
  0xc0000602: ["STATUS_FAIL_FAST_EXCEPTION", "SIGABRT"],
  0xe06d7363: ["an uncaught C++ exception", "SIGABRT"],
};

/** The exit code of abort() on Windows, where that raises no exception. */
const ABORTED = 3;
/** Codes from here on are exceptions, which are written in hexadecimal. */
const FIRST_EXCEPTION = 0x80000000;

/** The end of a process. */
export interface Exit {
  /** Such as `was killed by SIGSEGV`. */
  description: string;
  /** The signal that killed it, or that stands for the exception that did. */
  signal?: string;
}

/** Describes the status of a process that has ended on `os`. */
export function describeExit(
  { code, signal }: Pick<Deno.CommandStatus, "code" | "signal">,
  os: typeof Deno.build.os = Deno.build.os,
): Exit {
  if (signal) return { description: `was killed by ${signal}`, signal };
  const exited = `exited with status ${code}`;
  if (os !== "windows") return { description: exited };
  if (code === ABORTED) return { description: `${exited}, as abort() does`, signal: "SIGABRT" };
  const unsigned = code >>> 0;
  const number = `0x${unsigned.toString(16).toUpperCase()}`;
  if (unsigned in EXCEPTIONS) {
    const [name, signal] = EXCEPTIONS[unsigned];
    return { description: `was killed by ${name} (${number})`, signal };
  }
  return { description: unsigned < FIRST_EXCEPTION ? exited : `was killed by exception ${number}` };
}

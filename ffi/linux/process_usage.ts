/** What this process holds of the system's resources. It needs Linux and the GNU C library. */

const SYMBOLS = {
  // `mallinfo2` has wider fields, but enterprise distributions still lack it.
  mallinfo: { parameters: [], result: { struct: Array<"u32">(10).fill("u32") } },
  idle: { name: "getpid", type: "pointer" },
} as const;

let library: Deno.DynamicLibrary<typeof SYMBOLS> | undefined;

const libc = (): Deno.DynamicLibrary<typeof SYMBOLS>["symbols"] =>
  (library ??= Deno.dlopen("libc.so.6", SYMBOLS)).symbols;

/** The bytes of `malloc`, modulo 2^32: those that are allocated, and those that it has from the system. */
export function mallocBytes(): { allocated: number; reserved: number } {
  const [arena, , , , mapped, , , inUse] = new Uint32Array(libc().mallinfo().buffer);
  return { allocated: (inUse + mapped) >>> 0, reserved: (arena + mapped) >>> 0 };
}

const countEntries = (folder: string): number => [...Deno.readDirSync(folder)].length;

/** The number of the process's threads. */
export const threadCount = (): number => countEntries("/proc/self/task");

/** The number of the process's open file descriptors. */
export const descriptorCount = (): number => countEntries("/proc/self/fd");

/** A C function that ignores its arguments and has no effect: a callback that runs no JavaScript. */
export const idleCallback = (): Deno.PointerObject => libc().idle!;

/** Catching what a driver writes to standard output, which is where a kernel's `printf` goes. */
import { notifyListeners } from "../bindings/listeners.ts";
import { cString } from "../values/host.ts";

const STDOUT = 1;
const F_SETFL = 4;
const O_APPEND = 0o2000;

const CALLS = {
  memfd_create: { parameters: ["buffer", "u32"], result: "i32" },
  fcntl: { parameters: ["i32", "i32", "i32"], result: "i32" },
  dup: { parameters: ["i32"], result: "i32" },
  dup2: { parameters: ["i32", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  fflush: { parameters: ["pointer"], result: "i32" },
} as const;

/** Returns all that this process writes to standard output during `work`. It needs Linux. */
export function captureOutput(work: () => void): string {
  using cleanup = new DisposableStack();
  const { symbols: libc } = cleanup.adopt(Deno.dlopen("libc.so.6", CALLS), (each) => each.close());
  const file = cleanup.adopt(libc.memfd_create(cString("output"), 0), libc.close);
  // Linux does not lock the position in such a file, so a driver's threads would overwrite each other's text.
  libc.fcntl(file, F_SETFL, O_APPEND);
  const original = cleanup.adopt(libc.dup(STDOUT), libc.close);
  libc.fflush(null);
  libc.dup2(file, STDOUT);
  notifyListeners({ kind: "captureStart" });
  try {
    work();
  } finally {
    libc.fflush(null);
    libc.dup2(original, STDOUT);
  }
  const text = Deno.readTextFileSync(`/proc/self/fd/${file}`);
  notifyListeners({ kind: "captureEnd", text });
  return text;
}

/** Host memory that ends at an inaccessible page, so that a driver which reads beyond it crashes every time. */

const PROT_NONE = 0;
const PROT_READ_WRITE = 3;
const MAP_PRIVATE_ANONYMOUS = 0x22;

const LIBC = {
  getpagesize: { parameters: [], result: "i32" },
  mmap: { parameters: ["pointer", "usize", "i32", "i32", "i32", "i64"], result: "pointer" },
  mprotect: { parameters: ["pointer", "usize", "i32"], result: "i32" },
  munmap: { parameters: ["pointer", "usize"], result: "i32" },
} as const;

/** Calls `use` with a copy of `words`, which may fill one page at most. The copy is gone afterwards. */
export function beforeGuardPage(
  words: readonly bigint[],
  use: (copy: BigUint64Array) => void,
): void {
  using cleanup = new DisposableStack();
  const libc = cleanup.adopt(Deno.dlopen("libc.so.6", LIBC), (library) => library.close()).symbols;
  const page = libc.getpagesize();
  const start = libc.mmap(null, BigInt(2 * page), PROT_NONE, MAP_PRIVATE_ANONYMOUS, -1, 0n)!;
  // This also fails if `mmap` has failed.
  if (libc.mprotect(start, BigInt(page), PROT_READ_WRITE) !== 0) {
    throw new Error("cannot map a page of host memory");
  }
  cleanup.defer(() => void libc.munmap(start, BigInt(2 * page)));
  const memory = Deno.UnsafePointerView.getArrayBuffer(start, page);
  cleanup.defer(() => void memory.transfer(0));
  const copy = new BigUint64Array(memory, page - 8 * words.length);
  copy.set(words);
  use(copy);
}

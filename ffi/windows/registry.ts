/** Reading `HKEY_LOCAL_MACHINE` in the registry of Windows. */
import { Buffer } from "node:buffer";

const CALLS = {
  RegOpenKeyExW: { parameters: ["i64", "buffer", "u32", "u32", "buffer"], result: "i32" },
  RegEnumKeyW: { parameters: ["i64", "u32", "buffer", "u32"], result: "i32" },
  RegEnumValueW: {
    parameters: ["i64", "u32", "buffer", "buffer", "pointer", "buffer", "buffer", "buffer"],
    result: "i32",
  },
  RegCloseKey: { parameters: ["i64"], result: "i32" },
} as const;

const HKEY_LOCAL_MACHINE = BigInt.asIntN(32, 0x80000002n);
const KEY_READ = 0x20019;
const ERROR_MORE_DATA = 234;
const REG_DWORD = 4;
/** `REG_SZ`, `REG_EXPAND_SZ` and `REG_MULTI_SZ`. */
const TEXT_TYPES = [1, 2, 7];
/** Characters in the longest name that the registry allows. */
const LONGEST = 16384;

/** What a key holds. Values that are neither a number nor text are left out. */
export interface RegistryKey {
  subkeys: string[];
  values: Map<string, number | string[]>;
}

const strings = (bytes: Uint8Array): string[] => Buffer.from(bytes).toString("utf16le").split("\0");

/** Reads a key. One that is missing or private is empty. */
export function readRegistry(path: string): RegistryKey {
  using cleanup = new DisposableStack();
  const { symbols } = cleanup.adopt(Deno.dlopen("advapi32.dll", CALLS), (each) => each.close());
  const found: RegistryKey = { subkeys: [], values: new Map() };
  const opened = new BigInt64Array(1);
  const widePath = Buffer.from(`${path}\0`, "utf16le");
  if (symbols.RegOpenKeyExW(HKEY_LOCAL_MACHINE, widePath, 0, KEY_READ, opened) !== 0) return found;
  const key = cleanup.adopt(opened[0], symbols.RegCloseKey);

  const name = new Uint8Array(2 * LONGEST);
  while (symbols.RegEnumKeyW(key, found.subkeys.length, name, LONGEST) === 0) {
    found.subkeys.push(strings(name)[0]);
  }
  const data = new Uint8Array(LONGEST);
  for (let index = 0;; index++) {
    const [length, type, size] = [LONGEST, 0, data.length].map((value) => Uint32Array.of(value));
    const status = symbols.RegEnumValueW(key, index, name, length, null, type, data, size);
    if (status === ERROR_MORE_DATA) continue;
    if (status !== 0) return found;
    if (type[0] === REG_DWORD) found.values.set(strings(name)[0], new Uint32Array(data.buffer)[0]);
    if (TEXT_TYPES.includes(type[0])) {
      found.values.set(strings(name)[0], strings(data.subarray(0, size[0])).filter(Boolean));
    }
  }
}

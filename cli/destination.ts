/** Where an output path leads, and how text gets there without harming what is already there. */
import { writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { requireWindowsName, windowsDevicePath } from "../base/file_names.ts";
import { writeAtomically } from "../report/stored/files.ts";
import { stderr, stdout, type Terminal } from "./terminal.ts";

/** A place to write to. */
export interface Destination {
  /** The same for every name of one place. */
  identity: string;
  /** Its real path, if it is a file, which can be written again and again. */
  file?: string;
  /** Throws unless it could be written. */
  check(): void;
  /** Writes a file before it returns. A pipe may take for ever. */
  write(text: string): void | Promise<void>;
}

const CANNOT_REPLACE: readonly unknown[] = ["EACCES", "EPERM", "EROFS", "EBUSY", "EXDEV"];
const MOST_LINKS = 40;
const DESCRIPTOR = /^\/(?:dev|proc\/\d+)\/fd\/(\d+)$/;

/** What a look at the file system gives, or nothing if there is no such thing to see. */
function ifPresent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Follows links, to a file that need not exist yet. A link to an open descriptor is the end. */
function followLinks(path: string): string {
  let current = path;
  for (let links = 0; links < MOST_LINKS; links++) {
    const folder = ifPresent(() => Deno.realPathSync(dirname(current))) ?? dirname(current);
    const real = resolve(folder, basename(current));
    const target = DESCRIPTOR.test(real) ? undefined : ifPresent(() => Deno.readLinkSync(real));
    if (target === undefined) return real;
    current = resolve(folder, target);
  }
  throw new Error("too many levels of symbolic links");
}

/** What all names of an existing file share, hard links included. */
export function fileIdentity(path: string): string | undefined {
  const info = ifPresent(() => Deno.statSync(path));
  if (!info?.isFile) return undefined;
  return info.ino ? `${info.dev}:${info.ino}` : Deno.realPathSync(path);
}

function standardStream(terminal: Terminal): Destination {
  return {
    identity: terminal.name,
    check(): void {},
    write(text): void {
      terminal.write(text);
      if (terminal.failure) throw terminal.failure;
    },
  };
}

/** A device, a pipe or an open descriptor cannot be replaced, only added to. */
function stream(path: string): Destination {
  return {
    identity: path === "/dev/null" ? crypto.randomUUID() : path,
    check: () => void Deno.statSync(path),
    write: (text) => Deno.writeTextFile(path, text, { append: true }),
  };
}

/** A device or a named pipe of Windows, which has no folder and no file's status. */
function windowsDevice(path: string): Destination {
  const isNull = /\bnul$/i.test(path);
  return {
    identity: isNull ? crypto.randomUUID() : path.toLowerCase(),
    // A pipe's server would take a trial for its one client.
    check: () => void (/\\pipe\\/i.test(path) || Deno.openSync(path, { write: true }).close()),
    write: (text) => Deno.writeTextFile(path, text, { append: true, create: false }),
  };
}

/** Replaces the contents of an existing file. It takes the space first, so that a full disk leaves them as they were. */
function writeInPlace(path: string, text: string): void {
  const bytes = new TextEncoder().encode(text);
  const { size } = Deno.statSync(path);
  try {
    Deno.writeFileSync(path, bytes.subarray(size), { append: true });
  } catch (error) {
    Deno.truncateSync(path, size);
    throw error;
  }
  writeFileSync(path, bytes, { flag: "r+" });
  Deno.truncateSync(path, bytes.length);
}

function regularFile(path: string, info: Deno.FileInfo | undefined): Destination {
  return {
    identity: fileIdentity(path) ?? (Deno.build.os === "linux" ? path : path.toLowerCase()),
    file: path,
    check(): void {
      if (info) return Deno.openSync(path, { write: true }).close();
      Deno.removeSync(Deno.makeTempFileSync({ dir: dirname(path), prefix: ".clbench-" }));
    },
    write(text): void {
      try {
        writeAtomically(path, text, info?.mode ?? undefined);
      } catch (error) {
        // A file that is a mount point, or whose folder is read-only, can only be written in place.
        if (!info || !CANNOT_REPLACE.includes((error as NodeJS.ErrnoException).code)) throw error;
        writeInPlace(path, text);
      }
    },
  };
}

/** The destination that a path names. `-` is standard output. */
export function resolveDestination(path: string): Destination {
  if (path === "-") return standardStream(stdout);
  if (Deno.build.os === "windows") {
    const device = windowsDevicePath(path);
    if (device) return windowsDevice(device);
    requireWindowsName(path);
  }
  const real = followLinks(path);
  const info = ifPresent(() => Deno.statSync(real));
  if (info?.isDirectory || /[\\/]$/.test(path)) throw new Error("it is a folder");
  const descriptor = real.match(DESCRIPTOR)?.[1];
  if (descriptor === "1") return standardStream(stdout);
  if (descriptor === "2") return standardStream(stderr);
  // The shell may have sent standard output to this very file.
  if (info?.isFile && fileIdentity(real) === fileIdentity("/dev/stdout")) {
    return standardStream(stdout);
  }
  return descriptor || (info && !info.isFile) ? stream(real) : regularFile(real, info);
}

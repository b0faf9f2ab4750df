/** The lines that `capture.c` writes. Text and bytes are in hexadecimal, and so are the hashes that identify programs and builds. */
import { Buffer } from "node:buffer";
import { join } from "node:path";

/** One argument of a launch. `at` and `size` give its memory's place in each half of the launch's file. */
export type LoggedArgument =
  & { index: number; at: number; size: number }
  & (
    /** `storage` is the same for all that share memory. For `shared`, the memory is the whole allocation. */
    | { kind: "buffer" | "shared"; storage: string; offset: number }
    | {
      kind: "image";
      storage: string;
      type: number;
      order: number;
      dataType: number;
      region: number[];
    }
    | { kind: "sampler"; normalized: number; addressing: number; filter: number }
    | { kind: "value"; bytes: string }
    | { kind: "local"; localSize: number }
    /** `foreign` is memory that clSVMAlloc did not make, or an argument that an extension's call has set. */
    | { kind: "null" | "pipe" | "foreign" }
  );

/** The names of a device and of its platform, and its position there. */
export interface LoggedDevice {
  platform: string;
  device: string;
  deviceIndex: number;
}

/** A launch that is to be captured. */
export interface LoggedLaunch extends LoggedDevice {
  kind: "launch";
  serial: number;
  /** The slot that counts the launches of this kernel with these sizes. */
  counter: number;
  build: string;
  kernel: string;
  global: number[];
  local?: number[];
  offset?: number[];
  /** All shared memory, each as `ADDRESS+SIZE` and a space. */
  allocations: string;
  args: LoggedArgument[];
  /** 0 if the limit on memory leaves no room for it. */
  hasRoom: number;
}

/** A build or a compilation, whose parts are its headers; or a link, whose parts are its inputs. It has yet to begin. */
export interface LoggedBuild extends LoggedDevice {
  kind: "build" | "link";
  /** The slot that counts such builds, by which threads and failures name them. */
  counter: number;
  id: string;
  of: string;
  options: string;
  /** The program's working directory. */
  folder: string;
  version: string;
  extensions: string;
  parts: { id: string; name: string }[];
}

/** The lines that tell where programs came from. */
export type LoggedProgram =
  | LoggedBuild
  | { kind: "source" | "spirv" | "binary"; id: string; bytes: string }
  | { kind: "constant"; id: string; of: string; number: number; bytes: string }
  /** The program has asked for the binary of a build. */
  | { kind: "saved"; id: string; build: string };

/** The first failure of a call with one status. */
export interface LoggedFailure {
  kind: "failure";
  call: number;
  status: number;
  counter: number;
  /** The counter of the build that has failed, and its log. */
  build?: number;
  log?: string;
}

export type LogLine =
  | LoggedProgram
  | LoggedLaunch
  | LoggedFailure
  /** The driver has not taken a launch: for lack of resources, or as an invalid call. */
  | { kind: "refused" | "invalid"; serial: number }
  | { kind: "unloadable"; library: string; error: string };

export const bytesOf = (hex: string): Buffer => Buffer.from(hex, "hex");
export const textOf = (hex: string): string => bytesOf(hex).toString();

/** Reads a log while it grows. */
export class Log implements Disposable {
  readonly #file: Deno.FsFile;
  #position = 0;

  /** Creates the file. */
  constructor(folder: string) {
    this.#file = Deno.openSync(join(folder, "log"), { read: true, write: true, createNew: true });
  }

  /** The whole lines that have been added since the last call. */
  readNew(): LogLine[] {
    const added = Buffer.alloc(this.#file.statSync().size - this.#position);
    this.#file.seekSync(this.#position, Deno.SeekMode.Start);
    const read = added.subarray(0, this.#file.readSync(added) ?? 0);
    const whole = read.subarray(0, read.lastIndexOf("\n") + 1);
    this.#position += whole.length;
    return whole.toString().split("\n").slice(0, -1).map((line) => JSON.parse(line));
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }
}

/** Collecting what `capture.c` writes, while the program runs. */
import { join } from "node:path";
import { formatBytes } from "../../../base/format.ts";
import type { LaunchProgram } from "../../judge/launch.ts";
import type { Blobs } from "../corpus/blobs.ts";
import { type StoredLaunch, storeLaunch } from "../corpus/stored_launch.ts";
import {
  Log,
  type LoggedDevice,
  type LoggedFailure,
  type LoggedLaunch,
  type LogLine,
  textOf,
} from "./log.ts";
import { type Captured, Programs } from "./programs.ts";
import { HEADER_BYTES, progressOf, readSnapshot } from "./snapshot.ts";
import { State } from "./state.ts";

/** A device, as the program saw it. */
export interface UsedDevice {
  platform: string;
  name: string;
  /** Its position among its platform's devices. */
  index: number;
}

/** A launch that was to be captured. */
export interface RecordedLaunch {
  kernel: string;
  global: number[];
  device: UsedDevice;
  /** The slot of the state that counts the launches like it. */
  counter: number;
  captured: Captured<StoredLaunch>;
  /** The kernel had begun, and had not ended when the program did. */
  wasRunning?: boolean;
  /** The driver did not take it, for lack of resources. */
  wasRefused?: boolean;
}

/** A build that the program has begun. */
export interface RecordedBuild {
  device: UsedDevice;
  program: Captured<LaunchProgram>;
}

const deviceOf = ({ platform, device, deviceIndex }: LoggedDevice): UsedDevice => ({
  platform: textOf(platform),
  name: textOf(device),
  index: deviceIndex,
});

/** How much is captured. */
export interface CaptureLimits {
  /** Of each distinct launch. */
  launches: number;
  bytes: number;
}

export class Recording implements Disposable {
  readonly state: State;
  readonly failures: LoggedFailure[] = [];
  /** By their counters. */
  readonly builds: Map<number, RecordedBuild> = new Map();
  /** Why a driver's library could not be loaded, by its name. */
  readonly unloadable: Map<string, string> = new Map();
  readonly #folder: string;
  readonly #blobs: Blobs;
  readonly #limits: CaptureLimits;
  readonly #log: Log;
  readonly #programs: Programs;
  /** By their serial numbers. */
  readonly #launches = new Map<number, RecordedLaunch>();
  readonly #pending = new Map<number, LoggedLaunch>();
  #bytesRead = 0;

  /** Prepares `folder` for the program. Contents go into `blobs`. */
  constructor(folder: string, blobs: Blobs, limits: CaptureLimits) {
    this.#folder = folder;
    this.#blobs = blobs;
    this.#limits = limits;
    this.#log = new Log(folder);
    this.#programs = new Programs(folder);
    this.state = new State(folder);
    this.state.set("MOST_LAUNCHES", limits.launches);
    this.state.set("MOST_BYTES", limits.bytes);
  }

  /** In the order in which the program made them. */
  get launches(): RecordedLaunch[] {
    return [...this.#launches].sort(([a], [b]) => a - b).map(([, launch]) => launch);
  }

  #addLaunch(line: LoggedLaunch): void {
    const { serial, global, counter, hasRoom } = line;
    if (global.includes(0)) return;
    const obstacle = `the limit of ${
      formatBytes(this.#limits.bytes)
    } on captured memory, or the disk, leaves no room for it; --memory raises the limit`;
    this.#launches.set(serial, {
      kernel: textOf(line.kernel),
      global,
      device: deviceOf(line),
      counter,
      captured: { obstacle },
    });
    if (hasRoom) this.#pending.set(serial, line);
  }

  async #take(line: LogLine): Promise<void> {
    switch (line.kind) {
      case "launch":
        return this.#addLaunch(line);
      case "invalid":
        return void this.#launches.delete(line.serial);
      case "refused":
        return void Object.assign(this.#launches.get(line.serial) ?? {}, { wasRefused: true });
      case "failure":
        return void this.failures.push(line);
      case "unloadable":
        return void this.unloadable.set(textOf(line.library), textOf(line.error));
    }
    await this.#programs.add(line);
    if ("counter" in line && line.counter) {
      const program = this.#programs.get(line.id);
      this.builds.set(line.counter, { device: deviceOf(line), program });
    }
  }

  #isFinished(path: string): boolean {
    using file = Deno.openSync(path);
    const header = new Uint8Array(HEADER_BYTES);
    file.readSync(header);
    return progressOf(header) === "ended";
  }

  /** Moves a launch's memory from its file into the blobs. */
  #collect(line: LoggedLaunch, path: string): void {
    const file = Deno.readFileSync(path);
    Deno.removeSync(path);
    const recorded = this.#launches.get(line.serial);
    const [program, snapshot] = [this.#programs.get(line.build), readSnapshot(line, file)];
    if (recorded) {
      const { kernel, device } = recorded;
      const { global, local } = line;
      const offset = line.offset?.some(Boolean) ? line.offset : undefined;
      recorded.wasRunning = progressOf(file) === "running" && !recorded.wasRefused;
      recorded.captured = "obstacle" in program
        ? program
        : "obstacle" in snapshot
        ? snapshot
        : storeLaunch(
          this.#blobs,
          {
            program,
            kernel,
            global,
            local,
            offset,
            args: snapshot.args,
            memories: snapshot.memories,
          },
          { platform: device.platform, after: snapshot.after },
        );
    }
    this.#bytesRead += file.length;
    this.state.set("BYTES_SAVED", this.#bytesRead - this.#blobs.bytesWritten);
  }

  /** Takes in what is new, and lets go on whatever waits for that. With `hasEnded`, unfinished launches are taken as they are. */
  async update({ hasEnded = false } = {}): Promise<void> {
    const waiting = Array.from(Deno.readDirSync(this.#folder), ({ name }) => name).filter((name) =>
      name.endsWith(".wait")
    );
    for (const line of this.#log.readNew()) await this.#take(line);
    for (const [serial, line] of this.#pending) {
      const path = join(this.#folder, `${serial}.memory`);
      if (!hasEnded && !this.#isFinished(path)) continue;
      this.#pending.delete(serial);
      this.#collect(line, path);
    }
    for (const name of waiting) Deno.removeSync(join(this.#folder, name));
  }

  [Symbol.dispose](): void {
    this.#log[Symbol.dispose]();
    this.state[Symbol.dispose]();
  }
}

/** The programs that a captured process has built, each made self-contained. */
import { dirname, join, relative } from "node:path";
import { IMAGES } from "../../judge/front_end/clang.ts";
import { withHeadersInlined } from "../../judge/front_end/includes.ts";
import type { LaunchProgram } from "../../judge/launch.ts";
import { bytesOf, type LoggedBuild, type LoggedProgram, textOf } from "./log.ts";

/** A program, or why it cannot be captured. */
export type Captured<T> = T | { obstacle: string };

const FROM_BINARY =
  "its program was loaded as a binary. Make the application build it from source: turn its cache of kernels off, or empty it, as with hashcat's folder kernels or darktable's cached_kernels";
const UNSEEN = { obstacle: "its program was not made from source, SPIR-V or a binary" };

type Origin = LaunchProgram | { kind: "binary" };

export class Programs {
  readonly #scratch: string;
  /** What each program was created from, and what each build has made, by their hashes. */
  readonly #origins = new Map<string, Origin>();
  readonly #builds = new Map<string, Captured<LaunchProgram>>();
  /** The builds that binaries were saved from. */
  readonly #saved = new Map<string, string>();

  /** `scratch` is a private folder. */
  constructor(scratch: string) {
    this.#scratch = scratch;
  }

  #sourceOf(id: string): string | undefined {
    const origin = this.#origins.get(id);
    return origin?.kind === "source" ? origin.units[0].source : undefined;
  }

  async #buildSource(
    source: string,
    { parts, options, folder, version, extensions }: LoggedBuild,
  ): Promise<Captured<LaunchProgram>> {
    const headers = await Deno.makeTempDir({ dir: this.#scratch });
    for (const { id, name } of parts) {
      const path = join(headers, textOf(name));
      if (relative(headers, path).startsWith("..")) {
        return { obstacle: `the name of its header ${textOf(name)} leads upwards` };
      }
      await Deno.mkdir(dirname(path), { recursive: true });
      await Deno.writeTextFile(path, this.#sourceOf(id) ?? "");
    }
    const dialect = {
      version: Math.round(100 * Number(textOf(version).match(/\d\.\d/) ?? 1.2)),
      languages: [],
      capabilities: [...textOf(extensions).split(" "), IMAGES],
    };
    const unit = { source, flags: textOf(options) };
    const inlined = await withHeadersInlined(
      unit,
      [headers, textOf(folder)],
      dialect,
      textOf(folder),
    );
    return "errors" in inlined
      ? {
        obstacle: `its headers cannot be read: ${
          inlined.errors.split("\n").find((line) => !line.startsWith("In file"))
        }`,
      }
      : { kind: "source", units: [inlined] };
  }

  async #build(line: LoggedBuild): Promise<Captured<LaunchProgram>> {
    const origin = this.#origins.get(line.of);
    if (origin?.kind === "source") return await this.#buildSource(origin.units[0].source, line);
    if (origin?.kind === "spirv") return { ...origin, flags: textOf(line.options) };
    return origin
      ? this.#builds.get(this.#saved.get(line.of)!) ?? { obstacle: FROM_BINARY }
      : UNSEEN;
  }

  #link({ parts, options }: LoggedBuild): Captured<LaunchProgram> {
    const inputs = parts.map(({ id }) => this.get(id));
    const lacking = inputs.find((each) => "obstacle" in each);
    if (lacking) return lacking;
    const programs = inputs as LaunchProgram[];
    if (programs.every((each) => each.kind === "source")) {
      const linkFlags = textOf(options).replace(/-create-library|-enable-link-options/g, "").trim();
      return { kind: "source", units: programs.flatMap(({ units }) => units), linkFlags };
    }
    return programs.length === 1
      ? programs[0]
      : { obstacle: "its program is linked from SPIR-V modules" };
  }

  /** Takes in one line of the log. Headers are read at once, while the program waits. */
  async add(line: LoggedProgram): Promise<void> {
    switch (line.kind) {
      case "source": {
        // A length may count the terminator.
        const source = textOf(line.bytes).replaceAll("\0", "").replace(/\r\n?/g, "\n");
        return void this.#origins.set(line.id, { kind: "source", units: [{ source, flags: "" }] });
      }
      case "spirv":
        return void this.#origins.set(line.id, {
          kind: "spirv",
          module: new Uint8Array(bytesOf(line.bytes)),
          flags: "",
        });
      case "binary":
        return void this.#origins.set(line.id, { kind: "binary" });
      case "constant": {
        const origin = this.#origins.get(line.of);
        if (origin?.kind !== "spirv") return;
        const constants = {
          ...origin.constants,
          [line.number]: new Uint8Array(bytesOf(line.bytes)),
        };
        return void this.#origins.set(line.id, { ...origin, constants });
      }
      case "saved":
        return void (this.#saved.has(line.id) || this.#saved.set(line.id, line.build));
      case "build":
        return void this.#builds.set(line.id, await this.#build(line));
      case "link":
        return void this.#builds.set(line.id, this.#link(line));
    }
  }

  /** What a build has made. */
  get(build: string): Captured<LaunchProgram> {
    return this.#builds.get(build) ?? UNSEEN;
  }
}

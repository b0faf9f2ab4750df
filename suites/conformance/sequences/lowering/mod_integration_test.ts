import assert from "node:assert/strict";
import { createRandom, hostProgramInC } from "../../../../runner/mod.ts";
import { toCProgram } from "../../../../runner/reproducers/program.ts";
import { finished, start } from "../../../../testing/helpers/cli.ts";
import { scratch } from "../../../../testing/helpers/files.ts";
import { CIRCUMSTANCES } from "../circumstances.ts";
import { COMMANDS } from "../commands.ts";
import { drawMixed } from "../draw.ts";
import { MEMORY_KINDS } from "../memory_kinds.ts";
import { lower } from "./mod.ts";

Deno.test("any sequence is valid C, in which no local name hides a variable", async () => {
  using folder = scratch();
  const [commands, kinds, circumstances] = [COMMANDS, MEMORY_KINDS, CIRCUMSTANCES].map(Object.keys);
  const vocabulary = { commands, kinds, circumstances, allows: () => true };
  const traits = { alignment: 128, version: 3, isSimulator: false, pause: 1, patience: 1 };
  for (let seed = 0; seed < 24; seed++) {
    const { program } = lower(drawMixed(createRandom(seed, "C"), vocabulary, 40), traits);
    const source = hostProgramInC(program, { before: [], after: ["return verdict(1);"] });
    const heading = { device: { platform: "", name: "" }, lines: [] };
    const file = folder.file("program.c", toCProgram(source, heading));
    const flags = ["-fsyntax-only", "-Wall", "-Wshadow"];
    const { code, stderr } = await finished(start("cc", [...flags, file]));
    // The parameters of helpers and of extensions' functions use no variable of the program.
    const complaints = stderr.split(/(?=^\S+: In function)/m)
      .filter((part) =>
        !/In function .(call_|find_|paint|load|checksum)/.test(part) || /error:/.test(part)
      );
    assert.deepEqual([code, complaints.join("")], [0, ""]);
  }
});

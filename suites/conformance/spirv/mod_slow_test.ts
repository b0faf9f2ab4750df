import assert from "node:assert/strict";
import { createRandom } from "../../../runner/cases/random.ts";
import { expectCaught, finished, resultsOf, start } from "../../../testing/helpers/cli.ts";
import { ALL_DRIVERS, faultyDriver } from "../../../testing/helpers/drivers.ts";
import { scratch } from "../../../testing/helpers/files.ts";
import { EVERYTHING } from "../../../testing/helpers/rows.ts";
import { generateTree } from "../../generator/generate.ts";
import { toSpecimen } from "../../generator/specimen.ts";
import { buildModule } from "../../kit/expression/spirv_kernel.ts";
import { listOverloads } from "../../kit/expression/variants.ts";
import { times } from "../../kit/numbers/inputs.ts";
import { OPCODES } from "../../kit/spirv/numbers.ts";
import { addingModule } from "../compiler/spirv.ts";
import { BUILT_IN_CASES } from "./built_ins.ts";
import { buildGroupKernel } from "./groups.ts";
import { INSTRUCTIONS, VERSIONS } from "./instructions.ts";
import {
  buildExporting,
  DECORATED,
  IMPORTING,
  SPECIALISED,
  UNCONTRACTED,
  WITH_MODES,
} from "./module_features.ts";
import { buildPrivateArray } from "./private_array.ts";
import { buildSmallKernel } from "./small_kernel.ts";

async function expectValid(modules) {
  using folder = scratch();
  for (const [name, words] of modules) {
    Deno.writeFileSync(folder.file("module.spv"), new Uint8Array(words.buffer));
    // The rules of OpenCL 2.2 are the latest that the validator has, and take neither halves nor versions after 1.2.
    const minor = words[1] >> 8 & 0xff;
    const hasHalves = instructionsIn(words).some(({ opcode, operands }) =>
      opcode === OPCODES.TypeFloat && operands[1] === 16
    );
    const environment = minor <= 2 && !hasHalves ? "opencl2.2" : `spv1.${minor}`;
    const { code, stderr } = await finished(
      start("spirv-val", ["--target-env", environment, folder.file("module.spv")]),
    );
    assert.equal(code, 0, `${name}: ${stderr}`);
  }
}

function* instructionsIn(words) {
  for (let at = 5; at < words.length; at += words[at] >>> 16) {
    yield { opcode: words[at] & 0xffff, operands: words.subarray(at + 1) };
  }
}

function* rowModules(addressBits, wide) {
  for (const { id, expression } of BUILT_IN_CASES) {
    const variants = listOverloads(expression, { device: EVERYTHING, wide, seed: 1 }).flatMap((
      each,
    ) => each.variants);
    yield [id, buildModule(variants, addressBits)];
  }
}

function* smallModules(addressBits) {
  const kernels = {
    ...INSTRUCTIONS,
    ...VERSIONS,
    ...DECORATED,
    ...WITH_MODES,
    IMPORTING,
    SPECIALISED,
    UNCONTRACTED,
  };
  for (const [name, kernel] of Object.entries(kernels)) {
    yield [name, buildSmallKernel(kernel, addressBits)];
  }
  yield ["privateArray", buildPrivateArray(addressBits, true)];
  yield ["workGroup", buildGroupKernel("Workgroup", addressBits)];
  yield ["subGroup", buildGroupKernel("Subgroup", addressBits)];
  yield ["exporting", buildExporting(addressBits)];
  yield ["adding", addingModule(addressBits, 1)];
}

function generatedModules(count) {
  const capabilities = {
    without: ["large-groups", "long-loops"],
    avoided: [],
    groupSize: 8,
    groupSides: [8, 8, 8],
    addressBits: 64,
    always: ["spirv"],
    languageFlag: "",
    subGroupPragma: "",
  };
  return times(count, (seed) => {
    const { module } = toSpecimen(
      generateTree(createRandom(seed, "kernel"), capabilities),
      capabilities,
    );
    return [`seed ${seed}`, Uint32Array.from(module)];
  });
}

Deno.test("the modules of all rows are valid, at every type and width", () =>
  expectValid(rowModules(64, true)));

Deno.test("the directed modules are valid, for 32 and 64 bits", () =>
  expectValid([...smallModules(32), ...smallModules(64)]));

Deno.test("generated modules are valid, and most have phi nodes", async () => {
  const modules = generatedModules(150);
  await expectValid(modules);
  assert.ok(
    modules.filter(([, words]) =>
      instructionsIn(words).some(({ opcode }) => opcode === OPCODES.Phi)
    ).length > 100,
  );
});

for (const driver of ["intel", "pocl7"]) {
  Deno.test(`on ${driver}, a quick run has 100 opcodes and 100 instructions of OpenCL.std`, {
    ignore: !ALL_DRIVERS,
  }, async () => {
    using folder = scratch();
    const results = await resultsOf("spirv", {
      driver,
      faults: [{ at: "module", do: "save", text: folder.path }],
    });
    const others = results.filter(({ outcome, known }) => outcome !== "pass" && !known);
    assert.deepEqual(
      others.map(({ id, outcome }) => `${outcome} ${id}`),
      driver === "pocl7" ? ["skip spirv/convert/half"] : [],
    );
    const all = Array.from(
      Deno.readDirSync(folder.path),
      (
        { name },
      ) => [...instructionsIn(new Uint32Array(Deno.readFileSync(folder.file(name)).buffer))],
    ).flat();
    const opcodes = new Set(all.map(({ opcode }) => opcode));
    const standard = new Set(
      all.filter(({ opcode }) => opcode === OPCODES.ExtInst).map(({ operands }) => operands[3]),
    );
    assert.ok(opcodes.size >= 100 && standard.size >= 100, `${opcodes.size} and ${standard.size}`);
    console.log(`${opcodes.size} opcodes, ${standard.size} instructions of OpenCL.std`);
  });
}

/** A fault that gives each instruction of one kind the opcode of another. */
const confusing = (from, to) => ({
  at: "module",
  do: "confuse",
  match: OPCODES[from],
  value: OPCODES[to],
});

const CONFUSIONS = [
  ["versions/1.0", "IAdd", "ISub"],
  ["instructions/modulus", "SMod", "SRem"],
  ["instructions/floatModulus", "FMod", "FRem"],
  ["groups/Workgroup/GroupSMin", "GroupSMin", "GroupUMin"],
  ["groups/Subgroup/GroupAll", "GroupAll", "GroupAny"],
  ["specialization/defaults", "SpecConstantTrue", "SpecConstantFalse"],
  ["decorations/parameters", "IMul", "IAdd"],
  ["executionModes/ContractionOff", "FSub", "FAdd"],
  ["linkage/objects", "IMul", "IAdd"],
  ["generated/part=1", "IAdd", "BitwiseXor"],
  ["generated/part=2", "IMul", "IAdd"],
  ["relational/isless", "FUnordGreaterThanEqual", "FOrdGreaterThanEqual"],
];

for (const [name, from, to] of CONFUSIONS) {
  Deno.test(`spirv/${name} notices ${to} for ${from}`, { ignore: !ALL_DRIVERS }, async () => {
    await expectCaught(`spirv/${name}`, { driver: "intel", faults: [confusing(from, to)] });
  });
}

Deno.test("a reproducer carries its module", { ignore: !ALL_DRIVERS }, async () => {
  using folder = scratch();
  const faults = [confusing("SMod", "SRem")];
  await expectCaught(`spirv/instructions/modulus --repro ${folder.path}`, {
    driver: "intel",
    faults,
  });
  const [{ name }] = Deno.readDirSync(folder.path);
  const program = folder.file("program");
  assert.equal(
    (await finished(
      start("cc", ["-Wall", "-Werror", folder.file(name), "-o", program, "-lOpenCL"]),
    )).code,
    0,
  );
  assert.equal((await finished(start(program, [], { driver: "intel" }))).code, 0);
  assert.equal(
    (await finished(
      start(program, [], { driver: "intel", faults, env: { LD_PRELOAD: faultyDriver() } }),
    )).code,
    1,
  );
});

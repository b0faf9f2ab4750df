import assert from "node:assert/strict";
import { CL } from "../../mod.ts";
import { assertRefused, clbench, deno, MAIN } from "../../testing/helpers/cli.ts";
import { claiming, DRIVERS, rewriting } from "../../testing/helpers/drivers.ts";
import { compile, ROOT, scratch } from "../../testing/helpers/files.ts";

const POCL = Deno.readTextFileSync(DRIVERS.pocl.OCL_ICD_VENDORS);
const BROKEN = `${ROOT}/testing/faults/broken_icd.c`;

async function assertDoctor(status, setting, ...patterns) {
  const { code, stdout } = await clbench(["doctor", "--timeout", "5"], setting);
  for (const pattern of patterns) assert.match(stdout, pattern);
  assert.equal(code, status, stdout);
}

Deno.test("doctor: a healthy machine", () =>
  assertDoctor(0, {}, /runs a kernel/, /1 usable device, 0 problems/));

Deno.test("doctor: no loader; run gives the same diagnosis, and list needs no driver", async () => {
  const env = { CLBENCH_LIBRARY: "libabsent.so" };
  await assertDoctor(3, { env }, /no OpenCL loader.*libabsent\.so/);
  const { code, stderr } = await clbench([], { env });
  assert.match(stderr, /no OpenCL loader.*libabsent\.so/);
  assert.deepEqual([code, (await clbench(["list"], { env })).code], [3, 0]);
});

Deno.test("doctor: a loader with no driver", async () => {
  using folder = scratch();
  await assertDoctor(
    3,
    { env: { OCL_ICD_VENDORS: folder.path } },
    /error -1001/,
    /pocl-opencl-icd/,
  );
});

Deno.test("doctor: names the missing library, the one that it needs, and a stray CR", async () => {
  using folder = scratch();
  const needed = compile(folder.file("libneeded.so"), folder.file("empty.c", ""));
  const needy = compile(
    folder.file("needy.so"),
    BROKEN,
    "-Wl,--no-as-needed",
    `-L${folder.path}`,
    "-lneeded",
  );
  Deno.removeSync(needed);
  folder.file("a.icd", "libabsent.so.1\n");
  folder.file("b.icd", needy);
  folder.file("c.icd", `${POCL.trim()}\r\n`);
  await assertDoctor(
    3,
    { env: { OCL_ICD_VENDORS: folder.path, OCL_ICD_FILENAMES: "libnamed.so" } },
    /a\.icd: its library libabsent\.so\.1 is missing/,
    /b\.icd: .*needs libneeded\.so, which is missing/,
    /c\.icd: .*stray space or line ending/,
    /OCL_ICD_FILENAMES: its library libnamed\.so is missing/,
  );
});

Deno.test("doctor: a driver that is registered twice is one device", async () => {
  using folder = scratch();
  for (const name of ["a.icd", "b.icd"]) folder.file(name, POCL);
  await assertDoctor(0, { env: { OCL_ICD_VENDORS: folder.path } }, /1 usable device, 0 problems/);
});

Deno.test("doctor: a platform without devices", () =>
  assertDoctor(
    3,
    { driver: "rusticl", env: { RUSTICL_ENABLE: "" } },
    /has no device\n +Set RUSTICL_ENABLE/,
  ));

Deno.test("doctor: a device that computes wrongly", () =>
  assertDoctor(3, { faults: [rewriting("*= 3", "*= 2")] }, /cannot run a kernel: .*14 × 3 as 28/));

for (const [verb, flags] of [["crashes", []], ["hangs", ["-DHANG"]]]) {
  Deno.test(`a driver that ${verb} while listing is named, and leaves the others usable`, async () => {
    using folder = scratch();
    folder.file("broken.icd", compile(folder.file("broken.so"), BROKEN, ...flags));
    folder.file("pocl.icd", POCL);
    const env = { OCL_ICD_VENDORS: folder.path };
    const [{ code, stderr }] = await Promise.all([
      clbench(["queue/profiling", "--timeout", "5"], { env }),
      assertDoctor(
        1,
        { env },
        new RegExp(`broken\\.icd: .*${verb} while`),
        /1 usable device, 1 problem\b/,
      ),
    ]);
    assert.match(stderr, /warning: .*broken\.icd is left out/);
    assert.equal(code, 0);
  });
}

Deno.test("missing permissions are named as flags", async () => {
  const refused = await deno([
    "run",
    "--allow-read",
    "--allow-env",
    "--allow-run=ls",
    MAIN,
    "doctor",
  ]);
  assertRefused(refused, /add --allow-ffi --allow-run --allow-write --allow-sys/);
});

Deno.test("blank, huge and non-UTF-8 strings work, and twins stay apart", async () => {
  const faults = [
    { at: "devices", do: "twin" },
    claiming(CL.DRIVER_VERSION, " "),
    { ...claiming(CL.DEVICE_NAME, "\x1b[2JTwin"), value: 70_000 },
    { ...claiming(CL.DEVICE_EXTENSIONS, " cl_khr_fp64"), value: 1 << 20 },
  ];
  const listed = await clbench(["devices", "--json", "-"], { faults });
  const { devices } = JSON.parse(listed.stdout).platforms[0];
  assert.deepEqual(devices.map(({ id, info }) => [id, info.extensions.at(-1)]), [
    ["0:0", "cl_khr_fp64"],
    ["0:1", "cl_khr_fp64"],
  ]);
  assert.ok(listed.stderr.includes("\\x1b[2JTwin") && !listed.stderr.includes("\x1b"));

  const run = (device) => clbench(["queue/profiling", "--device", device], { faults });
  const ambiguous = await run("twin");
  const absent = await run("gpu");
  const second = await run("0:1");
  assert.deepEqual([ambiguous.code, absent.code, second.code], [2, 3, 0]);
  for (const { stderr } of [ambiguous, absent]) {
    assert.match(stderr, /choose from:\n +0:0 .*\n +0:1 /);
  }
});

Deno.test("doctor: reads the variables as this loader does", async () => {
  await assertDoctor(0, { env: { OCL_ICD_VENDORS: "pocl.icd" } }, /1 usable device, 0 problems/);
  const env = { OCL_ICD_FILENAMES: DRIVERS.oclgrind.OCL_ICD_VENDORS };
  await assertDoctor(
    1,
    { env },
    /OCL_ICD_FILENAMES: this loader ignores the variable/,
    /1 problem\b/,
  );
});

Deno.test("doctor: an error is not called a crash", () =>
  assertDoctor(
    3,
    { faults: [{ at: "platforms", do: "error", value: CL.OUT_OF_HOST_MEMORY }] },
    /returns an error while devices are listed: .*CL_OUT_OF_HOST_MEMORY/,
  ));

Deno.test("a driver that another one hides is loaded alone, with a warning", async () => {
  using folder = scratch();
  folder.file("pocl.icd", POCL);
  folder.file("oclgrind.icd", DRIVERS.oclgrind.OCL_ICD_VENDORS);
  const setting = {
    env: { OCL_ICD_VENDORS: folder.path },
    faults: [{ at: "platforms", do: "clash" }],
  };
  const { stdout } = await clbench(
    "queue/events --memory 1MiB --device all --json -".split(" "),
    setting,
  );
  const { devices, results, warnings } = JSON.parse(stdout);
  assert.deepEqual(devices.map(({ type }) => type).sort(), ["cpu", "simulator"]);
  assert.deepEqual(results.map(({ outcome }) => outcome), ["pass", "pass"]);
  assert.match(warnings.join(), /\.icd loses its device beside the other drivers/);
});

import { CL } from "../../../mod.ts";
import { expectAll } from "../../../testing/helpers/cli.ts";
import { claiming } from "../../../testing/helpers/drivers.ts";

const BELOW = /is below the specification's minimum/;
const USERS = {
  DEVICE_MAX_MEM_ALLOC_SIZE:
    "allocations/*/buffer queue/events half/vstorea_half images/1D compute/int memory/delta",
  DEVICE_IMAGE2D_MAX_WIDTH: "allocations/*/image2d_read images/2D bandwidth/image",
  DEVICE_MAX_WRITE_IMAGE_ARGS: "allocations/multiple/image2d_write",
  DEVICE_IMAGE_MAX_ARRAY_SIZE: "images/1Darray",
  DEVICE_LOCAL_MEM_SIZE: "bandwidth/local",
  DEVICE_MAX_COMPUTE_UNITS: "compute/int",
};

for (const [query, cases] of Object.entries(USERS)) {
  Deno.test(`${query} of 0 fails the cases that rest on it`, () =>
    expectAll("fail", cases, [claiming(CL[query], 0)], BELOW));
}

Deno.test("the minimum depends on the version and the profile", async () => {
  const width = (value, ...more) => [claiming(CL.DEVICE_IMAGE2D_MAX_WIDTH, value), ...more];
  const old = claiming(CL.DEVICE_VERSION, "OpenCL 1.2 x");
  const embedded = claiming(CL.DEVICE_PROFILE, "EMBEDDED_PROFILE");
  const line = "api/minimums --subcase image2dMaxWidth";
  await expectAll("fail", line, width(16383), BELOW);
  await expectAll("pass", line, width(8192, old));
  await expectAll("pass", line, width(2048, embedded));
  await expectAll("skip", "images/3D", [old, embedded, claiming(CL.DEVICE_IMAGE3D_MAX_WIDTH, 0)]);
});

Deno.test("other cases work with a limit that is below the minimum", () =>
  expectAll(
    "pass",
    "images/1D images/2D allocations/single/image2d_read bandwidth/image bandwidth/local integer/abs --memory 64MiB",
    [
      claiming(CL.DEVICE_IMAGE2D_MAX_WIDTH, 8192),
      claiming(CL.DEVICE_IMAGE2D_MAX_HEIGHT, 1000),
      claiming(CL.DEVICE_LOCAL_MEM_SIZE, 4096),
    ],
  ));

import assert from "node:assert/strict";
import { fc } from "../../../testing/helpers/deps.ts";
import { scratch } from "../../../testing/helpers/files.ts";
import { fixedCost, halfPeakSize } from "./curve.ts";
import { completeLink, judgeLink, linkLimit, sysfsLink } from "./link.ts";

function judged(link, rate) {
  const said = [];
  judgeLink(
    { note: (text) => said.push(text), warn: (text) => said.push(text), remarks: {} },
    link,
    rate,
    1,
  );
  return said;
}

Deno.test("the limits are those of PCIe", () => {
  const limits = [1, 2, 3, 4, 5].map((generation) =>
    linkLimit({ generation, width: 16 }).toFixed(1)
  );
  assert.deepEqual(limits, ["4.0", "8.0", "15.8", "31.5", "63.0"]);
});

Deno.test("a link from sysfs gives the share, and a warning if it is narrow or slow", () => {
  using folder = scratch();
  assert.equal(sysfsLink(folder.path), undefined);
  const link = (speed, width) => {
    for (const end of ["port", "port/gpu"]) {
      folder.file(`${end}/max_link_speed`, "16.0 GT/s PCIe\n");
      folder.file(`${end}/max_link_width`, "16\n");
      folder.file(`${end}/current_link_speed`, `${speed}\n`);
      folder.file(`${end}/current_link_width`, `${width}\n`);
    }
    return sysfsLink(folder.file("port/gpu"));
  };
  assert.deepEqual(judged(link("16.0 GT/s PCIe", 16), 25.2), [
    "80% of the 31.5 GB/s of PCIe 4.0 x16",
  ]);
  assert.match(
    judged(link("16.0 GT/s PCIe", 8), 12)[1],
    /runs as PCIe 4.0 x8, but it can do PCIe 4.0 x16/,
  );
  assert.match(judged(link("8.0 GT/s PCIe", 16), 12)[1], /runs as PCIe 3.0 x16/);
  assert.deepEqual(judged(link("2.5 GT/s PCIe", 1), 400), []);
  assert.equal(link("Unknown", 0), undefined);
});

Deno.test("the fixed cost and the half-peak size of a modelled link are recovered", () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 5, max: 50 }),
      fc.integer({ min: 5, max: 60 }),
      (micros, peak) => {
        const curve = Array.from({ length: 9 }, (_, n) => 4096 * 4 ** n)
          .map((size) => ({ size, rate: size / (1e3 * micros + size / peak) }));
        assert.ok(Math.abs(fixedCost(curve) / micros - 1) < 0.01);
        assert.ok(Math.abs(halfPeakSize(curve) / (1e3 * micros * peak) - 1) < 0.06);
      },
    ),
  );
});

Deno.test("a link that runs as well as both of its ends can is not degraded", () => {
  const end = fc.record({ speed: fc.constantFrom(8, 16, 32), width: fc.constantFrom(4, 8, 16) });
  fc.assert(fc.property(end, end, fc.boolean(), (port, gpu, isPortHidden) => {
    using folder = scratch();
    for (const [path, best] of [["port/gpu", gpu], ...isPortHidden ? [] : [["port", port]]]) {
      for (const name of ["speed", "width"]) {
        folder.file(`${path}/max_link_${name}`, `${best[name]}`);
        folder.file(`${path}/current_link_${name}`, `${Math.min(port[name], gpu[name])}`);
      }
    }
    assert.equal(judged(sysfsLink(folder.file("port/gpu")), 1).length, 1);
  }));
});

Deno.test("behind a card's own switch, the link is the slot's", () => {
  using folder = scratch();
  const widths = { "root": 4, "root/up": 4, "root/up/down": 16, "root/up/down/gpu": 16 };
  for (const [path, width] of Object.entries(widths)) {
    for (const which of ["max", "current"]) folder.file(`${path}/${which}_link_speed`, "16.0 GT/s");
    folder.file(`${path}/max_link_width`, "16");
    folder.file(`${path}/current_link_width`, `${width}`);
  }
  Deno.symlinkSync(folder.file("root/up/down/gpu"), folder.file("devices/gpu"));
  assert.match(judged(sysfsLink(folder.file("devices/gpu")), 6)[1], /runs as PCIe 4.0 x4, but/);
});

Deno.test("the inner hops of an Intel Arc, which claim 2.5 GT/s x1, are left out", () => {
  using folder = scratch();
  const hops = {
    "root": [16, 16, 8],
    "root/up/down": [2.5, 1, 1],
    "root/up/down/gpu": [2.5, 1, 1],
  };
  for (const [path, [speed, best, width]] of Object.entries(hops)) {
    for (const which of ["max", "current"]) {
      folder.file(`${path}/${which}_link_speed`, `${speed.toFixed(1)} GT/s PCIe`);
    }
    folder.file(`${path}/max_link_width`, `${best}`);
    folder.file(`${path}/current_link_width`, `${width}`);
  }
  for (const name of ["speed", "width"]) {
    for (const which of ["max", "current"]) {
      folder.file(`root/up/${which}_link_${name}`, folder.read(`root/${which}_link_${name}`));
    }
  }
  assert.match(
    judged(sysfsLink(folder.file("root/up/down/gpu")), 12)[1],
    /runs as PCIe 4.0 x8, but/,
  );
});

/** Writes the speed and the width that each end has now, and at best. */
function writeEnds(folder, ends) {
  for (const [path, [speed, width, bestSpeed, bestWidth]] of Object.entries(ends)) {
    folder.file(`${path}/current_link_speed`, `${speed}`);
    folder.file(`${path}/current_link_width`, `${width}`);
    folder.file(`${path}/max_link_speed`, `${bestSpeed}`);
    folder.file(`${path}/max_link_width`, `${bestWidth}`);
  }
}

const behindSwitch = (uplink, own) => ({
  "root": uplink,
  "root/up": uplink,
  "root/up/down": own,
  "root/up/down/gpu": own,
});

Deno.test("a degraded link beyond a switch is reported, though NVML sees a sound one", () => {
  using folder = scratch();
  const link = { generation: 4, width: 16 };
  const said = (uplink) => {
    writeEnds(folder, behindSwitch(uplink, [16, 16, 16, 16]));
    return judged(completeLink({ current: link, best: link }, folder.file("root/up/down/gpu")), 6);
  };
  assert.match(said([16, 4, 16, 16])[1], /runs as PCIe 4.0 x4, but it can do PCIe 4.0 x16/);
  assert.deepEqual(said([16, 16, 16, 16]), ["19% of the 31.5 GB/s of PCIe 4.0 x16"]);
});

Deno.test("an older slot lowers the maximum that NVML gives", () => {
  using folder = scratch();
  writeEnds(folder, { "port": [8, 16, 8, 16], "port/gpu": [8, 16, 16, 16] });
  const own = { current: { generation: 3, width: 16 }, best: { generation: 4, width: 16 } };
  assert.equal(judged(completeLink(own, folder.file("port/gpu")), 6).length, 1);
});

Deno.test("a sound link hides no degraded one that is as slow", () => {
  using folder = scratch();
  writeEnds(folder, behindSwitch([16, 8, 16, 16], [8, 16, 8, 16]));
  assert.match(judged(sysfsLink(folder.file("root/up/down/gpu")), 6)[1], /4.0 x8, but/);
});

/** The clocks that timestamps are read from. */
import type { Device } from "../../../ffi/mod.ts";
import { type Fixture, sleep, tolerance } from "../../../runner/mod.ts";
import { expectThat } from "../../kit/checks/expect.ts";
import { needsVersion } from "../../kit/device/requirements.ts";

const PAUSE_MILLISECONDS = 30;

/** The reason to skip what needs the device's and the host's timers. */
export const needsTimers = (device: Device): string | false =>
  needsVersion(device, 2.1) ||
  device.platform.info("hostTimerResolution") === 0 && "the platform has no host timer";

/** A command's timestamps lie between two readings of the device's clock, and both clocks keep time. */
export function checkTimers(t: Fixture): void {
  const { device } = t;
  const queue = t.context.createQueue({ profiling: true });
  const buffer = t.context.createBuffer(1024);
  const opened = performance.now();
  const before = device.times();
  const event = queue.fill(buffer, Uint8Array.of(1), { event: true });
  event.wait();
  sleep(PAUSE_MILLISECONDS);
  const host = device.hostTime();
  sleep(PAUSE_MILLISECONDS);
  const after = device.times();
  const most = performance.now() - opened;

  const milliseconds = (from: bigint, to: bigint): number => Number(to - from) / 1e6;
  function expectSpan(what: string, span: number, least: number): void {
    const holds = span >= least - tolerance(least) && span <= most + tolerance(most);
    expectThat(t, `the time ${what}`, `${span} ms`, holds, `${least} to ${Math.ceil(most)} ms`);
  }
  expectSpan(
    "that the device's clock counts",
    milliseconds(before.device, after.device),
    2 * PAUSE_MILLISECONDS,
  );
  expectSpan(
    "from a reading of both clocks to one of the host's",
    milliseconds(before.host, host),
    PAUSE_MILLISECONDS,
  );
  expectSpan(
    "from a reading of the host's clock to one of both",
    milliseconds(host, after.host),
    PAUSE_MILLISECONDS,
  );
  expectSpan(
    "from a command's end to a reading of the device's clock",
    milliseconds(event.profile().end, after.device),
    2 * PAUSE_MILLISECONDS,
  );
}

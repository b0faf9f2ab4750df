/**
 * Patterns in large blocks of host memory. One JavaScript thread manages about 2 GB/s, which would take
 * ten times as long as the transfers being measured, so the data is relayed through the device.
 */
import { Failure, type Fixture, MiB } from "../../../runner/mod.ts";
import { Inspector, paint } from "./painter.ts";
import { asWords, paintHost, type Pattern, verifyHost, wordAt } from "./pattern.ts";

/** The relay's buffer: a multiple of any addends' period. Up to two of these the host does by itself. */
const STAGE = 16 * MiB;
/** The host checks every n-th word itself, in case the faults of a read and a write cancel out. */
const SPOT_CHECK = 4099;

function* stages(bytes: Uint8Array): Generator<{ piece: Uint8Array; skipped: number }> {
  for (let at = 0; at < bytes.length; at += STAGE) {
    yield { piece: bytes.subarray(at, at + STAGE), skipped: at / 4 };
  }
}

function passesSpotCheck(bytes: Uint8Array, pattern: Pattern): boolean {
  const words = asWords(bytes);
  for (let i = 0; i < words.length; i += SPOT_CHECK) {
    if (words[i] >>> 0 !== wordAt(pattern, i)) return false;
  }
  return true;
}

/** Writes the pattern of `seed` into host memory. A fault on the way shows here or when it is verified. */
export function paintBlock(t: Fixture, bytes: Uint8Array, seed: number): void {
  if (bytes.length <= 2 * STAGE) return paintHost(bytes, seed);
  using stage = t.context.createBuffer(STAGE);
  for (const { piece, skipped } of stages(bytes)) {
    paint(t, stage, seed + skipped, { size: piece.length });
    t.queue.read(stage, piece);
  }
  if (!passesSpotCheck(bytes, { seed })) verifyHost("the test data read", bytes, { seed });
}

/** Fails the case unless every word of host memory is as the pattern says. */
export function verifyBlock(t: Fixture, what: string, bytes: Uint8Array, pattern: Pattern): void {
  if (bytes.length <= 2 * STAGE) return verifyHost(what, bytes, pattern);
  using scope = t.context.scope();
  const queue = scope.createQueue();
  const stage = scope.createBuffer(STAGE);
  const inspector = new Inspector(t, queue);
  let intact = passesSpotCheck(bytes, pattern);
  for (const { piece, skipped } of stages(bytes)) {
    queue.write(stage, piece);
    const part = { ...pattern, seed: pattern.seed + skipped };
    intact &&= inspector.holds(stage, part, { size: piece.length });
  }
  if (intact) return;
  verifyHost(what, bytes, pattern);
  throw new Failure(
    `${what} is right on the host, but wrong once written to the device to be checked`,
    [],
    { kind: "wrong-value", corruption: true },
  );
}

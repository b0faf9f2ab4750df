/** Comparing what a device gave with what it should have. */
import { type Fixture, formatCount, formatNumber, type Mismatch } from "../../runner/mod.ts";

const MOST_EXAMPLES = 4;

/** Fails unless a value is the expected one. */
export function expectValue(t: Fixture, what: string, expected: unknown, actual: unknown): void {
  if (String(expected) === String(actual)) return;
  t.fail(`${what} is ${actual}, not ${expected}`, [
    { what, expected: String(expected), actual: String(actual) },
  ]);
}

/** Fails unless each value is the expected one, where one is expected. `place` names an index. */
export function expectValues<V>(
  t: Fixture,
  what: string,
  expected: ArrayLike<V | undefined>,
  actual: ArrayLike<V>,
  place: (index: number) => string = (index) => `index ${index}`,
): void {
  const examples: Mismatch[] = [];
  let wrong = 0;
  for (let n = 0; n < expected.length; n++) {
    if (expected[n] === undefined || Object.is(expected[n], actual[n])) continue;
    if (wrong++ >= MOST_EXAMPLES) continue;
    examples.push({ what: place(n), expected: String(expected[n]), actual: String(actual[n]) });
  }
  if (wrong === 0) return;
  const [first] = examples;
  t.fail(
    `${what}: ${formatNumber(wrong)} of ${formatCount(expected.length, "value")} wrong; ` +
      `${first.what} is ${first.actual}, not ${first.expected}`,
    examples,
  );
}

/** So many seeded bytes. */
export function randomBytes(t: Fixture, count: number): Uint8Array<ArrayBuffer> {
  const words = Uint32Array.from({ length: Math.ceil(count / 4) }, () => t.random.uint32());
  return new Uint8Array(words.buffer, 0, count);
}

import assert from "node:assert/strict";
import { signTail, studentQuantile, trimmedMean } from "../../base/statistics.ts";
import { createRandom } from "../cases/random.ts";
import { sameDevice } from "./baseline.ts";
import { readAgainst } from "./options.ts";
import { judgeRatio, logRatioOf, needsRound } from "./ratio.ts";

Deno.test("Student's quantiles are those of the tables", () => {
  const known = [[0.025, 1, 12.706], [0.025, 2, 4.303], [0.025, 9, 2.262], [0.0005, 30, 3.646]];
  for (const [tail, degrees, value] of known) {
    assert.equal(Number(studentQuantile(tail, degrees).toFixed(3)), value);
  }
});

Deno.test("one wild round in eight does not move the mean", () => {
  assert.equal(trimmedMean([1, 2, 3, 4, 5, 6, 7, 1e9]).mean, 4.5);
});

Deno.test("a ratio is of speeds, and pairs the samples that were taken together", () => {
  const figure = (better, samples) => ({ better, samples, value: samples[0] });
  const ratio = (better) =>
    Math.exp(logRatioOf(figure(better, [9, 90, 3]), figure(better, [10, 100, 1])));
  assert.deepEqual(["higher", "lower"].map((better) => ratio(better).toFixed(3)), [
    "0.900",
    "1.111",
  ]);
});

/** The last ratio of a figure that gets as many rounds as it needs. */
function lastRatio(nextLogRatio, criteria, time) {
  const logs = [];
  let ratio;
  while (needsRound(ratio, criteria, time)) {
    logs.push(nextLogRatio());
    if (logs.length > 1) ratio = judgeRatio(logs, criteria);
  }
  return ratio;
}

/** The last ratio of a figure whose rounds scatter by `noise` around `truth`, now and then five times as far. */
function simulate(random, truth, noise, criteria, time = "default") {
  const normal = () =>
    Math.sqrt(-2 * Math.log(1 - random.float())) * Math.cos(2 * Math.PI * random.float());
  const logRatio = () => Math.log(truth) + noise * normal() * (random.float() < 0.05 ? 5 : 1);
  return lastRatio(logRatio, criteria, time);
}

const share = (length, test) => Array.from({ length }).filter(test).length / length;

Deno.test("equal drivers seldom raise an alarm, however noisy and however many the figures", () => {
  const random = createRandom(1, "equal");
  for (const [figures, runs] of [[1, 600], [30, 40]]) {
    const hasAlarm = () =>
      Array.from({ length: figures }, () => simulate(random, 1, 0.15, { threshold: 0.01, figures }))
        .some(({ verdict }) => verdict === "slower");
    assert.ok(share(runs, hasAlarm) <= 0.05, `${figures} figures`);
  }
});

Deno.test("equal drivers seldom raise an alarm where each worker is either quick or slow", () => {
  const random = createRandom(1, "two speeds");
  const criteria = { threshold: 0.05, figures: 30 };
  const logSpeed = () => Math.log(random.integer(0, 1) ? 1 : 0.4) + 0.005 * random.float();
  const isSlower = () =>
    lastRatio(() => logSpeed() - logSpeed(), criteria, "none").verdict === "slower";
  assert.ok(share(60, () => share(criteria.figures, isSlower) > 0) <= 0.05);
});

Deno.test("the sign test gives the tail of a fair coin's tosses", () => {
  assert.deepEqual([6, 5, 0].map((heads) => signTail(heads, 6)), [1 / 64, 7 / 64, 1]);
});

Deno.test("a slowdown of twice the threshold is found, and a speed-up never is", () => {
  const random = createRandom(1, "slower");
  const criteria = { threshold: 0.05, figures: 200 };
  const found = (truth) =>
    share(200, () => simulate(random, truth, 0.04, criteria).verdict === "slower");
  assert.ok(found(0.9) >= 0.95);
  assert.equal(found(1.1), 0);
});

Deno.test("a gross slowdown is found even once time is up, and given time settles equal drivers", () => {
  const random = createRandom(1, "time");
  const criteria = { threshold: 0.05, figures: 200 };
  const shareOf = (verdict, truth, noise, time) =>
    share(200, () => simulate(random, truth, noise, criteria, time).verdict === verdict);
  assert.ok(shareOf("slower", 0.2, 0.1, "none") >= 0.9);
  assert.ok(shareOf("not slower", 1, 0.04, "given") >= 0.99);
});

Deno.test("the interval of a given number of rounds holds the truth 19 times in 20", () => {
  const random = createRandom(1, "interval");
  const holds = () => {
    const logs = Array.from({ length: 10 }, () => 0.1 * (random.float() + random.float() - 1));
    const { low, high } = judgeRatio(logs, { threshold: 0.05, figures: 1 });
    return low <= 1 && 1 <= high;
  };
  assert.ok(Math.abs(share(1000, holds) - 0.95) < 0.02);
});

Deno.test("variables are read as users type them", () => {
  const { env } = readAgainst({ against: ` A=1\tB='two words'  C="it's" D=C:\\old\\ E= F=a=b ` });
  assert.deepEqual(env, { A: "1", B: "two words", C: "it's", D: "C:\\old\\", E: "", F: "a=b" });
  for (const against of ["old/", "A=two words", "A='open", " ", {}, { A: 1 }, { "A=": "1" }]) {
    assert.throws(() => readAgainst({ against }), { name: "InputError" });
  }
  assert.throws(() => readAgainst({ threshold: 0.1 }), /--threshold needs --against/);
});

Deno.test("the baseline is the same card, whatever its driver calls it, and never another", () => {
  const card = (name, pci, type = "gpu") => ({ name, pci, type, platform: "p", id: name });
  const own = card("new name", "0000:02:00.0");
  const same = card("old name", own.pci);
  assert.equal(sameDevice(own, [card("new name", "0000:01:00.0"), same]), same);
  assert.equal(
    sameDevice(own, [card("new name", "0000:01:00.0"), card("x", undefined, "cpu")]),
    undefined,
  );
});

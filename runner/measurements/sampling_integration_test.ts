import assert from "node:assert/strict";
import { MAIN, resultsOf } from "../../testing/helpers/cli.ts";
import { scratch } from "../../testing/helpers/files.ts";

/** The figures of a user's measurements, which may replace `performance.now` with a clock of their own. */
async function figuresOf(declarations, setting) {
  using folder = scratch();
  const source =
    `import { measure, suite } from "${MAIN}"; export default suite("mine", [${declarations}]);`;
  const results = await resultsOf(`mine --suite ${folder.file("mine.ts", source)}`, setting);
  return results.map(({ metrics: [figure], message }) =>
    figure ? `${figure.value} ${figure.unit}` : message
  );
}

Deno.test("a run of 20 ms gives exactly its figure, however long reset and verify take", async () => {
  const timed = (name, amount) =>
    `measure("${name}", { setup() {
       let now = 0;
       performance.now = () => now;
       return { ${name}: ${amount}, reset: () => now += 300, run: () => now += 20, verify: () => now += 500 };
     } })`;
  assert.deepEqual(
    await figuresOf([timed("bytes", 1e9), timed("operations", 4e9), timed("calls", 100)]),
    ["50 GB/s", "200 Gop/s", "200 µs"],
  );
});

Deno.test("an early clFinish inflates no figure, on rusticl or planted", async () => {
  // On this clock a run takes 1 ms until its command has really completed, and 20 ms from then on.
  const declaration = `measure("fill", { setup(t) {
    const buffer = t.context.createBuffer(2 ** 26);
    let base = 0, event;
    performance.now = () => base + (!event ? 0 : event.complete ? 20 : 1);
    return {
      bytes: 1e9,
      run() {
        event = t.queue.fill(buffer, Uint8Array.of(1), { event: true });
        t.queue.flush();
      },
      verify: () => void (base += 20, event = undefined),
    };
  } })`;
  for (const setting of [{ driver: "rusticl" }, { faults: [{ at: "finish", do: "early" }] }]) {
    assert.deepEqual(await figuresOf(declaration, setting), ["50 GB/s"]);
  }
});

Deno.test("hasArrived stops the clock before any other call, but only if it says so", async () => {
  // On this clock a run takes 20 ms, a marker 4 ms more, and clFinish 1 ms.
  const declare = (answer) =>
    `measure("${answer}", { setup({ queue, context }) {
      const buffer = context.createBuffer(4);
      const marker = queue.marker.bind(queue);
      const finish = queue.finish.bind(queue);
      let now = 0;
      performance.now = () => now;
      queue.marker = () => (now += 4, marker());
      queue.finish = () => (now += 1, finish());
      return {
        bytes: 1e9,
        run: () => (now += 20, queue.read(buffer, new Uint8Array(4))),
        hasArrived: () => ${answer},
        verify: () => true,
      };
    } })`;
  assert.deepEqual(await figuresOf([true, false].map(declare)), ["50 GB/s", "40 GB/s"]);
});

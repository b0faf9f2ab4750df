import assert from "node:assert/strict";
import { fc } from "../../testing/helpers/deps.ts";
import { schedule } from "./schedule.ts";

Deno.test("every task is judged once, within every limit, and lone tasks have the machine", () => {
  const limits = fc.array(fc.constantFrom(1, 2, Infinity), { minLength: 1, maxLength: 3 });
  const entries = fc.array(
    fc.record({
      id: fc.constantFrom("a/case", "b/case"),
      parallel: fc.boolean(),
      crowded: fc.boolean(),
      turns: fc.nat(5),
    }),
  );
  return fc.assert(
    fc.asyncProperty(
      limits,
      entries,
      fc.integer({ min: 1, max: 5 }),
      async (limits, entries, jobs) => {
        const targets = limits.map((mostWorkers) => ({ mostWorkers, identity: { type: "cpu" } }));
        const tasks = targets.flatMap((target) => entries.map((entry) => ({ entry, target })));
        const running = new Map();
        const judged = [];
        await schedule(tasks, jobs, async (task, workers) => {
          running.set(task, workers);
          assert.ok(workers <= jobs && (task.entry.parallel || workers === 1));
          assert.ok(running.size <= Math.min(...running.values()));
          assert.ok(
            [...running.keys()].filter(({ target }) => target === task.target).length <=
              task.target.mostWorkers,
          );
          for (let turn = 0; turn < task.entry.turns; turn++) await null;
          running.delete(task);
          return !(task.entry.crowded && workers > 1) && judged.push(task) > 0;
        }, () => assert.equal(running.size, 0));
        assert.deepEqual([judged.length, new Set(judged).size], [tasks.length, tasks.length]);
      },
    ),
  );
});

Deno.test("workers spread over the suites, and take each suite's cases in order", async () => {
  const target = { mostWorkers: Infinity, identity: { type: "cpu" } };
  const tasks = ["a/1", "a/2", "a/3", "b/1", "b/2", "c/1"]
    .map((id) => ({ entry: { id, parallel: true }, target }));
  const begun = [];
  await schedule(tasks, 5, ({ entry }) => Promise.resolve(begun.push(entry.id) > 0));
  assert.deepEqual(begun, ["a/1", "b/1", "c/1", "a/2", "b/2", "a/3"]);
});

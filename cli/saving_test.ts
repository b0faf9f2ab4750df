import assert from "node:assert/strict";
import { report, result } from "../testing/helpers/reports.ts";
import { checkpointsFor } from "./saving.ts";

Deno.test("a campaign's new failure is saved at once, and mere progress is not", () => {
  const campaign = (...keys) => {
    const failed = [...keys.map((key) => ({ key, outcome: "fail" })), {
      key: "",
      outcome: "notrun",
    }];
    return report([result("fuzz/kernels", { subcases: { passed: 0, skipped: 0, failed } })]);
  };
  const states = [campaign(), campaign(), campaign("a"), campaign("a"), campaign("a", "b")];
  const saved = [];
  using checkpoints = checkpointsFor({ saveJson: (state) => saved.push(states.indexOf(state)) });
  states.forEach((state) => checkpoints.update(state));
  assert.deepEqual(saved, [0, 2, 4]);
});

/**
 * Loaded before clbench in each of its processes. A stand-in calls itself a GPU, but still has the bugs
 * of the CPU driver beneath it, so they must be expected, and generated kernels must avoid them.
 */
const { DRIVERS } = require("../../suites/known/mod.ts");

for (const driver of DRIVERS) if (driver.deviceType === "cpu") driver.deviceType = "gpu";

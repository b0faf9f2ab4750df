/** Seeded graphs of commands over several queues. Each result depends on those that it waited for. */
import type { Buffer, Event } from "../../../ffi/mod.ts";
import { type Fixture, formatCount, type Subcase } from "../../../runner/mod.ts";
import { expectValues } from "../../kit/checks/expect.ts";
import { needsOutOfOrder } from "../../kit/device/requirements.ts";
import { pick, times } from "../../kit/numbers/inputs.ts";

const QUEUES = 4;
const NODES = 24;

/** Some nodes take long, so that one that does not wait for them finds nothing yet. */
const SOURCE = `
  kernel void node(global uint *result, global const uint *a, global const uint *b, uint turns) {
    uint value = *a * 3 + *b;
    for (uint turn = 0; turn < turns; turn++) value = (value ^ value >> 7) * 5 + 1;
    *result = value;
  }`;

function expectedResult(a: number, b: number, turns: number): number {
  let value = Math.imul(a, 3) + b | 0;
  for (let turn = 0; turn < turns; turn++) value = Math.imul(value ^ value >>> 7, 5) + 1 | 0;
  return value >>> 0;
}

interface GraphNode {
  buffer: Buffer;
  value: number;
  event: Event;
  /** The index of its queue. */
  queue: number;
}

function checkGraph(t: Fixture): void {
  const { random, context } = t;
  const kernel = t.kernel(SOURCE, "node");
  const unordered = times(QUEUES, (n) => n % 2 === 1 && !needsOutOfOrder(t.device));
  const queues = unordered.map((outOfOrder) => context.createQueue({ outOfOrder }));
  const buffers = times(NODES, () => context.createBuffer(Uint32Array.of(0)));
  const longest = t.device.type === "simulator" ? 20 : 20_000;
  const value = random.uint32();
  using gate = context.createUserEvent();
  // Oclgrind runs the commands within a flush, and would wait there for ever.
  if (t.device.type === "simulator") gate.succeed();
  const nodes: GraphNode[] = [{
    buffer: context.createBuffer(Uint32Array.of(value)),
    value,
    event: gate,
    queue: -1,
  }];

  for (const buffer of buffers) {
    const index = random.integer(0, QUEUES - 1);
    const queue = queues[index];
    const [a, b] = times(2, () => pick(random, nodes.slice(-6)));
    // Within a queue, its order or a barrier can stand in for the events.
    const hasBarrier = unordered[index] && random.float() < 0.3;
    if (hasBarrier) queue.barrier();
    const isImplied = (node: GraphNode): boolean =>
      node.queue === index && (hasBarrier || !unordered[index]);
    const after = [a, b].filter((node) => !isImplied(node)).map(({ event }) => event);
    const turns = pick(random, [1, 2, longest]);
    const isCopy = random.float() < 0.25;
    const event = isCopy
      ? queue.copy(a.buffer, buffer, { after, event: true })
      : queue.run(kernel, [buffer, a.buffer, b.buffer, turns], { global: 1, after, event: true });
    nodes.push({
      buffer,
      value: isCopy ? a.value : expectedResult(a.value, b.value, turns),
      event,
      queue: index,
    });
  }
  if (!gate.complete) gate.succeed();
  for (const queue of queues) queue.flush();
  for (const { event } of nodes) event.wait();
  const actual = nodes.map(({ buffer }) => t.queue.read(buffer, new Uint32Array(1))[0]);
  expectValues(
    t,
    "the results",
    nodes.map(({ value }) => value),
    actual,
    (n) => `that of node ${n}`,
  );
}

export function graphSubcases(t: Fixture): Subcase[] {
  const count = t.level === "full" ? 500 : 12;
  t.note(`${formatCount(count, "graph")} of ${NODES} commands on ${QUEUES} queues`);
  return times(count, (n) => ({ key: `graph=${n}`, run: checkGraph }));
}

/** Seeded commands. Each does the same to the device's memory and to the model. */
import type { Buffer, MapAccess } from "../../../ffi/mod.ts";
import type { Random } from "../../../runner/mod.ts";
import { pick, randomBytes } from "../../kit/numbers/inputs.ts";
import { boxIn, describePlace, forEachRow, type Place, placeAt, placeIn } from "./boxes.ts";
import type { ModelledMemory, View } from "./world.ts";

/** One command, which can be replayed on any memory of the same layout. */
export interface Command {
  text: string;
  run(world: ModelledMemory): void;
}

/** What a command is drawn from. */
export interface Choices {
  random: Random;
  views: readonly View[];
  blocks: boolean;
  /** Counts the commands of a list, so that a few of them go through every pattern size. */
  turn: number;
}

/** Bytes on both sides of a host array, which must not change. */
const MARGIN = 5;

/** Often the whole, the first or the last units, and otherwise anywhere. */
function rangeIn(
  random: Random,
  limit: number,
  unit: number = 1,
): { offset: number; size: number } {
  const units = Math.floor(limit / unit);
  const size = pick(random, [
    units,
    1,
    random.integer(1, Math.min(units, 40)),
    random.integer(1, units),
  ]);
  const offset = pick(random, [
    0,
    units - size,
    ...[1, 2].map(() => random.integer(0, units - size)),
  ]);
  return { offset: offset * unit, size: size * unit };
}

const named = (name: string, blocks: boolean): string =>
  blocks ? name : `${name} in the background`;

function write({ random, views, blocks }: Choices): Command {
  const view = pick(random, views);
  const { offset, size } = rangeIn(random, view.size);
  const data = randomBytes(random, size + 1);
  return {
    text: `${named("write", blocks)}: ${size} bytes at ${view.name}+${offset}`,
    run(world): void {
      const source = data.slice().subarray(1);
      world.model(view).set(source, offset);
      world.queue[blocks ? "write" : "startWrite"](world.memory(view), source, { offset });
      // The array may be reused as soon as a blocking write has returned.
      if (blocks) source.fill(0);
    },
  };
}

function read({ random, views, blocks }: Choices): Command {
  const view = pick(random, views);
  const { offset, size } = rangeIn(random, view.size);
  const before = randomBytes(random, size + 2 * MARGIN);
  const text = `${named("read", blocks)}: ${size} bytes at ${view.name}+${offset}`;
  return {
    text,
    run(world): void {
      const expected = before.slice();
      const actual = before.slice();
      expected.set(world.model(view).subarray(offset, offset + size), MARGIN);
      const into = actual.subarray(MARGIN, -MARGIN);
      if (blocks) world.queue.read(world.memory(view), into, { offset });
      else world.queue.startRead(world.memory(view), into, { offset });
      world.expect(`the array around ${text}`, expected, blocks ? actual.slice() : actual);
    },
  };
}

function fill({ random, views, turn }: Choices): Command {
  const view = pick(random, views);
  const pattern = randomBytes(random, 2 ** (turn % 8));
  const { offset, size } = rangeIn(random, view.size, pattern.length);
  return {
    text: `fill: ${size} bytes at ${view.name}+${offset} with a pattern of ${pattern.length}`,
    run(world): void {
      for (let at = 0; at < size; at += pattern.length) world.model(view).set(pattern, offset + at);
      const given = pattern.slice();
      world.sink.fill(world.memory(view) as Buffer, given, { offset, size });
      // The pattern may be reused as soon as the call has returned.
      given.fill(0);
    },
  };
}

/** Whether two stretches of views share a byte. */
function overlap(
  a: View,
  aStart: number,
  aSize: number,
  b: View,
  bStart: number,
  bSize: number,
): boolean {
  const distance = (b.offset + bStart) - (a.offset + aStart);
  return a.allocation === b.allocation && distance < aSize && -distance < bSize;
}

/** The API refuses any copy between two parts that overlap, wherever it reads and writes. */
const mayPair = (a: View, b: View): boolean => a === b || !overlap(a, 0, a.size, b, 0, b.size);

function copy(choices: Choices): Command {
  const { random, views } = choices;
  const source = pick(random, views);
  const target = pick(random, views);
  const { offset, size } = rangeIn(random, Math.min(source.size, target.size));
  const targetOffset = random.integer(0, target.size - size);
  if (!mayPair(source, target) || overlap(source, offset, size, target, targetOffset, size)) {
    return copy(choices);
  }
  return {
    text: `copy: ${size} bytes from ${source.name}+${offset} to ${target.name}+${targetOffset}`,
    run(world): void {
      world.model(target).set(world.model(source).slice(offset, offset + size), targetOffset);
      world.sink.copy(world.memory(source) as Buffer, world.memory(target) as Buffer, {
        offset,
        size,
        targetOffset,
      });
    },
  };
}

const map = (access: MapAccess) => ({ random, views, blocks }: Choices): Command => {
  const view = pick(random, views);
  const range = rangeIn(random, view.size);
  const changed = access === "overwrite"
    ? { offset: 0, size: range.size }
    : rangeIn(random, range.size);
  const data = randomBytes(random, changed.size);
  const text = `${
    named(`map to ${access}`, blocks)
  }: ${range.size} bytes at ${view.name}+${range.offset}`;
  return {
    text,
    run(world): void {
      const options = { ...range, access };
      const started = blocks ? undefined : world.queue.startMap(world.memory(view), options);
      using mapping = started?.mapping ?? world.queue.map(world.memory(view), options);
      using event = started?.event;
      event?.wait();
      const model = world.model(view).subarray(range.offset, range.offset + range.size);
      if (access !== "overwrite") world.expect(text, model, mapping.bytes.slice());
      if (access === "read") return;
      for (const bytes of [model, mapping.bytes]) bytes.set(data, changed.offset);
    },
  };
};

const transferRect = (verb: "read" | "write") => ({ random, views, blocks }: Choices): Command => {
  const view = pick(random, views);
  const region = boxIn(random);
  const buffer = placeIn(random, region);
  const host = placeIn(random, region);
  const contents = randomBytes(random, host.end + MARGIN);
  const text = `${named(`${verb} a box`, blocks)}: ${region.join("×")} at ${view.name}${
    describePlace(buffer)
  }, host${describePlace(host)}`;
  return {
    text,
    run(world): void {
      const options = { region, buffer: buffer.given, host: host.given };
      const memory = world.memory(view) as Buffer;
      const model = world.model(view);
      const array = contents.slice();
      if (verb === "write") {
        forEachRow(
          region,
          host,
          buffer,
          (from, to, size) => model.set(array.subarray(from, from + size), to),
        );
        world.queue[blocks ? "writeRect" : "startWriteRect"](memory, array, options);
        if (blocks) array.fill(0);
        return;
      }
      const expected = contents.slice();
      forEachRow(
        region,
        buffer,
        host,
        (from, to, size) => expected.set(model.subarray(from, from + size), to),
      );
      if (blocks) world.queue.readRect(memory, array, options);
      else world.queue.startReadRect(memory, array, options);
      world.expect(`the array of ${text}`, expected, blocks ? array.slice() : array);
    },
  };
};

function copyRect(choices: Choices): Command {
  const { random, views } = choices;
  const source = pick(random, views);
  const target = pick(random, views);
  const region = boxIn(random);
  const from = placeIn(random, region);
  // Within one buffer, both places must have the same pitches.
  const to = placeIn(random, region, source === target ? from : undefined);
  const clashes = overlap(
    source,
    from.start,
    from.end - from.start,
    target,
    to.start,
    to.end - to.start,
  );
  return !mayPair(source, target) || clashes
    ? copyRect(choices)
    : copyBox(region, source, from, target, to);
}

/** A copy within one buffer whose rows, or whose slices, alternate with those of its target. */
function copyInterleaved({ random, views, turn }: Choices): Command {
  const view = pick(random, views);
  const region = boxIn(random);
  const [width, height] = region;
  const [rowPitch, rows] = turn % 2 === 0
    ? [2 * width + random.integer(0, 3), height]
    : [width, 2 * height];
  const origins = [[0, 0, 0], turn % 2 === 0 ? [width, 0, 0] : [0, height, 0]];
  const [from, to] = (random.float() < 0.5 ? origins : origins.toReversed()).map((origin) =>
    placeAt(region, origin, rowPitch, rowPitch * rows)
  );
  return copyBox(region, view, from, view, to);
}

function copyBox(region: number[], source: View, from: Place, target: View, to: Place): Command {
  return {
    text: `copy a box: ${region.join("×")} from ${source.name}${
      describePlace(from)
    } to ${target.name}${describePlace(to)}`,
    run(world): void {
      const bytes = world.model(source);
      forEachRow(
        region,
        from,
        to,
        (start, end, size) => world.model(target).set(bytes.slice(start, start + size), end),
      );
      const [first, second] = [source, target].map((view) => world.memory(view) as Buffer);
      world.sink.copyRect(first, second, { region, source: from.given, target: to.given });
    },
  };
}

function migrate({ random, views }: Choices): Command {
  const view = pick(random, views);
  const toHost = random.float() < 0.5;
  return {
    text: `migrate: ${view.name} to the ${toHost ? "host" : "device"}`,
    run: (world) => world.queue.migrate([world.memory(view) as Buffer], { toHost }),
  };
}

function kernel({ random, views }: Choices): Command {
  const view = pick(random, views);
  const mask = random.integer(1, 255);
  // PoCL compiles a kernel anew for each size of group, and with or without an offset.
  const offset = random.integer(1, view.size - 64);
  return {
    text: `kernel: change 64 bytes at ${view.name}+${offset}`,
    run(world): void {
      for (let n = 0; n < 64; n++) world.model(view)[offset + n] ^= mask;
      world.sink.run(world.stage.flip(), [world.memory(view), mask], {
        global: 64,
        local: 1,
        offset,
      });
    },
  };
}

/** A kind of command. */
export interface Kind {
  draw(choices: Choices): Command;
  /** What the host does to the memory. Only such commands can block. */
  host?: "read_only" | "write_only" | "read_write";
  /** Shared memory has no such command. */
  buffersOnly?: boolean;
}

export const KINDS: Readonly<Record<string, Kind>> = {
  read: { draw: read, host: "read_only" },
  write: { draw: write, host: "write_only" },
  copy: { draw: copy },
  fill: { draw: fill },
  mapRead: { draw: map("read"), host: "read_only" },
  mapWrite: { draw: map("write"), host: "read_write" },
  mapOverwrite: { draw: map("overwrite"), host: "write_only" },
  readRect: { draw: transferRect("read"), host: "read_only", buffersOnly: true },
  writeRect: { draw: transferRect("write"), host: "write_only", buffersOnly: true },
  copyRect: { draw: copyRect, buffersOnly: true },
  migrate: { draw: migrate, buffersOnly: true },
  kernel: { draw: kernel },
};

/** It is apart from the others, which seeded sequences draw from. */
export const INTERLEAVED_COPY: Kind = { draw: copyInterleaved, buffersOnly: true };

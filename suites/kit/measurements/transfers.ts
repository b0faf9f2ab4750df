/** Verified transfers between host and device, for `transfer`, `dma/sweep` and `latency`. */
import { pageAligned, type Queue } from "../../../ffi/mod.ts";
import { type Fixture, formatBytes, type Workload } from "../../../runner/mod.ts";
import { Inspector, paint, zeroedBuffer } from "../patterns/painter.ts";
import { asWords, wordAt } from "../patterns/pattern.ts";
import { paintBlock, verifyBlock } from "../patterns/relay.ts";
import { DRIFT } from "./figures.ts";
import { pinned } from "./pinned.ts";

/** The kinds of host memory. */
export type HostKind = "pinned" | "pageable";

function hostMemory(t: Fixture, kind: HostKind, size: number): Uint8Array<ArrayBuffer> {
  if (kind === "pinned") return pinned(t, size);
  const bytes = pageAligned(size);
  // Freed now rather than at some later collection, which could come after the next case's peak.
  t.defer(() => bytes.buffer.transfer(0));
  return bytes;
}

/** What one run moves: `count` pieces of `size` bytes, side by side. */
export interface TransferRun {
  size: number;
  count?: number;
  /** Enqueue without blocking, on this queue. */
  background?: Queue;
  /** Called after each piece. */
  between?(): void;
}

/** Makes workloads that share one buffer and one block of host memory. */
export type TransferWorkloads = (batch: TransferRun) => Workload & { bytes: number };

const PAGE = 4096;

/**
 * Host to device. Successive runs start at different pages of the source, so that stale data from
 * the last run cannot pass.
 */
function uploader(t: Fixture, kind: HostKind, capacity: number): TransferWorkloads {
  const host = hostMemory(t, kind, capacity + PAGE);
  const seed = t.random.uint32();
  paintBlock(t, host, seed);
  const buffer = zeroedBuffer(t, capacity);
  const inspector = new Inspector(t);
  const words = asWords(host);
  let skew = 0;
  let overwritten = 0;
  // Pinned data goes straight to the device. Pageable data may still wait in a copy of the driver's.
  const isDirect = kind === "pinned";
  return ({ size, count = 1, background, between }) => ({
    bytes: size * count,
    size: formatBytes(size),
    drift: DRIFT[kind],
    reset(): void {
      words[overwritten] = wordAt({ seed }, overwritten);
      skew = PAGE - skew;
    },
    run(): void {
      for (let offset = 0; offset < size * count; offset += size) {
        const piece = host.subarray(skew + offset, skew + offset + size);
        if (background) background.startWrite(buffer, piece, { offset });
        else t.queue.write(buffer, piece, { offset });
        between?.();
      }
      if (background) return background.flush();
      // Overwrite the source's final word. If the blocking write returned before reading it, the
      // device gets a wrong word.
      overwritten = (skew + size * count) / 4 - 1;
      words[overwritten] = ~words[overwritten];
      if (isDirect) t.queue.finish();
    },
    hasArrived: () => isDirect && !background,
    verify: () =>
      inspector.verify("the written data", buffer, { seed: seed + skew / 4 }, {
        size: size * count,
      }),
  });
}

/** Device to host. The device's data is new for each run. */
function downloader(t: Fixture, kind: HostKind, capacity: number): TransferWorkloads {
  let seed = t.random.uint32();
  const host = hostMemory(t, kind, capacity);
  paintBlock(t, host, seed);
  const buffer = zeroedBuffer(t, capacity);
  const words = asWords(host);
  return ({ size, count = 1, background }) => {
    const verify = (bytes: number = size * count): void =>
      verifyBlock(t, "the data read", host.subarray(0, bytes), { seed });
    return {
      bytes: size * count,
      size: formatBytes(size),
      drift: DRIFT[kind],
      reset: () => paint(t, buffer, ++seed, { size: size * count }),
      run(): void {
        for (let offset = 0; offset < size * count; offset += size) {
          const piece = host.subarray(offset, offset + size);
          const last = (offset + size) / 4 - 1;
          if (background) background.startRead(buffer, piece, { offset });
          else t.queue.read(buffer, piece, { offset });
          if (background || words[last] >>> 0 === wordAt({ seed }, last)) continue;
          verify(offset + size);
          t.fail("a blocking read returned before its data had arrived");
        }
        background?.flush();
      },
      // Each blocking read has been seen to arrive.
      hasArrived: () => !background,
      verify: () => verify(),
    };
  };
}

/** The two ways that data goes, by the names that cases and figures have. */
export const DIRECTIONS = { write: uploader, read: downloader } as const;

/** To the device, or from it. */
export type Direction = keyof typeof DIRECTIONS;

/** Pinned transfers of `size` bytes in both directions at once. Needs two blocks of each memory. */
export function duplex(t: Fixture, size: number): Workload & { bytes: number } {
  const halves = [uploader, downloader].map((mover) =>
    mover(t, "pinned", size)({ size, background: t.context.createQueue() })
  );
  return {
    bytes: 2 * size,
    size: `${formatBytes(size)} each way`,
    drift: DRIFT.duplex,
    reset: () => halves.forEach((half) => half.reset?.()),
    run: () => halves.forEach((half) => half.run()),
    verify: () => halves.forEach((half) => half.verify()),
  };
}

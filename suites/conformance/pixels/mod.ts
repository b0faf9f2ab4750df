/** What images hold, for every type and every listed format whose rules are known. */
import { IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import { check, type Fixture, type Subcase, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { containStrayWrites } from "../../kit/checks/stray_writes.ts";
import { needsImageType } from "../../kit/device/requirements.ts";
import { openclApi, openclC } from "../../kit/specification.ts";
import { copySubcases } from "./copy.ts";
import { readSubcases } from "./read.ts";
import { sampleSubcases } from "./sample.ts";
import { transferSubcases } from "./transfer.ts";
import { fillSubcases, writeSubcases } from "./write.ts";

/** The cases that do one thing with each type of image. */
interface Group {
  subcases(t: Fixture, type: ImageType): Iterable<Subcase>;
  /** What holds, up to the type of image. */
  claim: string;
  specification: string;
}

const GROUPS: Record<string, Group> = {
  read: {
    subcases: readSubcases,
    claim: "Kernels read the right colours from",
    specification: openclC("built-in-image-read-functions"),
  },
  write: {
    subcases: writeSubcases,
    claim: "Kernels write rightly rounded colours to",
    specification: openclC("conversion-rules"),
  },
  sample: {
    subcases: sampleSubcases,
    claim: "Each addressing mode and filter picks the right pixels of",
    specification: openclC("addressing-and-filter-modes"),
  },
  transfer: {
    subcases: (t, type) => containStrayWrites(t, transferSubcases(t, type)),
    claim: "Reads, writes and maps at any pitch move the right pixels of",
    specification: openclApi("clEnqueueReadImage"),
  },
  copy: {
    subcases: (t, type) => containStrayWrites(t, copySubcases(t, type)),
    claim: "Copies to other images and to buffers move the right pixels of",
    specification: openclApi("clEnqueueCopyImage"),
  },
  fill: {
    subcases: (t, type) => containStrayWrites(t, fillSubcases(t, type)),
    claim: "A fill gives its colour to exactly its region of",
    specification: openclApi("clEnqueueFillImage"),
  },
};

export const pixels: Suite = builtInSuite(
  "pixels",
  Object.entries(GROUPS).flatMap(([group, { subcases, claim, specification }]) =>
    (Object.keys(IMAGE_TYPES) as ImageType[])
      // A buffer's image takes no sampler.
      .filter((type) => group !== "sample" || type !== "1Dbuffer")
      .map((type) =>
        check(`${group}/${type}`, {
          description: `${claim} a ${type} image, in each format.`,
          specification,
          requires: (device) => needsImageType(device, type),
          subcases: (t) => subcases(t, type),
        })
      )
  ),
);

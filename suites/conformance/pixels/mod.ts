/** What images hold, for every type and every listed format whose rules are known. */
import { IMAGE_TYPES, type ImageType } from "../../../ffi/mod.ts";
import { check, type Fixture, type Subcase, type Suite } from "../../../runner/mod.ts";
import { builtInSuite } from "../../kit/built_in.ts";
import { containStrayWrites } from "../../kit/checks/stray_writes.ts";
import { needsImageType } from "../../kit/device/requirements.ts";
import { copySubcases } from "./copy.ts";
import { readSubcases } from "./read.ts";
import { sampleSubcases } from "./sample.ts";
import { transferSubcases } from "./transfer.ts";
import { fillSubcases, writeSubcases } from "./write.ts";

const GROUPS: Record<string, (t: Fixture, type: ImageType) => Iterable<Subcase>> = {
  read: readSubcases,
  write: writeSubcases,
  sample: sampleSubcases,
  transfer: (t, type) => containStrayWrites(t, transferSubcases(t, type)),
  copy: (t, type) => containStrayWrites(t, copySubcases(t, type)),
  fill: (t, type) => containStrayWrites(t, fillSubcases(t, type)),
};

export const pixels: Suite = builtInSuite(
  "pixels",
  Object.entries(GROUPS).flatMap(([group, subcasesOf]) =>
    (Object.keys(IMAGE_TYPES) as ImageType[])
      // A buffer's image takes no sampler.
      .filter((type) => group !== "sample" || type !== "1Dbuffer")
      .map((type) =>
        check(`${group}/${type}`, {
          requires: (device) => needsImageType(device, type),
          subcases: (t) => subcasesOf(t, type),
        })
      )
  ),
);

/** The options of a sampler. */
import { InputError } from "../../../base/input.ts";
import type { LaunchArgument } from "../../judge/launch.ts";
import { readWords } from "./words.ts";

type Options = Extract<LaunchArgument, { kind: "sampler" }>["options"];

const WORDS = {
  coordinates: ["normalized", "normalised", "unnormalized", "unnormalised"],
  filter: ["nearest", "linear"],
  addressing: ["none", "clamp", "clamp_to_edge", "repeat", "mirrored_repeat"],
};

/** The sampler that a text asks for. */
export function samplerOptions(text: string): Options {
  const { coordinates = "unnormalized", filter = "nearest", addressing = "clamp_to_edge" } =
    readWords(text, WORDS, `it can be ${Object.values(WORDS).flat().join(", ")}`);
  const normalized = coordinates.startsWith("normal");
  if (addressing.endsWith("repeat") && !normalized) {
    throw new InputError(`${addressing} needs normalized coordinates; add the word "normalized"`);
  }
  return { normalized, filter, addressing } as Options;
}

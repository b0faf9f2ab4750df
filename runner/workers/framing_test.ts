import assert from "node:assert/strict";
import { fc } from "../../testing/helpers/deps.ts";
import { encodeFrames, FrameDecoder } from "./framing.ts";

Deno.test("messages survive any noise between frames, and any cutting of the stream", () => {
  const token = `@${crypto.randomUUID()}`;
  const message = fc.record({ text: fc.string({ unit: "binary", maxLength: 400, size: "max" }) }, {
    noNullPrototype: true,
  });
  const noise = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\n", "{}", `${token.slice(0, 9)}!`),
  );
  fc.assert(
    fc.property(
      fc.array(message),
      noise,
      fc.integer({ min: 1, max: 600 }),
      (messages, chatter, cut) => {
        const frames = messages.flatMap((each) => encodeFrames(token, each));
        assert.ok(frames.every((frame) => new TextEncoder().encode(frame).length <= 512));
        const stream = `${frames.map((frame) => chatter + frame).join("")}end`;
        const heard = [];
        const rest = [];
        const unframer = new FrameDecoder(
          token,
          (each) => heard.push(each),
          (text) => rest.push(text),
        );
        for (let at = 0; at < stream.length; at += cut) unframer.push(stream.slice(at, at + cut));
        assert.deepEqual(heard, messages);
        assert.equal(rest.join(""), `${chatter.repeat(frames.length)}end`);
      },
    ),
  );
});

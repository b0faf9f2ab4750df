import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { fc } from "../../testing/helpers/deps.ts";
import { frameDecoder, LONGEST_FRAME, writeFrames } from "./framing.ts";
import { encodeMessage, messageDecoder } from "./messages.ts";

Deno.test("messages and their bytes survive any noise between frames, and any cutting of the stream", () => {
  const token = `@${crypto.randomUUID()}`;
  const bytes = fc.oneof(
    fc.uint8Array(),
    fc.nat(3 * LONGEST_FRAME).map((length) => Uint8Array.from({ length }, (_, n) => n % 251)),
    fc.constant(new TextEncoder().encode(`${token}\n`)),
  );
  const message = fc.record({
    text: fc.string({ unit: "binary", maxLength: 2000, size: "max" }),
    first: fc.option(bytes),
    others: fc.array(bytes, { maxLength: 3 }),
  }, { noNullPrototype: true });
  const noise = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\n", "{}", `${token.slice(0, 9)}!`),
  );
  const messages = fc.array(message, { maxLength: 3 });
  fc.assert(
    fc.property(messages, noise, fc.integer({ min: 1, max: 6000 }), (sent, chatter, cut) => {
      const frames = [];
      for (const part of sent.flatMap((each) => encodeMessage(token, each))) {
        writeFrames(token, part, (frame) => frames.push(Buffer.from(frame)));
      }
      assert.ok(frames.every(({ length }) => length <= LONGEST_FRAME));
      const stream = Buffer.concat([
        ...frames.flatMap((frame) => [Buffer.from(chatter), frame]),
        Buffer.from("end"),
      ]);
      const received = [];
      const printed = [];
      const decode = frameDecoder(
        token,
        messageDecoder(token, (each) => received.push(each)),
        (each) => printed.push(Buffer.from(each)),
      );
      for (let at = 0; at < stream.length; at += cut) decode(stream.subarray(at, at + cut));
      assert.deepEqual(received, sent);
      assert.equal(Buffer.concat(printed).toString(), `${chatter.repeat(frames.length)}end`);
    }),
  );
});

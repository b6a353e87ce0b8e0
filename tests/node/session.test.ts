import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import sharp from "sharp";
import { settingsOf } from "../../web/lib/api/settings.ts";
import { checkedFraming } from "../../web/lib/api/sizes.ts";
import { pixelDecoder } from "../../web/lib/worker/codecs/decoders.ts";
import { Output } from "../../web/lib/worker/codecs/output.ts";
import { FileSink } from "../../web/lib/worker/job/file-sink.ts";
import type { FrameSink } from "../../web/lib/worker/job/frames.ts";
import { Session } from "../../web/lib/worker/job/session.ts";
import { coreOnThisThread } from "../support/core.ts";
import { draw, encodePng } from "../support/pictures.ts";
import { bytesOf, withUpscaler } from "../support/upscaler.ts";
import { userNetwork } from "../support/user-networks.ts";
import { quietMonitor, workerParts } from "../support/worker-parts.ts";

test("frames of unknown number go through one session, and wait for a slow sink", async () => {
  const core = await coreOnThisThread();
  const { tools } = workerParts(core);
  const size = { width: 16, height: 12 };
  const settings = settingsOf({});
  const framing = checkedFraming(size, { scale: 2 });
  const grey = (level: number) => {
    const rgba = new Uint8Array(4 * size.width * size.height).map((_, at) => (at % 4 === 3 ? 255 : level));
    using raster = pixelDecoder(core, rgba, size).still();
    return new core.Picture(raster);
  };
  const events: string[] = [];
  async function* source() {
    using keyFrame = grey(0);
    for (const level of [40, 120, 200]) {
      await setImmediate();
      events.push("read");
      using picture = grey(level);
      yield { picture, keyFrame, framing, milliseconds: 50, work: { start: 0, share: 1 } };
    }
  }
  const monitor = quietMonitor();
  const target = { format: "webp", kind: "animation", quality: 100, plays: 0, notices: [] } as const;
  using output = await Output.open(core, target.format);
  const file = new FileSink(output, target as never, settings, false, monitor);
  const slow: FrameSink = {
    startFrame: (...args) => file.startFrame(...args),
    async drain(isComplete) {
      await setImmediate();
      await setImmediate();
      file.drain(isComplete);
      events.push("written");
    },
  };
  const planning = test.mock.method(tools.planner, "plan");
  using session = new Session(tools, { models: ["lite"], settings, noise: -1, wantsTiles: false }, monitor);
  await session.run(source(), slow);

  assert.deepEqual(events, ["read", "written", "read", "written", "read", "written"]);
  assert.equal(planning.mock.callCount(), 1);
  const pixels = await sharp(await bytesOf(output.finish() as { blob: Blob }), { animated: true })
    .greyscale()
    .raw()
    .toBuffer();
  const area = 32 * 24;
  assert.deepEqual([pixels.length / area, pixels[0], pixels[area], pixels[2 * area]], [3, 40, 120, 200]);
});

test("an own model's Blob is read once for a batch, and again only when the worker needs it", async () => {
  const picture = await encodePng(draw(20, 20, (x, y) => [12 * x, 12 * y, 90]));
  const [first, second] = [0, 1].map((detail) => new Blob([userNetwork({ detail }).onnx]));
  const reading = test.mock.method(first!, "arrayBuffer");
  await withUpscaler({}, async (upscaler) => {
    const run = async (onnx: Blob) => bytesOf(await upscaler.upscale(picture, { model: { onnx } }));
    await upscaler.prepare({ model: { onnx: first! } });
    const expected = await run(first!);
    assert.deepEqual(await run(first!), expected);
    assert.equal(reading.mock.callCount(), 1);
    assert.notDeepEqual(await run(second!), expected);
    assert.deepEqual(await run(first!), expected);
    assert.equal(reading.mock.callCount(), 2);
  });
  await withUpscaler({}, async (other) => {
    assert.equal((await other.upscale(picture, { model: { onnx: first! } })).width, 40);
  });
});

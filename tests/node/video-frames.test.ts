// A video's frames through the library: their colours, and what is computed again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bytesOfFrame, type FramesOptions, type RawFormat, type RawFrame } from "kakudai";
import { testData, testModel } from "../support/data.ts";
import { decode } from "../support/pictures.ts";
import { sharedUpscaler } from "../support/upscaler.ts";
import { needsFfmpeg, panClip, rawFrames } from "../support/videos.ts";

const upscaler = await sharedUpscaler();
const BT709 = { primaries: 1, transfer: 1, matrix: 1, fullRange: false };
const WEIGHTS = { 1: [0.2126, 0.0722], 6: [0.299, 0.114], 9: [0.2627, 0.0593] };

/** The standards' formulas, a pixel at a time. Gives luma from 0 to 1, and chroma around 0. */
function yuvOf([red, green, blue]: number[], matrix: number): number[] {
  const [ofRed, ofBlue] = WEIGHTS[matrix];
  const luma = (ofRed * red + (1 - ofRed - ofBlue) * green + ofBlue * blue) / 255;
  return [luma, (blue / 255 - luma) / (2 - 2 * ofBlue), (red / 255 - luma) / (2 - 2 * ofRed)];
}

function samplesOf(rgb: number[], { matrix, fullRange }, depth: number): number[] {
  const [luma, ...chroma] = yuvOf(rgb, matrix);
  const step = 2 ** (depth - 8);
  const full = 256 * step - 1;
  return [
    fullRange ? full * luma : (16 + 219 * luma) * step,
    ...chroma.map((value) => 128 * step + value * (fullRange ? full : 224 * step)),
  ];
}

function flatFrame(rgb: number[], format: RawFormat, colour = BT709, [width, height] = [7, 5]): RawFrame {
  const depth = Number(/P(\d+)/.exec(format)?.[1] ?? 8);
  const [luma, blue, red] = samplesOf(rgb, colour, depth).map(Math.round);
  const samples = new (depth > 8 ? Uint16Array : Uint8Array)(
    bytesOfFrame({ format, width, height }) / (depth > 8 ? 2 : 1),
  );
  const area = width * height;
  const isBlue = (at: number) =>
    format === "NV12" ? (at - area) % 2 === 0 : at < (samples.length + area) / 2;
  const data = new Uint8Array(samples.map((_, at) => (at < area ? luma : isBlue(at) ? blue : red)).buffer);
  return { data, format, width, height, colour };
}

function greyFrame(luma: (x: number, y: number) => number, width = 192, height = 128): RawFrame {
  const data = new Uint8Array(1.5 * width * height).map((_, at) =>
    at < width * height ? luma(at % width, Math.floor(at / width)) : 128,
  );
  return { data, format: "I420", width, height, colour: BT709 };
}

async function upscaled(frames: RawFrame[], options: FramesOptions = {}) {
  const results: RawFrame[] = [];
  const before = (await upscaler.diagnose()).engine.multiplyAdds;
  await upscaler.upscaleFrames(frames, (result) => results.push(result), options);
  return { results, work: (await upscaler.diagnose()).engine.multiplyAdds - before };
}

const largestDifference = (one: RawFrame, other: RawFrame) =>
  one.data.reduce((most, value, at) => Math.max(most, Math.abs(value - other.data[at])), 0);

test("every format, matrix and range gives the colour that the formulas give", async () => {
  const rgb = [200, 60, 130];
  for (const format of ["I420", "I422", "I444", "NV12", "I420P10", "I444P12"] as const) {
    for (const [matrix, fullRange] of [
      [1, false],
      [6, true],
      [9, false],
    ] as const) {
      const frame = flatFrame(rgb, format, { ...BT709, matrix, fullRange });
      const { data } = await decode(new Uint8Array(await (await upscaler.stillOfFrame(frame)).arrayBuffer()));
      assert.ok(
        rgb.every((value, at) => Math.abs(data[at] - value) <= 1),
        `${format} ${matrix}: ${data.slice(0, 3)}`,
      );

      const [result] = (await upscaled([frame], { model: "nearest", scale: 1, depth: 10 })).results;
      assert.deepEqual([result.width, result.height, result.format], [8, 6, "I420P10"]);
      const samples = new Uint16Array(result.data.buffer);
      const expected = samplesOf(rgb, result.colour, 10);
      const planeOf = (at: number) => (at < 48 ? 0 : at < 60 ? 1 : 2);
      assert.ok(
        samples.every((value, at) => Math.abs(value - expected[planeOf(at)]) < 4),
        `${format} ${matrix}: ${samples}`,
      );
    }
  }
});

test("chroma stays in its place", async () => {
  const ramp = greyFrame(() => 128, 32, 32);
  for (let at = 0; at < 256; at++) ramp.data.set([100 + 3 * (at % 16)], 1024 + at);
  for (let at = 0; at < 256; at++) ramp.data.set([100 + 3 * (at >> 4)], 1280 + at);
  ramp.colour = { ...BT709, matrix: 6 };
  const [result] = (await upscaled([ramp], { model: "nearest", scale: 1 })).results;
  assert.ok(largestDifference(result, ramp) <= 1);
  for (const at of [1024 + 8 * 16 + 8, 1280 + 8 * 16 + 8]) assert.equal(result.data[at], ramp.data[at]);
});

const texture = (x: number, y: number) => 110 + 40 * Math.sin(x / 3) * Math.sin(y / 4);

test("a copy with a little noise costs nothing, and a small change costs little and is not missed", async () => {
  const first = greyFrame(texture);
  const noisy = greyFrame((x, y) => texture(x, y) + ((x * 7 + y * 13) % 3) - 1);
  const blink = greyFrame((x, y) => texture(x, y) + (x === 90 && y === 70 ? 30 : 0));
  const { work: one } = await upscaled([first]);
  const held = await upscaled([first, noisy]);
  assert.deepEqual([held.work, held.results[1].data], [one, held.results[0].data]);
  const changed = await upscaled([first, blink]);
  assert.ok(changed.work > one && changed.work < 1.2 * one, `${changed.work / one}`);
  assert.ok(largestDifference(changed.results[1], (await upscaled([blink])).results[0]) <= 1);
});

test("a fade of a third of a level a frame stays smooth, and a creeping change does not drift", async () => {
  const dither = (x: number, y: number) => ((x + 2 * y) % 3) / 3;
  const fade = Array.from({ length: 12 }, (_, at) =>
    greyFrame((x, y) => Math.round(texture(x, y)) + at / 3 + dither(x, y) + 0.01),
  );
  const means = (await upscaled(fade)).results.map(
    ({ data }) => data.subarray(0, 384 * 256).reduce((a, b) => a + b) / 384 / 256,
  );
  const steps = means.slice(1).map((mean, at) => mean - means[at]);
  assert.ok(
    steps.every((step) => step > 0.2 && step < 0.5),
    `${steps}`,
  );

  const creep = Array.from({ length: 30 }, (_, at) =>
    greyFrame((x, y) => texture(x, y) + (x < 24 && y < 24 ? at * ((x + y) % 2 ? 1 : -1) : 0)),
  );
  const [last] = (await upscaled(creep, { model: "nearest" })).results.slice(-1);
  assert.ok(largestDifference(last, (await upscaled(creep.slice(-1), { model: "nearest" })).results[0]) <= 4);
});

const painting = testData("pictures/bench");
test("H.264 on threes takes less than half the work", { skip: needsFfmpeg || painting.skip }, async () => {
  const workFor = async (held: number) =>
    (await upscaled(rawFrames(panClip(painting.path, "320x180", 24, held)))).work;
  const share = (await workFor(3)) / (await workFor(1));
  assert.ok(share < 0.42, `${share}`);
});

test(
  "gates are frozen within a scene, and found anew after a cut",
  testModel("waifu2x/models-cunet"),
  async () => {
    const options = { model: "cunet", noise: -1 } as const;
    const [day, night] = [greyFrame(texture, 96, 48), greyFrame((x, y) => texture(y, x) - 50, 96, 48)];
    const stirred = greyFrame((x, y) => (x < 12 ? 190 : texture(x, y)), 96, 48);
    const { results } = await upscaled([day, stirred, night], options);
    const rightEnd = ({ data }: RawFrame) => data.filter((_, at) => at < 192 * 96 && at % 192 > 100);
    assert.deepEqual(rightEnd(results[1]), rightEnd(results[0]));
    assert.deepEqual(results[2].data, (await upscaled([night], options)).results[0].data);
  },
);

test("a slow writer holds the frames back, and memory does not grow with their number", async () => {
  const run = async (count: number) => {
    let [read, written] = [0, 0];
    function* frames() {
      for (; read < count; read++)
        yield greyFrame((x, y) => texture(x + read, y) + (read % 20 < 10 ? 0 : 60), 64, 64);
    }
    await upscaler.upscaleFrames(frames(), async () => {
      await new Promise((resolve) => setTimeout(resolve, written < 5 ? 20 : 0));
      assert.ok(read - written++ <= 3);
    });
    return (await upscaler.diagnose()).allocatedBytes;
  };
  const short = await run(20);
  assert.ok((await run(200)) < short + 50_000);
});

test("a failure on either side ends the job, and the next one works", async () => {
  const frame = flatFrame([9, 9, 9], "I420");
  const fault = new Error("of the caller");
  function* failing() {
    yield frame;
    throw fault;
  }
  await assert.rejects(
    upscaler.upscaleFrames(failing(), () => undefined),
    fault,
  );
  await assert.rejects(
    upscaler.upscaleFrames([frame, frame], () => Promise.reject(fault)),
    fault,
  );
  await assert.rejects(upscaled([{ ...frame, width: 9 }]), { code: "bad-option" });
  await assert.rejects(upscaled([]), { code: "bad-option" });
  await assert.rejects(upscaled([{ ...frame, colour: { ...BT709, matrix: 14 } }]), {
    code: "unsupported-format",
  });
  const { results } = await upscaled([frame, flatFrame([9, 9, 9], "I420", BT709, [12, 10])]);
  assert.deepEqual(
    results.map(({ width }) => width),
    [14, 14],
  );
});

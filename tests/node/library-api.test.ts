import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  createUpscaler,
  errorCodes,
  KakudaiError,
  outputSize,
  type Progress,
  type UpscaleOptions,
} from "kakudai";
import { root } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { decode, draw, encodePng, maxDifference, pattern, pixelAt, toSharp } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { bytesOf, sharedUpscaler, withUpscaler } from "../support/upscaler.ts";

const upscaler = await sharedUpscaler({ modelsUrl: scratchFolder() });
const source = pattern(31, 20);
const picture = await encodePng(source);
const lite = { model: "lite" } as const;
const expected = await bytesOf(await upscaler.upscale(picture, lite));

/** A job that would take minutes. `running` resolves once it infers. */
async function startLongJob(signal?: AbortSignal, on = upscaler) {
  const file = await encodePng(pattern(600, 600));
  let reached!: () => void;
  const running = new Promise<void>((resolve) => (reached = resolve));
  const onProgress = ({ stage }: Progress) => stage === "infer" && reached();
  return { running, job: on.upscale(file, { ...lite, scale: 8, tta: 8, signal, onProgress }) };
}

test("Node gets threads and relaxed SIMD", () => {
  assert.deepEqual([upscaler.build, upscaler.threads], ["relaxed", 2]);
});

test("a result describes itself, and its stages add up", async () => {
  const { blob, timings, whyNoGpu, ...result } = await upscaler.upscale(picture, lite);
  assert.equal(typeof whyNoGpu, "string");
  assert.equal(blob.type, "image/png");
  assert.deepEqual(result, {
    width: 62,
    height: 40,
    format: "png",
    frames: 1,
    model: "lite",
    passes: 1,
    noise: -1,
    backend: "engine",
    threads: 2,
    notices: [],
  });
  const { total, ...stages } = timings;
  assert.deepEqual(Object.keys(stages), ["load", "decode", "prepare", "infer", "encode"]);
  assert.ok(Object.values(stages).every((time) => time >= 0) && stages.infer > 0);
  assert.ok(Object.values(stages).reduce((sum, time) => sum + time) <= total);
});

test("every kind of bytes is taken, and the caller's are left alone", async () => {
  const padded = new Uint8Array([1, 2, 3, ...picture, 4]);
  const shared = new Uint8Array(new SharedArrayBuffer(picture.length));
  shared.set(picture);
  const buffer = picture.slice().buffer;
  const onDisk = await openAsBlob(join(folderWith({ "a.png": picture }), "a.png"));
  for (const bytes of [
    padded.subarray(3, -1),
    shared,
    buffer,
    Buffer.from(picture),
    new File([picture], "a"),
    onDisk,
  ]) {
    assert.deepEqual(await bytesOf(await upscaler.upscale(bytes, lite)), expected);
  }
  assert.equal(buffer.byteLength, picture.length);
});

test("bytes that change after the call do not change the job", async () => {
  const reused = picture.slice();
  const job = upscaler.upscale(reused, lite);
  reused.fill(0);
  assert.deepEqual(await bytesOf(await job), expected);
});

test("the same Blob gives what a fresh one does, whatever was done with it before", async () => {
  const sprite = await encodePng(draw(24, 24, (x, y) => (x < 8 ? [200, 30, y * 9, 255] : [9, x * 9, 9, 0])));
  const blob = new Blob([sprite]);
  const jobs = [
    { model: "nearest" },
    lite,
    { edges: "wrap" },
    { alpha: "drop" },
    { model: "nearest" },
    lite,
  ] as const;
  const fresh = await Promise.all(
    jobs.map((job) => upscaler.upscale(sprite, { ...lite, ...job }).then(bytesOf)),
  );
  const again = await Promise.all(
    jobs.map((job) => upscaler.upscale(blob, { ...lite, ...job }).then(bytesOf)),
  );
  assert.deepEqual(again, fresh);
});

test("a result has the size that outputSize tells", async () => {
  const region = { x: 3, y: 1, width: 9, height: 11 };
  for (const options of [
    { scale: 1 },
    { scale: 2.7 },
    { width: 40 },
    { height: 9 },
    { scale: 1.3, region },
  ]) {
    const result = await upscaler.upscale(picture, { ...lite, ...options });
    const { width, height } = await decode(result.blob);
    assert.deepEqual({ width, height }, outputSize(source, options));
    assert.deepEqual([result.width, result.height], [width, height]);
  }
});

test("nearest repeats pixels, and scale 1 without noise copies them", async () => {
  const tripled = draw(93, 60, (x, y) => pixelAt(source, Math.floor(x / 3), Math.floor(y / 3)));
  const nearest = await upscaler.upscale(picture, { model: "nearest", scale: 3 });
  assert.equal(maxDifference(await decode(nearest.blob), tripled), 0);
  const copy = await upscaler.upscale(picture, { ...lite, scale: 1 });
  assert.equal(maxDifference(await decode(copy.blob), source), 0);
});

test("noise auto takes the level that inspect reports", async () => {
  const jpeg = await toSharp(source).jpeg({ quality: 30 }).toBuffer();
  const { noise, ...info } = await upscaler.inspect(jpeg);
  assert.deepEqual(info, { format: "jpeg", width: 31, height: 20, frames: 1, paged: false });
  const automatic = await upscaler.upscale(jpeg, lite);
  assert.ok(noise >= 0 && automatic.noise === noise);
  assert.deepEqual(await bytesOf(automatic), await bytesOf(await upscaler.upscale(jpeg, { ...lite, noise })));
});

const BAD_OPTIONS: [object, RegExp][] = [
  [{ scale: 0.5 }, /"scale" must be a number from 1 to 32, not 0.5/],
  [{ scale: Number.NaN }, /"scale"/],
  [{ scale: "2" }, /"scale".*not "2"/],
  [{ scale: 2, width: 100 }, /not both/],
  [{ width: 31 * 33 }, /more than 32 times 31×20/],
  [{ height: 1.5 }, /"height"/],
  [{ noise: 4 }, /"noise" must be one of "auto", -1, 0, 1, 2, 3/],
  [{ model: "waifu" }, /"model" must be one of "cunet"/],
  [{ model: { param: picture } }, /"model"/],
  [{ tta: 3 }, /"tta"/],
  [{ tile: 0 }, /"tile"/],
  [{ format: "jpg" }, /"format"/],
  [{ quality: 0.9 }, /"quality"/],
  [{ region: { x: 0, y: 0, width: 0, height: 5 } }, /"region"/],
  [{ region: { x: 30, y: 0, width: 2, height: 5 } }, /leaves the picture of 31×20/],
  [{ onTile: true }, /"onTile"/],
  [{ denoise: 1 }, /no option "denoise"/],
];

test("bad options are refused by name", async () => {
  for (const [options, message] of BAD_OPTIONS) {
    await assert.rejects(upscaler.upscale(picture, options), {
      name: "KakudaiError",
      code: "bad-option",
      message,
    });
  }
  await assert.rejects(upscaler.upscale("a.png" as never), { code: "bad-option", message: /must be a File/ });
  await assert.rejects(createUpscaler({ threads: 0 }), { code: "bad-option", message: /"threads"/ });
  const undefinedOptions: UpscaleOptions = { ...lite, scale: undefined, format: undefined };
  assert.deepEqual(await bytesOf(await upscaler.upscale(picture, undefinedOptions)), expected);
});

test("calls made together run in order, and a bad file fails alone", async () => {
  const ended: number[] = [];
  const files = [picture, new File([picture.subarray(0, 90)], "cut.png"), picture];
  const [first, second, third] = await Promise.allSettled(
    files.map((file, index) =>
      upscaler
        .upscale(file, lite)
        .then(bytesOf)
        .finally(() => ended.push(index)),
    ),
  );
  assert.deepEqual([first, third], Array(2).fill({ status: "fulfilled", value: expected }));
  assert.ok(second?.status === "rejected" && second.reason instanceof KakudaiError);
  assert.match(`${second.reason.code} ${second.reason.message}`, /^bad-picture cut\.png: .*cut short/);
  assert.equal(ended.at(-1), 2);
});

test("progress rises through each stage to its end", async () => {
  const seen: Progress[] = [];
  await upscaler.upscale(await encodePng(pattern(200, 200)), {
    ...lite,
    tta: 8,
    onProgress: (p) => seen.push(p),
  });
  const stages = seen.map(({ stage }) => stage).filter((stage, index, all) => stage !== all[index - 1]);
  assert.deepEqual(stages, ["decode", "load", "prepare", "infer", "encode"]);
  const fractions = seen.filter(({ stage }) => stage === "infer").map(({ fraction }) => fraction);
  assert.ok(
    fractions.length > 1 && fractions.every((fraction, index) => fraction > (fractions[index - 1] ?? -1)),
  );
  assert.deepEqual([fractions.at(-1), seen.at(-1)], [1, { stage: "encode", fraction: 1 }]);
});

test("a cancelled job rejects with the reason, running or waiting, and its worker goes on", async () => {
  const [running, waiting] = [new AbortController(), new AbortController()];
  const before = await upscaler.diagnose();
  const long = await startLongJob(running.signal);
  const queued = upscaler.upscale(picture, { ...lite, signal: waiting.signal });
  const last = upscaler.upscale(picture, lite);
  await long.running;
  waiting.abort("not wanted");
  await assert.rejects(queued, (reason) => reason === "not wanted");
  running.abort();
  await assert.rejects(long.job, { name: "AbortError" });
  assert.deepEqual(await bytesOf(await last), expected);
  assert.ok((await upscaler.diagnose()).engine.multiplyAdds > before.engine.multiplyAdds);
  await assert.rejects(upscaler.upscale(picture, { signal: AbortSignal.abort() }), { name: "AbortError" });
});

test("inspect and models answer while a job runs", async () => {
  const stop = new AbortController();
  const long = await startLongJob(stop.signal);
  await long.running;
  assert.equal((await upscaler.inspect(picture)).width, 31);
  const installed = (await upscaler.models()).filter((model) => model.installed);
  assert.deepEqual(
    installed.map((model) => model.name),
    ["lite", "tiny", "nearest"],
  );
  stop.abort();
  await assert.rejects(long.job, { name: "AbortError" });
});

test("a callback that throws ends its job with that error", async () => {
  const onTile = () => assert.fail("from the callback");
  await assert.rejects(upscaler.upscale(picture, { ...lite, onTile }), /from the callback/);
  assert.deepEqual(await bytesOf(await upscaler.upscale(picture, lite)), expected);
});

test("dispose ends running, waiting and later calls", async () => {
  await withUpscaler({ threads: 2 }, async (other) => {
    const long = await startLongJob(undefined, other);
    const calls = [long.job, other.upscale(picture, lite), other.prepare(lite)];
    const refusals = calls.map((call) => assert.rejects(call, { code: "disposed" }));
    await long.running;
    await other.dispose();
    await Promise.all(refusals);
    await assert.rejects(other.upscale(picture), { code: "disposed" });
    await assert.rejects(other.inspect(picture), { code: "disposed" });
  });
});

test("Node waits for a job, but not for an idle upscaler", async () => {
  const script = `import { createUpscaler } from "kakudai";
    const upscaler = await createUpscaler({ threads: 3 });
    upscaler.upscale(new Uint8Array([${picture}]), { model: "lite" }).then(({ width }) => console.log(width));`;
  const options = { cwd: root, timeout: 120_000 };
  const output = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options);
  assert.deepEqual({ ...output }, { stdout: "62\n", stderr: "" });
});

test("docs/api.md explains every error code and notice code", () => {
  const read = (file: string) => readFileSync(join(root, file), "utf8");
  const noticeCodes = read("web/lib/api/types.ts")
    .match(/type NoticeCode =[^;]+/)![0]
    .match(/(?<=")[a-z-]+(?=")/g)!;
  const manual = read("docs/api.md");
  assert.deepEqual(
    [...errorCodes, ...noticeCodes].filter((code) => !manual.includes(`| \`${code}\` |`)),
    [],
  );
});

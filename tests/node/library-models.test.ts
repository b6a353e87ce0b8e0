import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { type TestContext, test } from "node:test";
import { createUpscaler, type Progress } from "kakudai";
import { testModel } from "../support/data.ts";
import { folderWith } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { encodePng, pattern } from "../support/pictures.ts";
import { scratchFolder } from "../support/scratch.ts";
import { withUpscaler } from "../support/upscaler.ts";

const { skip } = testModel("waifu2x");
const picture = await encodePng(pattern(16, 12));
const art = { model: "upconv7-art" } as const;

const weights = (path = "") => readFileSync(testModel(path.replace(/^\//, "")).path);
const serveWeights: RequestListener = (request, response) => response.end(weights(request.url));
const codesOf = ({ notices }: { notices: { code: string }[] }) => notices.map(({ code }) => code);

/** An upscaler whose models come from a server that answers as `respond` does at the time. */
async function served(t: TestContext, respond: RequestListener) {
  const host = { respond };
  const server = await listen((request, response) => host.respond(request, response));
  const upscaler = await createUpscaler({ threads: 2, modelsUrl: server.url });
  t.after(() => Promise.all([upscaler.dispose(), server.stop()]));
  const downloads = () => server.requests.filter((path) => path.endsWith(".bin")).length;
  return { host, upscaler, downloads };
}

/** Sends the first half of each .bin at once, and the rest on `release`. */
function slowly() {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const respond: RequestListener = async (request, response) => {
    const content = weights(request.url);
    response.write(content.subarray(0, content.length / 2));
    if (request.url?.endsWith(".bin")) await released;
    response.end(content.subarray(content.length / 2));
  };
  return { respond, release };
}

/** Options whose `promise` resolves with the first progress inside a download. */
function onceDownloading() {
  let resolve!: () => void;
  const promise = new Promise<void>((given) => (resolve = given));
  const onProgress = ({ stage, fraction }: Progress) =>
    stage === "load" && fraction > 0 && fraction < 1 && resolve();
  return { promise, onProgress };
}

test("the default is cunet where it is installed", { skip }, async () => {
  const result = await withUpscaler({ threads: 2 }, (upscaler) => upscaler.upscale(picture));
  assert.deepEqual([result.model, result.notices], ["cunet", []]);
});

test("without cunet the default is lite, with a notice, but a named model is never swapped", async () => {
  await withUpscaler({ threads: 2, modelsUrl: scratchFolder() }, async (upscaler) => {
    const result = await upscaler.upscale(picture);
    assert.deepEqual([result.model, codesOf(result)], ["lite", ["default-model"]]);
    await assert.rejects(upscaler.upscale(picture, { model: "cunet" }), {
      code: "model-missing",
      message: /models-cunet.scale2\.0x_model/,
    });
  });
});

test("a batch waits only once for a default model that cannot be fetched", async (t) => {
  const { upscaler, downloads } = await served(t, (_, response) =>
    response.writeHead(503, { "Retry-After": "3600" }).end(),
  );
  for (let count = 0; count < 3; count++)
    assert.deepEqual(codesOf(await upscaler.upscale(picture)), ["default-model"]);
  assert.equal(downloads(), 1);
});

const cugan = testModel("realcugan/models-se");

test("a model's 2× networks stand in for a missing scale", { skip: cugan.skip }, async () => {
  const files = ["param", "bin"].map((extension) => `realcugan/models-se/up2x-conservative.${extension}`);
  const modelsUrl = folderWith(Object.fromEntries(files.map((path) => [path, weights(path)])));
  await withUpscaler({ threads: 2, modelsUrl }, async (upscaler) => {
    const info = (await upscaler.models()).find(({ name }) => name === "cugan");
    assert.deepEqual([info?.installed, info?.noiseLevels], [true, [-1]]);
    const result = await upscaler.upscale(picture, { model: "cugan", scale: 3 });
    assert.deepEqual([result.width, codesOf(result)], [48, ["other-scale"]]);
    await assert.rejects(upscaler.upscale(picture, { model: "cugan", scale: 3, noise: 0 }), {
      code: "model-missing",
      message: /up3x-no-denoise/,
    });
  });
});

const BAD_ANSWERS: Record<string, [RequestListener, code: string, reason: RegExp]> = {
  "is not found": [(_, response) => response.writeHead(404).end(), "model-missing", /answered 404/],
  "is a web page": [
    (_, response) => response.setHeader("Content-Type", "text/html").end("<p>Hello"),
    "model-missing",
    /a web page/,
  ],
  "is cut": [
    (request, response) => response.write(weights(request.url).subarray(0, 99), () => response.destroy()),
    "download-failed",
    /could not be downloaded/,
  ],
  "is corrupt": [
    (request, response) => response.end(weights(request.url).fill(7, 50, 60)),
    "download-failed",
    /SHA-256/,
  ],
};

for (const [fault, [respond, code, reason]] of Object.entries(BAD_ANSWERS)) {
  test(`a download that ${fault} is named, and is tried again`, { skip }, async (t) => {
    const { host, upscaler } = await served(t, respond);
    const message = new RegExp(`scale2\\.0x_model.*${reason.source}`);
    await assert.rejects(upscaler.upscale(picture, art), { code, message });
    host.respond = serveWeights;
    assert.equal((await upscaler.upscale(picture, art)).width, 32);
  });
}

test("after prepare, a job loads nothing", { skip }, async (t) => {
  const { upscaler, downloads } = await served(t, serveWeights);
  await upscaler.prepare({ ...art, noise: 2 });
  assert.equal(downloads(), 1);
  assert.ok((await upscaler.diagnose()).engine.multiplyAdds > 0, "it warms the engine up");
  await upscaler.upscale(picture, { ...art, noise: 2 });
  assert.equal(downloads(), 1);
});

test("a job does not wait for prepare, which goes on afterwards", { skip }, async (t) => {
  const { respond, release } = slowly();
  const { upscaler, downloads } = await served(t, respond);
  const { promise, onProgress } = onceDownloading();
  const prepared = upscaler.prepare({ ...art, onProgress });
  await promise;
  assert.equal((await upscaler.upscale(picture, { model: "lite" })).width, 32);
  release();
  await prepared;
  assert.equal(downloads(), 1);
});

test("the next job takes over the download of a cancelled one", { skip }, async (t) => {
  const { respond, release } = slowly();
  const { upscaler, downloads } = await served(t, respond);
  const { promise, onProgress } = onceDownloading();
  const stop = new AbortController();
  const preview = upscaler.upscale(picture, { ...art, onProgress, signal: stop.signal });
  await promise;
  stop.abort();
  await assert.rejects(preview, { name: "AbortError" });
  const job = upscaler.upscale(picture, { ...art, onProgress: ({ stage }) => stage === "load" && release() });
  assert.equal((await job).width, 32);
  assert.equal(downloads(), 1);
});

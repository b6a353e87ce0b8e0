import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as node from "kakudai/node";
import { run as runTool } from "../../../wasm/toolchain/system.mjs";
import { decode, draw, encodePng, maxDifference, pixelAt, psnr } from "../../support/pictures.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { names, run } from "./program.ts";

const source = draw(12, 10, (x, y) => [20 * x, 25 * y, 90, x < 11 ? 255 : 128]);
const enlarged = (scale: number, left = 0, top = 0, width = 12, height = 10) =>
  draw(width * scale, height * scale, (x, y) =>
    pixelAt(source, left + Math.floor(x / scale), top + Math.floor(y / scale)),
  );
const seen = await run(await encodePng(source), { threads: 2, modelsUrl: scratchFolder() });

test("ae2e80f: a program compiles", () => {
  const options = ["--ignoreConfig", "--strict", "--noEmit", "--module", "preserve", "--target", "es2022"];
  runTool("node_modules/.bin/tsc", [...options, join(import.meta.dirname, "program.ts")], { stdio: "pipe" });
});

test("ae2e80f: jobs give what they gave", async () => {
  const described = Object.entries(seen.results).map(
    ([name, { blob, width, height, model, noise, backend, threads, notices }]) =>
      [
        name,
        blob.type,
        `${width}×${height}`,
        model,
        noise,
        backend,
        threads,
        ...notices.map(({ code }) => code),
      ].join(" "),
  );
  assert.deepEqual(described, [
    "defaults image/png 24×20 lite -1 engine 2 default-model",
    "everything image/webp 36×30 lite 2 engine 2",
    "automatic image/png 24×20 lite -1 engine 2",
    "fitted image/jpeg 30×25 lite -1 engine 2 flattened",
    "opaque image/avif 24×20 nearest -1 engine 2",
    "region image/png 24×16 nearest -1 engine 2",
    "own image/png 24×20 doubler -1 engine 2",
    "runtime image/png 24×20 lite -1 ort-wasm 2",
  ]);
  const pixels = (name: string) => decode(seen.results[name]!.blob);
  assert.ok(psnr(await pixels("defaults"), enlarged(2)) > 25);
  assert.ok(maxDifference(await pixels("runtime"), await pixels("defaults")) <= 1);
  assert.deepEqual(pixelAt(await pixels("own"), 7, 5), [60, 50, 90, 255]);
  assert.deepEqual(await pixels("region"), enlarged(4, 2, 1, 6, 4));
  assert.equal((await pixels("opaque")).channels, 3);
});

test("ae2e80f: events, descriptions and errors are what they were", () => {
  assert.deepEqual([names.builds.includes(seen.build), seen.threads], [true, 2]);
  const { format, width, height, noise } = seen.info;
  assert.deepEqual([format, width, height, noise], ["png", 12, 10, -1]);
  assert.deepEqual(seen.stages, ["decode", "load", "prepare", "infer", "encode"]);
  assert.equal(
    seen.tiles.reduce((sum, tile) => sum + tile.pixels.length, 0),
    24 * 20 * 4,
  );
  const [tile] = seen.tiles;
  assert.deepEqual([tile?.x, tile?.y, tile?.outputWidth, tile?.outputHeight], [0, 0, 24, 20]);
  for (const stage of [...seen.stages, "total"]) assert.equal(typeof seen.timings[stage], "number");
  assert.deepEqual(seen.failures, [
    "bad-option",
    "bad-option",
    "bad-picture",
    "unsupported-format",
    "bad-model",
    "model-missing",
    "AbortError",
    "disposed",
  ]);
  assert.deepEqual([seen.size, seen.fits], [{ width: 30, height: 25 }, [true, false]]);
  assert.deepEqual(
    names.errors.filter((code) => !seen.errorCodes.includes(code)),
    [],
  );

  const models = new Map(seen.models.map((model) => [model.name, model]));
  assert.deepEqual(
    names.models.map((name) => models.get(name)?.installed),
    [...Array(7).fill(false), true, true],
  );
  assert.deepEqual(models.get("lite")?.noiseLevels, names.levels);
  assert.deepEqual(
    names.backends.filter((name) => !models.get("cunet")?.backends.includes(name)),
    [],
  );
});

test("ae2e80f: kakudai/node has its functions", async () => {
  process.env.KAKUDAI_MODELS = scratchFolder();
  assert.equal(node.modelsFolder(), process.env.KAKUDAI_MODELS);
  const cunet = node.listModels().find(({ name }) => name === "cunet")!;
  const { scale, noise, installed } = cunet.networks[0]!;
  assert.deepEqual(
    [cunet.folder, typeof cunet.credit, scale, noise, installed],
    ["waifu2x/models-cunet", "string", 2, [-1], false],
  );
  await node.getModels({ names: [] });
  const site = scratchFolder();
  await node.copyModels({ names: [] }, site);
  assert.ok(existsSync(join(site, "models/index.json")));
  assert.equal(typeof node.addModels, "function");
  await node.writeAtomically(join(site, "new/file"), new Uint8Array([7]));
  assert.deepEqual([...readFileSync(join(site, "new/file"))], [7]);
});

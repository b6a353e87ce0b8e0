// Which variations of swin_unet's export the engine takes. Whatever it takes must give ONNX Runtime's picture.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { folderWith } from "../support/folders.ts";
import { assertWithin, upscalePixels } from "../support/model-jobs.ts";
import { pattern } from "../support/pictures.ts";
import { type Edit, firstStage, standIns } from "../support/stand-ins.ts";
import { withUpscaler } from "../support/upscaler.ts";

const FILE = "swin_unet/art/scale2x.onnx";
const folder = folderWith({ [FILE]: "" });
const picture = pattern(48, 48);

/** Whether the engine takes the edited file. */
function isTaken(edit: Edit): Promise<boolean> {
  writeFileSync(join(folder, FILE), firstStage(edit));
  return withUpscaler({ threads: 1, modelsUrl: pathToFileURL(`${folder}/`) }, async (upscaler) => {
    const run = (backend: "engine" | "ort-wasm") =>
      upscalePixels(upscaler, picture, { model: "swin-art", backend });
    const onEngine = await run("engine").catch((error) => assert.equal(error.code, "unsupported-model"));
    if (onEngine) assertWithin(1, onEngine.pixels, (await run("ort-wasm")).pixels);
    return !!onEngine;
  });
}

type Nodes = Parameters<Edit>[0];
const ofType = (nodes: Nodes, type: string) => nodes.filter(({ opType }) => opType === type);

/** The Constant nodes that hold one number, as views of it. */
function numbersIn(nodes: Nodes) {
  return ofType(nodes, "Constant").flatMap(({ attribute }) => {
    const tensor = attribute![0]!.t!;
    tensor.rawData = Uint8Array.from(tensor.rawData!);
    const { buffer } = tensor.rawData;
    const view = tensor.dataType === 1 ? new Float32Array(buffer) : new BigInt64Array(buffer);
    if (view.length !== 1) return [];
    const set = (value: number) =>
      (view as Float32Array).fill((tensor.dataType === 1 ? value : BigInt(value)) as number);
    return [{ value: Number(view[0]), set }];
  });
}

const replacing =
  (before: number, after: number): Edit =>
  (nodes) => {
    const found = numbersIn(nodes).filter(({ value }) => Math.abs(value - before) < 1e-6);
    assert.ok(found.length > 0, `there is a constant of ${before}`);
    for (const number of found) number.set(after);
  };

const TAKEN: Record<string, Edit> = {
  "other names": (nodes) => {
    const names = new Map(nodes.slice(0, -1).map(({ output }, index) => [output![0]!, `value ${index}`]));
    for (const node of nodes) {
      node.name = "";
      for (const side of ["input", "output"] as const)
        node[side] = node[side]!.map((name) => names.get(name) ?? name);
    }
  },
  "another scale for the scores": replacing(-0.5, -0.25),
  "an activation that is not quite GELU": replacing(Math.SQRT2, 2),
  "layer normalisation before the windows": (nodes, net) => {
    for (const pad of ofType(nodes, "Pad").slice(1)) {
      pad.input![0] = net.op("LayerNormalization", [
        pad.input![0]!,
        net.random([96], 1),
        net.random([96], 0.2),
      ]);
      nodes.splice(nodes.indexOf(pad), 0, net.graph.node.pop()!);
    }
  },
};

const LEFT: Record<string, Edit> = {
  "a mask that hides little": replacing(-100, -1),
  "a map that is not rolled back": replacing(-3, -2),
  "a softmax over the queries": (nodes) => {
    ofType(nodes, "Softmax")[1]!.attribute![0]!.i = 2;
  },
  "no mask": (nodes) => {
    const made = (name: string) => nodes.find(({ output }) => output![0] === name)!;
    const reshape = made(ofType(nodes, "Softmax")[1]!.input![0]!);
    reshape.input![0] = made(reshape.input![0]!).input![0]!;
  },
  "windows that are put back transposed": (nodes) => {
    const [, back] = ofType(nodes, "Transpose").filter(({ attribute }) => attribute![0]!.ints!.length === 6);
    back!.attribute![0]!.ints = [0, 1, 4, 2, 3, 5];
  },
};

describe("a variation of the export", standIns, () => {
  for (const [name, edit] of Object.entries(TAKEN)) {
    test(`with ${name} runs on the engine`, async () => assert.equal(await isTaken(edit), true));
  }
  for (const [name, edit] of Object.entries(LEFT)) {
    test(`with ${name} is left to ONNX Runtime`, async () => assert.equal(await isTaken(edit), false));
  }

  test("with any one number changed is left, or comes out right", async () => {
    const outcomes = new Set<boolean>();
    for (let seed = 1; seed <= Number(process.env.KAKUDAI_VARIATIONS ?? 12); seed++) {
      const edit: Edit = (nodes) => {
        const numbers = numbersIn(nodes).filter(({ value }) => Math.abs(value) < 1000);
        const number = numbers[(seed * 48271) % numbers.length]!;
        number.set(number.value + (seed % 2 ? 1 : -1));
      };
      outcomes.add(await isTaken(edit).catch((error) => assert.fail(`seed ${seed}: ${error.message}`)));
    }
    assert.ok(outcomes.has(false));
  });
});

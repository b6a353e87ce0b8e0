/** Finds what a user's network takes and gives, by trying it: its result, reduced, must resemble its input. */

import type { ModelTraits } from "../../api/types.ts";
import { inputSize, type LoadedNetwork, type Runner } from "../backends/backend.ts";
import type { Core, Geometry, PictureForm } from "../core/core.ts";

export const PLAIN_FORM: PictureForm = { inputRange: 1, outputRange: 1, bgr: false, addsInput: false };

const TRIED_SIDE = 16;
/** The mean difference from the input. Plain grey would have twice as much. */
const RESEMBLANCE = 0.11;
/** A result with less in it is no residual, but a broken model's. */
const FAINTEST_RESIDUAL = 0.001;

const ODDITY =
  "its result for a test picture does not resemble that picture, so this one may be wrong too. " +
  "Check that the file is an upscaler for RGB, and what range of values it takes.";

/** So smooth that no sharpening or denoising changes it much. */
const shade = (channel: number, x: number, y: number) => 0.5 + 0.35 * Math.sin(x / 5 + y / 7 + 2 * channel);

/** Each input pixel that has a result, with the mean of that result. */
async function tryOut(core: Core, geometry: Geometry, runner: Runner, range: number) {
  const { width, height } = inputSize(runner.geometry, TRIED_SIDE);
  const { channels, scale, context, margin } = geometry;
  const area = width * height;
  const values = Float32Array.from(
    { length: channels * area },
    (_, index) => range * shade(Math.floor(index / area), index % width, Math.floor((index % area) / width)),
  );
  using inference = new core.Inference(geometry, { width, height }, values, new Float32Array());
  await runner.run(inference);
  const output = inference.output();
  const crop = context - margin;
  const [columns, rows] = [width - 2 * crop, height - 2 * crop];
  return Array.from({ length: channels * rows * columns }, (_, index) => {
    const [x, row] = [index % columns, Math.floor(index / columns)];
    let sum = 0;
    for (let place = 0; place < scale ** 2; place++) {
      sum +=
        output[(row * scale + Math.floor(place / scale)) * columns * scale + x * scale + (place % scale)]!;
    }
    return { input: shade(Math.floor(row / rows), x + crop, (row % rows) + crop), result: sum / scale ** 2 };
  });
}

type Pixels = Awaited<ReturnType<typeof tryOut>>;

function suits({ outputRange, addsInput }: PictureForm, pixels: Pixels): boolean {
  const differences = pixels.map(({ input, result }) =>
    Math.abs(result / outputRange - (addsInput ? 0 : input)),
  );
  const mean = differences.reduce((sum, difference) => sum + difference) / pixels.length;
  return mean < RESEMBLANCE && (!addsInput || differences.some((residual) => residual > FAINTEST_RESIDUAL));
}

async function findForm(
  core: Core,
  network: LoadedNetwork,
  runner: Runner,
  stated: PictureForm,
  ranges: number[],
) {
  for (const inputRange of ranges) {
    const pixels = await tryOut(core, network.geometry, runner, inputRange);
    const forms = [inputRange, inputRange === 1 ? 255 : 1].map((outputRange) => ({
      ...stated,
      inputRange,
      outputRange,
    }));
    // Any faint result passes for a residual, so that is tried only in the range that is expected.
    if (inputRange === stated.inputRange) forms.push({ ...stated, addsInput: true });
    const form = forms.find((tried) => suits(tried, pixels));
    if (form) return form;
  }
  return undefined;
}

/** The network as one from RGB to RGB, in 0..1. If that has a new graph, it frees the old. */
export async function inPlainForm(
  core: Core,
  network: LoadedNetwork,
  runner: Runner,
  { range, order }: ModelTraits,
): Promise<LoadedNetwork> {
  const stated = { inputRange: range ?? 1, outputRange: range ?? 1, bgr: order === "bgr", addsInput: false };
  const found = await findForm(core, network, runner, stated, range ? [range] : [1, 255]);
  const form = found ?? stated;
  const oddity = found ? undefined : ODDITY;
  const name = Object.values(form).join();
  if (name === Object.values(PLAIN_FORM).join()) return { ...network, oddity };
  const graph = network.graph?.adapted(form);
  network.graph?.[Symbol.dispose]();
  return {
    ...network,
    key: `${network.key} ${name}`,
    graph,
    geometry: graph?.geometry() ?? network.geometry,
    form,
    oddity,
  };
}

// A program written against release ae2e80f. It must go on compiling and running as it is.
import {
  type BackendName,
  type BuildName,
  type Bytes,
  createUpscaler,
  type ErrorCode,
  errorCodes,
  fitsFormat,
  KakudaiError,
  type ModelInfo,
  type ModelName,
  type NoiseLevel,
  type Notice,
  type NoticeCode,
  type OutputFormat,
  outputSize,
  type PictureInfo,
  type Progress,
  type Rect,
  type Size,
  type Tile,
  type Timings,
  type UpscaleOptions,
  type UpscaleResult,
  type Upscaler,
  type UpscalerOptions,
  type UserModel,
} from "kakudai";

interface Preset extends UpscaleOptions {
  label?: never;
}

export const names = {
  models: [
    "cunet",
    "upconv7-art",
    "upconv7-photo",
    "cugan",
    "swin-art",
    "swin-art-scan",
    "swin-photo",
    "lite",
    "nearest",
  ] satisfies ModelName[],
  backends: ["engine", "ort-wasm", "ort-webgpu"] satisfies BackendName[],
  builds: ["relaxed", "simd", "single"] satisfies BuildName[],
  formats: ["png", "jpeg", "webp", "avif"] satisfies OutputFormat[],
  levels: [-1, 0, 1, 2, 3] satisfies NoiseLevel[],
  notices: [
    "default-model",
    "other-scale",
    "single-thread",
    "first-frame",
    "cmyk",
    "flattened",
    "colour-space-dropped",
    "gpu-fallback",
  ] satisfies NoticeCode[],
  errors: [
    "bad-option",
    "bad-picture",
    "unsupported-format",
    "too-large",
    "bad-model",
    "unsupported-model",
    "model-missing",
    "download-failed",
    "load-failed",
    "unsupported-platform",
    "backend-failed",
    "out-of-memory",
    "crashed",
    "disposed",
    "internal",
  ] satisfies ErrorCode[],
};

/** Each pixel becomes four. */
const doubler: UserModel = {
  name: "doubler",
  param: new TextEncoder().encode("7767517\n2 2\nInput in 0 1 x\nInterp up 1 1 x y 0=1 1=2.0 2=2.0\n"),
  bin: new Uint8Array(),
};
const corner: Rect = { x: 2, y: 1, width: 6, height: 4 };

const jobs: Record<string, Preset> = {
  defaults: {},
  everything: {
    model: "lite",
    noise: 2,
    scale: 3,
    tta: 2,
    tile: 16,
    edges: "wrap",
    alpha: "bicubic",
    backend: "engine",
    format: "webp",
    quality: 80,
  },
  automatic: {
    model: "lite",
    noise: "auto",
    tile: "auto",
    edges: "extend",
    alpha: "network",
    backend: "auto",
  },
  fitted: { model: "lite", width: 30, height: 30, format: "jpeg" },
  opaque: { model: "nearest", alpha: "drop", format: "avif" },
  region: { model: "nearest", scale: 4, region: corner },
  own: { model: doubler, alpha: "bicubic" },
  runtime: { model: "lite", backend: "ort-wasm" },
};

async function codeOf(work: Promise<unknown>): Promise<string> {
  try {
    await work;
    return "no error";
  } catch (error) {
    return error instanceof KakudaiError ? error.code : (error as Error).name;
  }
}

export async function run(picture: Bytes, options: UpscalerOptions) {
  const upscaler: Upscaler = await createUpscaler(options);
  const { build, threads } = upscaler;
  const info: PictureInfo = await upscaler.inspect(picture);
  const models: ModelInfo[] = await upscaler.models();
  await upscaler.prepare({ model: "lite", noise: info.noise });

  const results: Record<string, UpscaleResult> = {};
  for (const [name, job] of Object.entries(jobs)) results[name] = await upscaler.upscale(picture, job);
  const stages = new Set<Progress["stage"]>();
  const tiles: Tile[] = [];
  const watched = await upscaler.upscale(picture, {
    model: "lite",
    onProgress: ({ stage }) => stages.add(stage),
    onTile: (tile) => tiles.push(tile),
  });
  const timings: Timings = watched.timings;
  const notices: Notice[] = watched.notices;

  const failures = [
    await codeOf(upscaler.upscale(picture, { scale: 33 })),
    await codeOf(upscaler.upscale(picture, { scale: 2, width: 9 })),
    await codeOf(upscaler.upscale(new Uint8Array([137, 80, 78, 71, 13, 10, 26, 10, 0]))),
    await codeOf(upscaler.upscale(new Blob(["words"]))),
    await codeOf(upscaler.upscale(picture, { model: { onnx: new Uint8Array([58, 99, 1]) } })),
    await codeOf(upscaler.upscale(picture, { model: "cunet" })),
    await codeOf(upscaler.upscale(picture, { signal: AbortSignal.abort() })),
    await codeOf(upscaler.dispose().then(() => upscaler.upscale(picture))),
  ];
  const size: Size = outputSize(info, { height: 25 });
  const fits = [fitsFormat(size, "webp"), fitsFormat({ width: 20_000, height: 1 }, "webp")];
  return {
    build,
    threads,
    info,
    models,
    results,
    stages: [...stages],
    tiles,
    timings,
    notices,
    failures,
    size,
    fits,
    errorCodes,
  };
}

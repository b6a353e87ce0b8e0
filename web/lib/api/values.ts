/** The public types that options are made of. They depend on nothing, so that the tables of options and models can use them. */

export type ModelName =
  | "cunet"
  | "upconv7-art"
  | "upconv7-photo"
  | "cugan"
  | "swin-art"
  | "swin-art-scan"
  | "swin-photo"
  | "realesr-general"
  | "realesr-video"
  | "realesrgan-anime"
  | "realesrgan-photo"
  | "lite"
  | "tiny"
  | "nearest";

/** A file's content. A `File` lends its name to error messages. */
export type Bytes = Blob | ArrayBuffer | Uint8Array;

/** The form of input that a user's network expects. */
export interface ModelTraits {
  /** The value of white. Where it is absent, a test picture tells, or a checkpoint's family. */
  range?: 1 | 255;
  order?: "rgb" | "bgr";
}

/** A user's own network: an ONNX file, a PyTorch or safetensors checkpoint, or an ncnn pair. */
export type UserModel = { name?: string } & ModelTraits &
  ({ onnx: Bytes } | { checkpoint: Bytes } | { param: Bytes; bin: Bytes });

export type NoiseLevel = -1 | 0 | 1 | 2 | 3;

/** What runs at a noise level. Only `"none"` and `"graded"` are what the number suggests. */
export type NoiseKind =
  /** No denoising. */
  | "none"
  /** A network that was trained for this strength of noise. */
  | "graded"
  /** Real-CUGAN's network that changes a picture least. */
  | "conservative"
  /** Weights that are meant for mixing into the stock model's to weaken it, used alone. */
  | "weakest-mix"
  /** Those weights mixed with the stock model's. */
  | "mix"
  /** The model as other programs run it. */
  | "stock"
  /** The model has no levels, and denoises as it was trained to. */
  | "fixed";

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Size {
  x: number;
  y: number;
}

export interface Progress {
  stage: "load" | "decode" | "prepare" | "infer" | "encode";
  /** Of this stage, from 0 to 1. */
  fraction: number;
}

/** A finished part of the result, as 8-bit RGBA with straight alpha. */
export interface Tile extends Rect {
  pixels: Uint8ClampedArray<ArrayBuffer>;
  outputWidth: number;
  outputHeight: number;
}

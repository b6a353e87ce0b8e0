/** The public interface. docs/api.md describes it. */

export { type ErrorCode, type ErrorReason, errorCodes, errorReasons, KakudaiError } from "./api/errors.ts";
export {
  type Format,
  type FormatName,
  formatOfContent,
  formatOfName,
  formats,
  outputFormats,
  resultFormat,
  type WrittenFormat,
} from "./api/formats.ts";
export { fitsFormat, fitsVideo } from "./api/limits.ts";
export { noiseKind } from "./api/noise-kinds.ts";
export type { Option } from "./api/option-rules.ts";
export { modelTraits, upscaleOptions } from "./api/options.ts";
export { assumedColour, bytesOfFrame, isHdr } from "./api/raw-frames.ts";
export { isLargeEnough, outputSize } from "./api/sizes.ts";
export type * from "./api/types.ts";
export { createUpscaler } from "./client/upscaler.ts";

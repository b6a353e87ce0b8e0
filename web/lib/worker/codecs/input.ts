/** From a file's bytes to pictures in the core. */

import { KakudaiError, messageOf } from "../../api/errors.ts";
import type { Notice, PictureInfo } from "../../api/types.ts";
import type { Core, Decoder, Picture, PictureSummary } from "../core/core.ts";
import { automaticNoise } from "./noise.ts";
import { codecs } from "./registry.ts";

function explainFailure(error: unknown): never {
  if (error instanceof KakudaiError) throw error;
  throw new KakudaiError(
    "bad-picture",
    `The picture is damaged, or too large for the memory: ${messageOf(error)}. Save it again, or as PNG.`,
  );
}

function noticesFor({ animated, cmyk }: PictureSummary): Notice[] {
  const notices: Notice[] = [];
  if (animated) {
    notices.push({
      code: "first-frame",
      message: "The file has several frames or pages. Only the first is used.",
    });
  }
  if (cmyk) {
    notices.push({
      code: "cmyk",
      message: "CMYK was converted to RGB without its profile, so colours may shift.",
    });
  }
  return notices;
}

/** A file as a source of frames. Opening it reads only its header. */
export class Input {
  readonly info: PictureInfo;
  readonly notices: Notice[];
  readonly #decoder: Decoder;
  readonly #depth: number;

  constructor(core: Core, file: Uint8Array) {
    this.#decoder = new core.Decoder(file);
    const summary = this.#decoder.summary();
    this.info = { format: summary.format, ...summary.size, noise: automaticNoise(summary) };
    this.notices = noticesFor(summary);
    this.#depth = summary.depth;
  }

  /** The next frame, upright, for the caller to delete. Every file has a first. */
  async next(): Promise<Picture | undefined> {
    if (!this.#decoder.next()) return undefined;
    const coded = this.#decoder.takeCoded();
    if (coded) {
      const decoding = codecs[this.info.format]!.decode!(coded, this.#depth);
      const { size, channels, data } = await decoding.catch(explainFailure);
      const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
      this.#decoder.supply({ size, channels, depth: 8 * data.BYTES_PER_ELEMENT }, bytes);
    }
    return this.#decoder.takePicture();
  }

  delete(): void {
    this.#decoder.delete();
  }
}

export function inspectPicture(core: Core, file: Uint8Array): PictureInfo {
  const input = new Input(core, file);
  input.delete();
  return input.info;
}

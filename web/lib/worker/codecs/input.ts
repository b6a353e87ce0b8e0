/** From a file's bytes to rasters in the core. */

import { unlessAborted } from "../../api/abort.ts";
import { classify, hasCode, KakudaiError, messageOf } from "../../api/errors.ts";
import type { PictureFile } from "../../api/protocol.ts";
import { pixelAspectOf } from "../../api/sizes.ts";
import type { PictureInfo } from "../../api/types.ts";
import type { JobContext } from "../context.ts";
import type { Core, PictureSummary, Raster } from "../core/core.ts";
import { homeOf, loadDecoder, openDecoder, pixelDecoder } from "./decoders.ts";
import type { FileDecoder } from "./modules.ts";
import { automaticNoise } from "./noise.ts";

/** Enough to tell a format by. */
const SIGNATURE_BYTES = 4096;

const formatOf = (core: Core, content: Uint8Array) =>
  core.recogniseFormat(content.subarray(0, SIGNATURE_BYTES));

/** All that a header says. */
export interface Description {
  info: PictureInfo;
  summary: PictureSummary;
}

/** A codec that traps on a file has found it damaged. In the core, a trap is a crash. */
function explain(error: unknown, home: "core" | "module"): never {
  if (home === "core" || !hasCode(classify(error), "crashed", "internal")) throw classify(error);
  throw new KakudaiError(
    "bad-picture",
    `The picture is damaged: ${messageOf(error instanceof KakudaiError ? "its decoder gave up" : error)}. Copy or save it again.`,
  );
}

/** A file that gives upright rasters, which the caller must free. Opening it reads only its header. */
export class Input implements Description, Disposable {
  readonly info: PictureInfo;
  readonly summary: PictureSummary;
  readonly #decoder: FileDecoder;
  readonly #home: "core" | "module";

  private constructor(decoder: FileDecoder, format: string) {
    this.#decoder = decoder;
    this.#home = homeOf(format);
    this.summary = decoder.summary();
    const { size, frames, paged, resolution } = this.summary;
    const pixelAspect = pixelAspectOf(resolution);
    this.info = {
      format,
      ...size,
      noise: automaticNoise(format, this.summary),
      frames,
      paged: paged && frames > 1,
      ...(pixelAspect !== 1 && { pixelAspect }),
    };
  }

  static async open(core: Core, { content, size, isDisplayP3 }: PictureFile): Promise<Input> {
    if (size) return new Input(pixelDecoder(core, content, size, isDisplayP3), "rgba");
    const format = formatOf(core, content);
    try {
      return new Input(await openDecoder(core, content, format), format);
    } catch (error) {
      explain(error, homeOf(format));
    }
  }

  /** The picture that stands for the file where one is wanted. */
  still(): Raster {
    return this.#decode("still");
  }

  /** Frame after frame, and from the first again after the last. */
  next(): { raster: Raster; milliseconds: number } {
    return { raster: this.#decode("next"), milliseconds: this.#decoder.milliseconds() };
  }

  [Symbol.dispose](): void {
    this.#decoder[Symbol.dispose]();
  }

  #decode(method: "still" | "next"): Raster {
    try {
      return this.#decoder[method]();
    } catch (error) {
      explain(error, this.#home);
    }
  }
}

export async function describe(core: Core, file: PictureFile): Promise<Description> {
  using input = await Input.open(core, file);
  return { info: input.info, summary: input.summary };
}

/** Reports "decode" once only the decoder's own work is left, so that the caller can tell when that hangs. */
export async function inspect(core: Core, file: PictureFile, context: JobContext): Promise<PictureInfo> {
  await unlessAborted(loadDecoder(formatOf(core, file.content)), context.signal);
  context.report("decode", 0);
  return (await describe(core, file)).info;
}

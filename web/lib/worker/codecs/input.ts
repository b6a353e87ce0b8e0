/** From a file's bytes to rasters in the core. */

import { unlessAborted } from "../../api/abort.ts";
import { classify, hasCode, KakudaiError, messageOf } from "../../api/errors.ts";
import type { PictureFile } from "../../api/protocol.ts";
import { pixelAspectOf } from "../../api/sizes.ts";
import type { PictureInfo } from "../../api/types.ts";
import type { JobContext } from "../context.ts";
import type { Core, PictureSummary, Raster } from "../core/core.ts";
import type { Source } from "./modules.ts";
import { automaticNoise } from "./noise.ts";
import { homeOf, loadDecoder, openSource, pixelSource } from "./sources.ts";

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
function explain(error: unknown, source: "core" | "module"): never {
  if (source === "core" || !hasCode(classify(error), "crashed", "internal")) throw classify(error);
  throw new KakudaiError(
    "bad-picture",
    `The picture is damaged: ${messageOf(error instanceof KakudaiError ? "its decoder gave up" : error)}. Copy or save it again.`,
  );
}

/** A file as a source of upright rasters, which the caller must delete. Opening it reads only its header. */
export class Input implements Description {
  readonly info: PictureInfo;
  readonly summary: PictureSummary;
  readonly #source: Source;
  readonly #home: "core" | "module";

  private constructor(source: Source, format: string) {
    this.#source = source;
    this.#home = homeOf(format);
    this.summary = source.summary();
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
    if (size) return new Input(pixelSource(core, content, size, isDisplayP3), "rgba");
    const format = formatOf(core, content);
    try {
      return new Input(await openSource(core, content, format), format);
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
    return { raster: this.#decode("next"), milliseconds: this.#source.milliseconds() };
  }

  delete(): void {
    this.#source.delete();
  }

  #decode(method: "still" | "next"): Raster {
    try {
      return this.#source[method]();
    } catch (error) {
      explain(error, this.#home);
    }
  }
}

export async function withInput<T>(
  core: Core,
  file: PictureFile,
  use: (input: Input) => T | Promise<T>,
): Promise<T> {
  const input = await Input.open(core, file);
  try {
    return await use(input);
  } finally {
    input.delete();
  }
}

export const describe = (core: Core, file: PictureFile): Promise<Description> =>
  withInput(core, file, ({ info, summary }) => ({ info, summary }));

/** Reports "decode" once only the decoder's own work is left, so that the caller can tell when that hangs. */
export async function inspect(core: Core, file: PictureFile, context: JobContext): Promise<PictureInfo> {
  await unlessAborted(loadDecoder(formatOf(core, file.content)), context.signal);
  context.report("decode", 0);
  return (await describe(core, file)).info;
}

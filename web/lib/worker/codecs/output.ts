/** From a job's rows to a file. */

import { hasCode, KakudaiError, messageOf, outOfMemory } from "../../api/errors.ts";
import { outputFormats } from "../../api/formats.ts";
import type { Notice, OutputFormat, Rect } from "../../api/types.ts";
import type { Core, Encoder, EncoderSpec, Picture, SinkSpec } from "../core/core.ts";
import { startModule } from "../core/modules.ts";
import { homeOf } from "./decoders.ts";
import type { EncoderModule } from "./modules.ts";

/** Gathers the bytes that leave the core. */
interface Collector {
  startFrame(spec: SinkSpec): void;
  takeFrom(encoder: Encoder): void;
  finish(encoder: Encoder): Written;
}

/** What an encoder needs to know beside the framing, for a picture without metadata or choices. */
export const PLAIN_STILL = {
  quality: 0,
  dpi: 0,
  kept: 0,
  indexing: 0,
  alphaIsData: false,
  isAnimated: false,
  plays: 0,
};

/** A file, or bare RGBA. */
export type Written = { blob: Blob; format: OutputFormat } | { data: Uint8ClampedArray<ArrayBuffer> };

function fileOf(format: OutputFormat, encoder: Encoder, pieces: BlobPart[]): Written {
  const type = outputFormats[format].mediaType;
  return { blob: new Blob([encoder.header(), ...pieces, encoder.trailer()], { type }), format };
}

/** Bare pixels are copied once, into the array that the caller gets. */
function collectPixels(): Collector {
  let pixels: Uint8Array<ArrayBuffer>;
  let filled = 0;
  return {
    startFrame({ layout: { size } }) {
      try {
        pixels = new Uint8Array(4 * size.width * size.height);
      } catch {
        throw outOfMemory();
      }
    },
    takeFrom(encoder) {
      filled += encoder.takeInto(pixels.subarray(filled));
    },
    finish: () => ({ data: new Uint8ClampedArray(pixels.buffer) }),
  };
}

/** For a file that the core writes itself. Browsers can move blobs out of memory. */
function collectFile(format: OutputFormat): Collector {
  const pieces: Blob[] = [];
  return {
    startFrame() {},
    takeFrom(encoder) {
      const bytes = encoder.take();
      if (bytes.length > 0) pieces.push(new Blob([bytes]));
    },
    finish: (encoder) => fileOf(format, encoder, pieces),
  };
}

/** For a codec that is loaded on demand, and takes samples. */
async function collectSamples(format: OutputFormat): Promise<Collector> {
  const writer = new (await startModule<EncoderModule>(`${format}-encoder`)).FileWriter();
  function attempt<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const reason = hasCode(error, "out-of-memory") ? "not enough memory" : messageOf(error);
      throw new KakudaiError(
        "out-of-memory",
        `The ${outputFormats[format].label} encoder failed (${reason}). Choose PNG or a smaller scale.`,
      );
    }
  }
  return {
    startFrame: (spec) => attempt(() => writer.startFrame(spec)),
    takeFrom(encoder) {
      const bytes = encoder.take();
      if (bytes.length > 0) attempt(() => writer.write(bytes));
    },
    finish: (encoder) => fileOf(format, encoder, [attempt(() => writer.finish())]),
  };
}

export const gainMapDropped = (): Notice => ({
  code: "gain-map-dropped",
  message:
    "The photo's HDR gain map could not be kept, so an HDR screen shows its highlights less bright. " +
    "An undamaged one passes from JPEG to JPEG.",
});

function noticesFor(encoder: Encoder, label: string): Notice[] {
  const notices: (Notice | false)[] = [
    encoder.flattens() && {
      code: "flattened",
      message: `${label} has no transparency, so the picture was laid on white.`,
    },
    encoder.dropsMetadata() && {
      code: "metadata-dropped",
      message: `${label} cannot hold all of the metadata that was to be kept.`,
    },
    encoder.dropsGainMap() && gainMapDropped(),
  ];
  return notices.filter((notice) => notice !== false);
}

/** A file that is being written: a picture, an animation, or one picture after another as its pages. */
export class Output implements Disposable {
  readonly #core: Core;
  readonly #format: OutputFormat | "rgba";
  readonly #collector: Collector;
  #encoder: Encoder | undefined;

  private constructor(core: Core, format: OutputFormat | "rgba", collector: Collector) {
    this.#core = core;
    this.#format = format;
    this.#collector = collector;
  }

  static async open(core: Core, format: OutputFormat | "rgba"): Promise<Output> {
    if (format === "rgba") return new Output(core, format, collectPixels());
    return new Output(
      core,
      format,
      homeOf(format) === "core" ? collectFile(format) : await collectSamples(format),
    );
  }

  /** Starts a picture, page or animation, and tells what the file loses of it. */
  start(source: Picture, spec: Omit<EncoderSpec, "format" | "yuv">): Notice[] {
    const format = this.#format;
    this[Symbol.dispose]();
    this.#encoder = new this.#core.Encoder(source, { ...spec, format, yuv: undefined });
    return noticesFor(this.#encoder, format === "rgba" ? "bare pixels" : outputFormats[format].label);
  }

  /** Gives where the rows of this part go. */
  startFrame(part: Rect, milliseconds = 0): Encoder {
    this.#collector.startFrame(this.#encoder!.startFrame(part, milliseconds));
    return this.#encoder!;
  }

  /** Moves what has been written out of the core's heap. A frame is complete only after that. */
  drain(): void {
    this.#collector.takeFrom(this.#encoder!);
  }

  finish(): Written {
    return this.#collector.finish(this.#encoder!);
  }

  [Symbol.dispose](): void {
    this.#encoder?.[Symbol.dispose]();
    this.#encoder = undefined;
  }
}

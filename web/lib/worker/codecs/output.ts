/** From a job's rows to a file. */

import { hasCode, KakudaiError, messageOf } from "../../api/errors.ts";
import { outputFormats } from "../../api/formats.ts";
import type { Notice, OutputFormat, Rect } from "../../api/types.ts";
import type { Core, Encoder, EncoderSpec, Picture, SinkSpec } from "../core/core.ts";
import { homeOf } from "./decoders.ts";
import { type EncoderModule, startModule } from "./modules.ts";

/** Gathers the bytes that leave the core. */
interface Collector {
  startFrame(spec: SinkSpec): void;
  add(bytes: Uint8Array<ArrayBuffer>): void;
  finish(): BlobPart[];
}

/** For a file that the core writes itself. Browsers can move blobs out of memory. */
function collectFile(): Collector {
  const pieces: Blob[] = [];
  return { startFrame() {}, add: (bytes) => pieces.push(new Blob([bytes])), finish: () => pieces };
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
    add: (bytes) => attempt(() => writer.write(bytes)),
    finish: () => [attempt(() => writer.finish())],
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
    return new Output(
      core,
      format,
      homeOf(format) === "core" ? collectFile() : await collectSamples(format as OutputFormat),
    );
  }

  /** Starts a picture, page or animation, and tells what the file loses of it. */
  start(source: Picture, spec: Omit<EncoderSpec, "format">): Notice[] {
    const format = this.#format;
    this[Symbol.dispose]();
    this.#encoder = new this.#core.Encoder(source, { ...spec, format });
    return noticesFor(this.#encoder, format === "rgba" ? "bare pixels" : outputFormats[format].label);
  }

  /** Gives where the rows of this part go. */
  startFrame(part: Rect, milliseconds = 0): Encoder {
    this.#collector.startFrame(this.#encoder!.startFrame(part, milliseconds));
    return this.#encoder!;
  }

  /** Moves what has been written out of the core's heap. A frame is complete only after that. */
  drain(): void {
    const bytes = this.#encoder!.take();
    if (bytes.length > 0) this.#collector.add(bytes);
  }

  finish(): Blob {
    const encoder = this.#encoder!;
    return new Blob([encoder.header(), ...this.#collector.finish(), encoder.trailer()], {
      type: this.#format === "rgba" ? "" : outputFormats[this.#format].mediaType,
    });
  }

  [Symbol.dispose](): void {
    this.#encoder?.[Symbol.dispose]();
    this.#encoder = undefined;
  }
}

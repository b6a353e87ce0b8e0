/** From a job's rows to a file. */

import { KakudaiError, messageOf } from "../../api/errors.ts";
import { outputFormats } from "../../api/limits.ts";
import type { Notice, OutputFormat, Size } from "../../api/types.ts";
import type { Core, Encoder, Picture } from "../core/core.ts";
import type { Codec } from "./codec.ts";
import { codecs } from "./registry.ts";

export interface OutputSpec {
  size: Size;
  /** Against the source, for the print resolution. */
  scale: number;
  format: OutputFormat;
  quality?: number;
}

/** Gathers the bytes that leave the core. */
interface Collector {
  add(bytes: Uint8Array<ArrayBuffer>): void;
  finish(): Promise<BlobPart[]>;
}

/** For a file that the core writes itself. Browsers can move blobs out of memory. */
function collectFile(): Collector {
  const pieces: Blob[] = [];
  return { add: (bytes) => pieces.push(new Blob([bytes])), finish: async () => pieces };
}

/** For a codec, which needs the whole picture. */
function collectSamples(
  encode: Required<Codec>["encode"],
  spec: OutputSpec,
  encoder: () => Encoder,
): Collector {
  const { size, format, quality } = spec;
  const rgba = new Uint8Array(size.width * size.height * 4);
  let filled = 0;
  const fail = (reason: string) =>
    new KakudaiError(
      "out-of-memory",
      `The ${outputFormats[format].label} encoder failed on ${size.width}×${size.height} pixels (${reason}). ` +
        "Choose PNG or a smaller scale.",
    );
  return {
    add(bytes) {
      rgba.set(bytes, filled);
      filled += bytes.length;
    },
    async finish() {
      const file = await encode({ ...size, rgba, grey: encoder().savesAsGrey(), quality }).catch((error) => {
        throw error instanceof KakudaiError ? error : fail(messageOf(error));
      });
      if (!file) throw fail("it gave no result");
      return [encoder().complete(file)];
    },
  };
}

function noticesFor(encoder: Encoder, format: OutputFormat): Notice[] {
  const { label } = outputFormats[format];
  const notices: Notice[] = [];
  if (encoder.flattens()) {
    notices.push({
      code: "flattened",
      message: `${label} has no transparency, so the picture was laid on white.`,
    });
  }
  if (!encoder.keepsColourSpace()) {
    const message = `The picture's colour space could not be kept in ${label}, so colours may shift.`;
    notices.push({ code: "colour-space-dropped", message });
  }
  return notices;
}

/** A file as a sink of frames. */
export class Output {
  /** Where a job writes its rows. */
  readonly encoder: Encoder;
  readonly notices: Notice[];
  readonly #collector: Collector;
  readonly #type: string;

  constructor(core: Core, source: Picture, spec: OutputSpec) {
    const encode = codecs[spec.format]?.encode;
    this.#collector = encode ? collectSamples(encode, spec, () => this.encoder) : collectFile();
    this.#type = `image/${spec.format}`;
    this.encoder = new core.Encoder(source, spec.format, spec.size, spec.scale);
    this.notices = noticesFor(this.encoder, spec.format);
  }

  /** Moves what the job has written out of the core's heap. */
  drain(): void {
    const bytes = this.encoder.take();
    if (bytes.length > 0) this.#collector.add(bytes);
  }

  async finish(): Promise<Blob> {
    this.drain();
    return new Blob(await this.#collector.finish(), { type: this.#type });
  }

  delete(): void {
    this.encoder.delete();
  }
}

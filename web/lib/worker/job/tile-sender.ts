import type { Framing } from "../../api/sizes.ts";
import { conversionOfRgba, type RgbaConversion } from "../codecs/colour.ts";
import type { Core, Job } from "../core/core.ts";
import type { Frame } from "./frames.ts";
import type { JobMonitor } from "./monitor.ts";

/** Sends a frame's finished tiles to the caller's `onTile`, in sRGB. */
export class TileSender {
  readonly #framing: Framing;
  readonly #toSrgb: RgbaConversion;
  readonly #monitor: JobMonitor;

  private constructor(framing: Framing, toSrgb: RgbaConversion, monitor: JobMonitor) {
    this.#framing = framing;
    this.#toSrgb = toSrgb;
    this.#monitor = monitor;
  }

  static async open(core: Core, { picture, framing }: Frame, monitor: JobMonitor): Promise<TileSender> {
    return new TileSender(framing, await conversionOfRgba(core, picture.metadata()), monitor);
  }

  sendFinished(job: Job): void {
    const { file, place } = this.#framing;
    for (let preview = job.takePreview(); preview; preview = job.takePreview()) {
      const { x, y, width, height } = preview;
      const { buffer } = this.#toSrgb(preview.rgba);
      const tile = {
        x: place.x + x,
        y: place.y + y,
        width,
        height,
        pixels: new Uint8ClampedArray(buffer),
        outputWidth: file.width,
        outputHeight: file.height,
      };
      this.#monitor.send({ kind: "tile", tile }, [buffer]);
    }
  }
}

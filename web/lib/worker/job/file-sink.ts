import { METADATA } from "../../api/options.ts";
import type { Settings } from "../../api/settings.ts";
import type { Rect } from "../../api/types.ts";
import type { Output } from "../codecs/output.ts";
import type { Encoder } from "../core/core.ts";
import type { Frame, FrameSink } from "./frames.ts";
import { indexingOf } from "./look.ts";
import type { JobMonitor } from "./monitor.ts";
import type { Target } from "./target.ts";

/** Writes frames as a picture file: a still, an animation or pages. */
export class FileSink implements FrameSink {
  readonly #output: Output;
  readonly #target: Target;
  readonly #settings: Settings;
  readonly #isNearest: boolean;
  readonly #monitor: JobMonitor;
  #frames = 0;

  constructor(output: Output, target: Target, settings: Settings, isNearest: boolean, monitor: JobMonitor) {
    this.#output = output;
    this.#target = target;
    this.#settings = settings;
    this.#isNearest = isNearest;
    this.#monitor = monitor;
  }

  /** How many it has been given. */
  get frames(): number {
    return this.#frames;
  }

  startFrame(frame: Frame, part: Rect): Encoder {
    this.#monitor.chargeTo("encode");
    // An animation's frames share one size and one set of metadata. Each page has its own.
    if (this.#frames++ === 0 || this.#target.kind === "pages") this.#startPicture(frame);
    return this.#output.startFrame(part, frame.milliseconds);
  }

  drain(isComplete: boolean): void {
    // Encoders that take a whole frame do all of their work on the last row, which can take longer than the networks did.
    if (isComplete && this.#target.kind === "picture") {
      this.#monitor.report("infer", 1);
      this.#monitor.begin("encode");
    }
    this.#output.drain();
  }

  #startPicture({ picture, keyFrame = picture, framing }: Frame): void {
    const { kind, quality, plays } = this.#target;
    const { dpi = 0, metadata, alpha } = this.#settings;
    const kept = METADATA.indexOf(metadata);
    const indexing = indexingOf(this.#settings, this.#isNearest, framing);
    const spec = {
      framing,
      quality,
      dpi,
      kept,
      indexing,
      alphaIsData: alpha === "separate",
      isAnimated: kind === "animation",
      plays,
    };
    for (const notice of this.#output.start(keyFrame, spec)) this.#monitor.notify(notice);
  }
}

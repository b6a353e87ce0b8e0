/** What a session reads from and writes to. Both ends are asynchronous, and neither needs to know how many frames will come. */

import type { Framing } from "../../api/sizes.ts";
import type { Rect } from "../../api/types.ts";
import type { Encoder, Picture } from "../core/core.ts";

/** A still picture, a page, or one frame of an animation. Its pictures last until the next frame is asked for. */
export interface Frame {
  picture: Picture;
  framing: Framing;
  /** How long it is shown. 0 for a still picture or a page. */
  milliseconds: number;
  /**
   * Frames in a row that have the same key frame are a scene. Their gates are frozen from it, and each is computed only
   * where it differs from the one before. A frame without one stands alone.
   */
  keyFrame?: Picture;
  /** Where this frame's work lies in the whole job's, from 0 to 1. */
  work: { start: number; share: number };
}

/** It is asked for a frame only when the one before is written, so a slow session holds it back. */
export type FrameSource = AsyncIterable<Frame>;

/** The session waits for both methods, so a slow sink holds it back. */
export interface FrameSink {
  /** It is given all of each frame, and not only the part that has changed. */
  readonly takesWholeFrames?: boolean;
  /** Gives where the rows go of the `part` of the result that differs from the frame before. */
  startFrame(frame: Frame, part: Rect): Promise<Encoder> | Encoder;
  /** Moves the rows written so far out of the core. `isComplete` says that the frame has no more. */
  drain(isComplete: boolean): Promise<void> | void;
}

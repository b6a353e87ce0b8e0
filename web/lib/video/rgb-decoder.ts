/**
 * Firefox's decoders give no planes, but RGB. It converts by the matrix that the bitstream names, or else BT.709's, and
 * always as limited range. The core undoes that, but cannot bring back what a wrong matrix has clipped. So the
 * bitstream is made to name the right one.
 */

import { CustomVideoDecoder, type EncodedPacket, registerDecoder, VideoSample } from "mediabunny";
import { packetWithMatrix, recordWithMatrix } from "./bitstream/h264.ts";
import { keyFrameWithColour } from "./bitstream/vp9.ts";

/** A lossless VP9 frame of 16×16 pixels, in which Y is 40, Cb 200 and Cr 128. */
const TEST_FRAME = "gkmDQkAA8AD2ADgkHBgAAAAgAAAQv///58rAGP////wDMAAA";
const BT709 = 1;
const MOST_QUEUED = 4;

export interface RgbHabits {
  capsBlue: boolean;
  ignoresRange: boolean;
}

/** Its red and blue, unless the browser gives planes. */
async function decodeTestFrame(fullRange: boolean): Promise<{ red: number; blue: number } | undefined> {
  const frames: VideoFrame[] = [];
  const decoder = new VideoDecoder({ output: (frame) => frames.push(frame), error() {} });
  try {
    const stored = Uint8Array.from(atob(TEST_FRAME), (letter) => letter.charCodeAt(0));
    const data = keyFrameWithColour(stored, BT709, fullRange);
    decoder.configure({ codec: "vp09.00.10.08", codedWidth: 16, codedHeight: 16 });
    decoder.decode(new EncodedVideoChunk({ type: "key", timestamp: 0, data }));
    await decoder.flush();
    const [frame] = frames;
    if (!frame?.format || !/^(RGB|BGR)/.test(frame.format)) return undefined;
    const pixels = new Uint8Array(frame.allocationSize());
    await frame.copyTo(pixels);
    return { red: pixels[frame.format.indexOf("R")]!, blue: pixels[frame.format.indexOf("B")]! };
  } finally {
    for (const frame of frames) frame.close();
    if (decoder.state !== "closed") decoder.close();
  }
}

async function findHabits(): Promise<RgbHabits | undefined> {
  const limited = await decodeTestFrame(false);
  const full = limited && (await decodeTestFrame(true));
  // Right are a blue of 180 for limited range, and a red of 40 for full range. Wrong are 172 and 28.
  return full && { capsBlue: limited.blue < 176, ignoresRange: full.red < 34 };
}

let habits: Promise<RgbHabits | undefined> | undefined;

/** Undefined in a browser whose decoders give planes. One without VP9 is taken for such. */
export const rgbHabits = () => (habits ??= findHabits().catch(() => undefined));

/** The field of a decoder's configuration that asks for this decoder. */
export interface WithMatrix {
  kakudaiMatrix?: number;
}

export const canNameMatrix = (codec: string | null) => codec === "avc" || codec === "vp9";

class MatrixNamingDecoder extends CustomVideoDecoder {
  #decoder!: VideoDecoder;
  #record: Uint8Array | undefined;
  #resume: (() => void) | undefined;

  static override supports(_codec: string, config: VideoDecoderConfig & WithMatrix): boolean {
    return config.kakudaiMatrix !== undefined;
  }

  get #matrix(): number {
    return (this.config as WithMatrix).kakudaiMatrix!;
  }

  init(): void {
    this.#decoder = new VideoDecoder({
      output: (frame) => this.onSample(new VideoSample(frame)),
      error: (error) => {
        this.onError(error);
        this.#resume?.();
      },
    });
    this.#decoder.ondequeue = () => this.#resume?.();
    this.#record = this.codec === "avc" ? (this.config.description as Uint8Array | undefined) : undefined;
    const description = this.#record && recordWithMatrix(this.#record, this.#matrix);
    this.#decoder.configure({ ...this.config, description });
  }

  async decode(packet: EncodedPacket): Promise<void> {
    const named = packet.type === "key" ? packet.clone({ data: this.#named(packet.data) }) : packet;
    this.#decoder.decode(named.toEncodedVideoChunk());
    while (this.#decoder.state === "configured" && this.#decoder.decodeQueueSize >= MOST_QUEUED)
      await new Promise<void>((resolve) => (this.#resume = resolve));
  }

  flush(): Promise<void> {
    return this.#decoder.flush();
  }

  close(): void {
    if (this.#decoder.state !== "closed") this.#decoder.close();
  }

  #named(data: Uint8Array): Uint8Array {
    if (this.codec === "vp9") return keyFrameWithColour(data, this.#matrix, false);
    return this.#record ? packetWithMatrix(data, this.#record, this.#matrix) : data;
  }
}

registerDecoder(MatrixNamingDecoder);

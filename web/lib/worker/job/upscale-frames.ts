/** One call of `upscaleFrames`: it joins the frames that come through a port, a session, and the way back. */

import { unlessAborted } from "../../api/abort.ts";
import { badOption } from "../../api/errors.ts";
import { checkVideoFrame } from "../../api/limits.ts";
import type { FramesRequest } from "../../api/protocol.ts";
import { isHdr, type RawFrame, resultColour } from "../../api/raw-frames.ts";
import { checkedFraming, evenSize, type Framing } from "../../api/sizes.ts";
import type { FramesResult, Rect } from "../../api/types.ts";
import { ColourAdapter } from "../codecs/colour.ts";
import { PLAIN_STILL } from "../codecs/output.ts";
import { pictureOfFrame } from "../codecs/raw-frame.ts";
import type { Core, Encoder, Picture } from "../core/core.ts";
import { defaultScale, describeRun } from "./describe-run.ts";
import type { Frame, FrameSink, FrameSource } from "./frames.ts";
import { wantsGrey } from "./look.ts";
import type { JobMonitor } from "./monitor.ts";
import { ModelFailure, Session, type SessionTools } from "./session.ts";

/** What `noise: "auto"` takes. Nearly all video is compressed. */
const USUAL_NOISE = 1;

/** What all of a video's results share. Its first frame decides. */
type ResultForm = Omit<RawFrame, "data">;

async function* receive(port: MessagePort, signal: AbortSignal): AsyncGenerator<RawFrame> {
  const messages = new ReadableStream<RawFrame | null>({
    start(controller) {
      port.onmessage = ({ data }) => controller.enqueue(data);
    },
  }).getReader();
  for (;;) {
    const { value } = await unlessAborted(messages.read(), signal);
    if (!value) return;
    yield value;
  }
}

/** Sends each result back as 4:2:0 planes. */
class PortSink implements FrameSink, Disposable {
  readonly takesWholeFrames = true;
  form: ResultForm | undefined;
  frames = 0;
  readonly #core: Core;
  readonly #request: FramesRequest;
  #encoder: Encoder | undefined;

  constructor(core: Core, request: FramesRequest) {
    this.#core = core;
    this.#request = request;
  }

  startFrame({ picture, framing }: Frame, part: Rect): Encoder {
    const yuv = { matrix: this.form!.colour.matrix, depth: this.#request.depth };
    const spec = { ...PLAIN_STILL, format: "yuv", framing, yuv };
    this[Symbol.dispose]();
    this.#encoder = new this.#core.Encoder(picture, spec);
    this.#encoder.startFrame(part, 0);
    return this.#encoder;
  }

  drain(): void {
    const data = this.#encoder!.take();
    this.#request.port.postMessage({ ...this.form, data }, [data.buffer]);
    this.frames++;
  }

  [Symbol.dispose](): void {
    this.#encoder?.[Symbol.dispose]();
    this.#encoder = undefined;
  }
}

interface Video {
  core: Core;
  request: FramesRequest;
  scale: number;
  sink: PortSink;
  monitor: JobMonitor;
}

function planResult(
  first: RawFrame,
  picture: Picture,
  { request, scale, sink }: Video,
  isToneMapped: boolean,
) {
  const { settings, depth } = request;
  const shape = { ...picture.layout().size, pixelAspect: first.pixelAspect, isVideo: true };
  const framing = checkedFraming(shape, { ...settings, scale });
  const size = evenSize(framing.file);
  checkVideoFrame(size, "result");
  sink.form = {
    ...size,
    format: depth === 8 ? "I420" : "I420P10",
    colour: resultColour(first.colour, size, isToneMapped),
    pixelAspect: (settings.width ?? settings.height) ? 1 : (first.pixelAspect ?? 1),
  };
  return framing;
}

/** A video that changes its size keeps that of its first result. */
async function* scenes(video: Video): FrameSource {
  const { core, request, monitor } = video;
  const toneMap = new ColourAdapter(core, "video", "rgba", () => monitor.yield());
  using held = new core.HeldFrame();
  let keyFrame: Picture | undefined;
  let framing: Framing | undefined;
  try {
    monitor.chargeTo("decode");
    for await (const frame of receive(request.port, monitor.signal)) {
      const isToneMapped = isHdr(frame.colour) && request.depth === 8;
      if (isToneMapped && !framing) {
        const message = "The encoder cannot write 10 bits, so the HDR video was tone-mapped.";
        monitor.notify({ code: "tone-mapped", message });
      }
      using decoded = await pictureOfFrame(core, frame, isToneMapped ? toneMap : undefined);
      if (wantsGrey(request.settings)) decoded.dropColour();
      framing ??= planResult(frame, decoded, video, isToneMapped);
      if (held.update(decoded)) {
        keyFrame?.[Symbol.dispose]();
        keyFrame = held.picture();
      }
      using picture = held.picture();
      yield { picture, framing, keyFrame, milliseconds: 0, work: { start: 0, share: 0 } };
      await monitor.yield();
      monitor.chargeTo("decode");
    }
  } finally {
    keyFrame?.[Symbol.dispose]();
  }
}

export async function upscaleFrames(
  tools: SessionTools,
  request: FramesRequest,
  monitor: JobMonitor,
): Promise<FramesResult> {
  const { core, planner } = tools;
  const { settings } = request;
  monitor.chargeTo("load");
  const models = await planner.resolve(request.models.length > 0 ? request.models : ["tiny"], monitor);
  const noise = settings.noise === "auto" ? USUAL_NOISE : settings.noise;
  using session = new Session(tools, { models, settings, noise, wantsTiles: false }, monitor);
  using sink = new PortSink(core, request);
  const source = scenes({ core, request, scale: settings.scale ?? defaultScale(models), sink, monitor });
  await session.run(source, sink).catch((thrown) => {
    throw thrown instanceof ModelFailure ? thrown.cause : thrown;
  });
  if (!sink.form) throw badOption("There are no frames.");
  const { width, height } = sink.form;
  return { width, height, frames: sink.frames, ...describeRun(core, session, monitor) };
}

/** Joins the encoded parts and the source's sound into one file. */

import {
  EncodedAudioPacketSource,
  EncodedPacket,
  EncodedPacketSink,
  EncodedVideoPacketSource,
  type InputAudioTrack,
  type InputTrack,
  MkvOutputFormat,
  MovOutputFormat,
  Mp4OutputFormat,
  Output,
  StreamTarget,
  type StreamTargetChunk,
  WebMOutputFormat,
} from "mediabunny";
import type { VideoPart } from "./encoding.ts";
import type { Extra } from "./pipeline/extras.ts";
import type { Codec, Container, VideoOptions } from "./pipeline/options.ts";
import { type Span, TIME_TOLERANCE } from "./pipeline/times.ts";
import type { VideoSource } from "./source.ts";

const FORMATS = { mp4: Mp4OutputFormat, mov: MovOutputFormat, webm: WebMOutputFormat, mkv: MkvOutputFormat };

/** The sound tracks that a container can hold as they are, and the others. */
export async function sortSound(source: VideoSource, container: Container) {
  const held = new FORMATS[container]().getSupportedAudioCodecs();
  const copied: InputAudioTrack[] = [];
  const lost: Extra[] = [];
  for (const track of await source.input.getAudioTracks()) {
    const codec = await track.getCodec();
    if (codec && held.includes(codec)) copied.push(track);
    else lost.push({ kind: "sound", detail: codec ?? String(await track.getInternalCodecId()) });
  }
  return { copied, lost };
}

export interface Joining {
  source: VideoSource;
  container: Container;
  codec: Codec;
  sound: InputAudioTrack[];
  parts(): AsyncIterable<VideoPart>;
  /** It ends at infinity unless the video is trimmed there. */
  span: Span;
  /** When the last frame ends. */
  end: number;
  options: VideoOptions;
}

/** A track's packets, with the time in the source at which the muxer should have each. */
type Feed = AsyncGenerator<{ due: number; add(): Promise<void> }>;

async function* pictureFeed({ parts, span, end }: Joining, target: EncodedVideoPacketSource): Feed {
  for await (const part of parts()) {
    const data = new Uint8Array(await part.data.arrayBuffer());
    const times = part.packets.map(({ time }) => time).sort((a, b) => a - b);
    times.push(typeof part.next === "number" ? part.next : end);
    let offset = 0;
    for (const [index, { time, isKey, bytes }] of part.packets.entries()) {
      const duration = Math.max(times[times.lastIndexOf(time, -2) + 1]! - time, 0);
      const content = data.subarray(offset, offset + bytes);
      const packet = new EncodedPacket(
        content,
        isKey ? "key" : "delta",
        Math.max(time - span.start, 0),
        duration,
      );
      offset += bytes;
      yield { due: times[index]!, add: () => target.add(packet, { decoderConfig: part.config }) };
    }
  }
  target.close();
}

/** Packets before 0 are those that a decoder needs in order to start, so they stay unless the start is trimmed. */
async function* soundFeed({ span }: Joining, track: InputAudioTrack, target: EncodedAudioPacketSource): Feed {
  const decoderConfig = (await track.getDecoderConfig())!;
  const packets = new EncodedPacketSink(track);
  const first = span.start > 0 ? await packets.getPacket(span.start) : null;
  for await (const packet of packets.packets(first ?? undefined)) {
    const due = packet.timestamp;
    if (due >= span.end - TIME_TOLERANCE) break;
    if (span.start > 0 && due < span.start) continue;
    yield { due, add: () => target.add(packet.clone({ timestamp: due - span.start }), { decoderConfig }) };
  }
  target.close();
}

async function describe(track: InputTrack) {
  const language = await track.getLanguageCode();
  return {
    languageCode: /^[a-z]{3}$/.test(language) ? language : undefined,
    name: (await track.getName()) ?? undefined,
    disposition: await track.getDisposition(),
  };
}

/** The same joining always gives the same bytes. `onShare` is told how far it has come. */
export async function join(
  joining: Joining,
  stream: WritableStream<StreamTargetChunk>,
  onShare: (share: number) => void,
): Promise<void> {
  const { source, container, codec, span, end, options } = joining;
  const output = new Output({ format: new FORMATS[container](), target: new StreamTarget(stream) });
  // A phone's place and camera are among the raw tags.
  const { raw, date, creationTime = null, ...tags } = await source.input.getMetadataTags();
  const keepsDate = (options.metadata ?? "none") !== "none";
  const kept = { ...tags, images: undefined, date: keepsDate ? date : undefined };
  output.setMetadataTags({ ...kept, creationTime: keepsDate ? creationTime : null });

  const picture = new EncodedVideoPacketSource(codec === "h264" ? "avc" : codec);
  // In MP4 this becomes the track's clock, which keeps each frame's time exact. Matroska would call it the frame rate.
  const frameRate = /mp4|mov/.test(container) ? await source.track.getTimeResolution() : undefined;
  output.addVideoTrack(picture, { ...(await describe(source.track)), frameRate });
  const feeds = [pictureFeed(joining, picture)];
  for (const track of joining.sound) {
    const sound = new EncodedAudioPacketSource((await track.getCodec())!);
    output.addAudioTrack(sound, await describe(track));
    feeds.push(soundFeed(joining, track, sound));
  }

  try {
    await output.start();
    const heads = await Promise.all(feeds.map((feed) => feed.next()));
    for (;;) {
      options.signal?.throwIfAborted();
      const dues = heads.map(({ done, value }) => (done ? Number.POSITIVE_INFINITY : value.due));
      const next = dues.indexOf(Math.min(...dues));
      const head = heads[next]!;
      if (head.done) break;
      await head.value.add();
      onShare(Math.min(Math.max((head.value.due - span.start) / (end - span.start), 0), 1));
      heads[next] = await feeds[next]!.next();
    }
    await output.finalize();
  } catch (error) {
    await output.cancel().catch(() => undefined);
    throw error;
  }
}

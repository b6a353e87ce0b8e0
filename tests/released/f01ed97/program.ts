// A program written against what release f01ed97 added. It must go on compiling and running as it is.
import {
  type BackendName,
  createUpscaler,
  type Frame,
  fitsFormat,
  type ModelName,
  type ModelTraits,
  modelTraits,
  type NoticeCode,
  type Option,
  type OutputFormat,
  outputSize,
  type PixelResult,
  type PixelSource,
  type Pixels,
  type UpscaleOptions,
  type UpscaleResult,
  type UpscalerOptions,
  upscaleOptions,
} from "kakudai";
import { type ArchivePage, type ArchiveResult, listPages, upscaleArchive } from "kakudai/archive";

export const names = {
  models: ["realesr-general", "realesr-video", "realesrgan-anime", "realesrgan-photo"] satisfies ModelName[],
  backends: ["webgpu"] satisfies BackendName[],
  formats: ["gif", "tiff"] satisfies OutputFormat[],
  notices: ["other-noise", "metadata-dropped", "odd-model"] satisfies NoticeCode[],
};

export interface Files {
  /** With an artist in its EXIF data. */
  photo: Blob;
  animation: Blob;
  pages: Blob;
  book: Blob;
  /** An ncnn model that enlarges twice by nearest neighbour. */
  param: Blob;
}

/** As a form shows an option. */
function field({ accepts, expected, choices, range, flag, default: preset }: Option<unknown>) {
  return { accepts, expected, choices, range, flag, preset };
}

export async function run(
  files: Files,
  pixels: Pixels,
  place: Pick<UpscalerOptions, "libraryUrl" | "modelsUrl">,
) {
  const upscaler = await createUpscaler({ threads: 2, gpu: false, ...place });
  try {
    const nearest = (file: Blob, options: UpscaleOptions) =>
      upscaler.upscale(file, { model: "nearest", ...options });
    const traits: ModelTraits = { range: 255, order: "bgr" };
    const results: Record<string, UpscaleResult> = {
      cover: await nearest(files.photo, { width: 20, height: 20, fit: "cover", format: "tiff" }),
      pad: await nearest(files.photo, { width: 20, height: 20, fit: "pad", format: "gif", metadata: "keep" }),
      print: await nearest(files.photo, { format: "same", dpi: 300, metadata: "keep-with-location" }),
      animation: await nearest(files.animation, { format: "same", frames: "all" }),
      first: await nearest(files.animation, { frames: "first", fit: "inside", metadata: "none" }),
      pages: await nearest(files.pages, { format: "tiff", frames: "all" }),
      own: await upscaler.upscale(files.photo, {
        model: { name: "mine", param: files.param, bin: new Blob(), ...traits },
      }),
    };
    const source: PixelSource = pixels;
    const enlarged: PixelResult = await upscaler.upscalePixels(source, { model: "nearest", scale: 2 });
    const frame: Frame = await upscaler.readFrame(files.animation, 1);
    await upscaler.keepModel("lite", { signal: new AbortController().signal, onProgress() {} });

    const parts: Uint8Array[] = [];
    const destination = new WritableStream<Uint8Array>({ write: (bytes) => void parts.push(bytes.slice()) });
    const bookOptions: UpscaleOptions = { model: "nearest", scale: 2 };
    const book: ArchiveResult = await upscaleArchive(upscaler, files.book, destination, bookOptions);
    const listed: ArchivePage[] = await listPages(files.book);
    const cover: File = await listed[0].read();

    return {
      results,
      enlarged,
      frame,
      infos: [await upscaler.inspect(files.animation), await upscaler.inspect(files.pages)],
      models: await upscaler.models(),
      book: { ...book, parts, listed, cover },
      size: outputSize({ width: 12, height: 10 }, { width: 20, height: 20, fit: "pad" }),
      fits: names.formats.map((format) => fitsFormat({ width: 10_000, height: 10_000 }, format)),
      form: {
        scale: field(upscaleOptions.scale),
        format: field(upscaleOptions.format),
        backend: field(upscaleOptions.backend),
        range: field(modelTraits.range),
        order: field(modelTraits.order),
      },
    };
  } finally {
    await upscaler.dispose();
  }
}

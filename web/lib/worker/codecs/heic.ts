/** HEIC through libheif's C interface. That library is under the LGPL, so it stays in files of its own. */

import { KakudaiError } from "../../api/errors.ts";
import type { Core, Metadata, Picture } from "../core/core.ts";
import { instantiate, type Source } from "./modules.ts";

type Libheif = Record<`_${string}`, (...values: number[]) => number> & { HEAPU8: Uint8Array };

// From libheif's headers.
const RGB = 1;
const INTERLEAVED = { channel: 10, chroma8: 10, chroma16LittleEndian: 14 };
const STRICT_DECODING_FIELD = 21;
const UNSUPPORTED_ERRORS = [3, 4];

class HeifFile {
  readonly #library: Libheif;
  readonly #context: number;
  /** Room for an error, and then for a value that a function gives through a pointer. */
  readonly #scratch: number;

  constructor(library: Libheif, file: Uint8Array) {
    this.#library = library;
    this.#scratch = this.#allocate(16);
    this.#context = this.call("context_alloc");
    this.#attempt("context_read_from_memory_without_copy", this.#context, this.#put(file), file.length, 0);
  }

  call = (name: string, ...values: number[]) => this.#library[`_heif_${name}`]!(...values) >>> 0;

  primary = () => this.#ask((out) => this.#attempt("context_get_primary_image_handle", this.#context, out));
  count = () => this.call("context_get_number_of_top_level_images", this.#context);

  image(index: number): number {
    const ids = this.#allocate(4 * this.count());
    this.call("context_get_list_of_top_level_image_IDs", this.#context, ids, this.count());
    return this.#ask((out) =>
      this.#attempt("context_get_image_handle", this.#context, this.#word(ids + 4 * index), out),
    );
  }

  sizeOf(handle: number) {
    return {
      width: this.call("image_handle_get_width", handle),
      height: this.call("image_handle_get_height", handle),
    };
  }

  /** Cropped, turned and mirrored, with a grid's tiles joined. */
  decode(core: Core, handle: number): Picture {
    const size = this.sizeOf(handle);
    core.checkSize(size.width, size.height);
    const alpha = this.call("image_handle_has_alpha_channel", handle) ? 1 : 0;
    const depth = this.call("image_handle_get_luma_bits_per_pixel", handle) > 8 ? 16 : 8;
    const chroma = (depth === 8 ? INTERLEAVED.chroma8 : INTERLEAVED.chroma16LittleEndian) + alpha;
    const options = this.call("decoding_options_alloc");
    this.#library.HEAPU8[options + STRICT_DECODING_FIELD] = 1;
    const image = this.#ask((out) => this.#attempt("decode_image", handle, out, RGB, chroma, options));
    const metadata = this.#metadataOf(handle);
    let plane = 0;
    const rowBytes = this.#ask((out) => {
      plane = this.call("image_get_plane_readonly", image, INTERLEAVED.channel, out);
    });
    const foreign = {
      layout: { size, channels: 3 + alpha, depth },
      rowBytes,
      bits: this.call("image_get_bits_per_pixel_range", image, INTERLEAVED.channel),
      premultiplied: alpha === 1 && this.call("image_handle_is_premultiplied_alpha", handle) !== 0,
    };
    const rows = this.call("image_get_height", image, INTERLEAVED.channel);
    const picture = core.adoptPicture(
      foreign,
      this.#library.HEAPU8.subarray(plane, plane + rows * rowBytes),
      metadata,
    );
    this.call("image_release", image);
    return picture;
  }

  #metadataOf(handle: number): Metadata {
    const block = (type: string) => {
      const name = this.#put(new TextEncoder().encode(`${type}\0`));
      const id = this.#ask((out) =>
        this.call("image_handle_get_list_of_metadata_block_IDs", handle, name, out, 1),
      );
      return this.#read(
        id && this.call("image_handle_get_metadata_size", handle, id),
        "image_handle_get_metadata",
        handle,
        id,
      );
    };
    const codes = this.#ask((out) =>
      this.call("image_handle_get_nclx_color_profile", this.#scratch, handle, out),
    );
    return {
      profile: this.#read(
        this.call("image_handle_get_raw_color_profile_size", handle),
        "image_handle_get_raw_color_profile",
        handle,
      ),
      colourCodes: Uint8Array.from(codes ? [this.#word(codes + 4), this.#word(codes + 8)] : []),
      // After an offset that the core has no use for.
      exif: block("Exif").subarray(4),
      xmp: block("mime"),
      resolution: undefined,
    };
  }

  #allocate(bytes: number): number {
    const address = this.#library._malloc!(bytes) >>> 0;
    if (address === 0) throw new RangeError("out of memory");
    return address;
  }

  #put(bytes: Uint8Array): number {
    const address = this.#allocate(bytes.length);
    this.#library.HEAPU8.set(bytes, address);
    return address;
  }

  #word = (address: number) => new DataView(this.#library.HEAPU8.buffer).getUint32(address, true);

  #ask(fill: (out: number) => void): number {
    const out = this.#scratch + 12;
    this.#library.HEAPU8.fill(0, out, out + 4);
    fill(out);
    return this.#word(out);
  }

  #read(length: number, name: string, ...values: number[]): Uint8Array {
    if (length === 0) return new Uint8Array();
    const address = this.#allocate(length);
    this.#attempt(name, ...values, address);
    return this.#library.HEAPU8.slice(address, address + length);
  }

  /** For the functions that give an error, which WebAssembly returns through a first argument. */
  #attempt(name: string, ...values: number[]): void {
    this.call(name, this.#scratch, ...values);
    const [code, text] = [this.#word(this.#scratch), this.#word(this.#scratch + 8)];
    if (code === 0) return;
    const heap = this.#library.HEAPU8;
    const reason = new TextDecoder().decode(heap.subarray(text, heap.indexOf(0, text))).trim();
    if (!UNSUPPORTED_ERRORS.includes(code)) throw new Error(reason);
    throw new KakudaiError(
      "unsupported-format",
      `This kind of HEIC is not supported (${reason}). Save the picture as PNG or JPEG first.`,
    );
  }
}

export async function openHeic(core: Core, bytes: Uint8Array): Promise<Source> {
  const file = new HeifFile(await instantiate<Libheif>("heic-decoder"), bytes);
  const size = file.sizeOf(file.primary());
  core.checkSize(size.width, size.height);
  const frames = Math.max(file.count(), 1);
  let given = 0;
  return {
    summary: () => ({
      size,
      frames,
      hasOwnStill: false,
      paged: true,
      plays: 0,
      cmyk: false,
      lossy: true,
      jpegQuality: 0,
    }),
    still: () => file.decode(core, file.primary()),
    next: () => file.decode(core, file.image(given++ % frames)),
    milliseconds: () => 0,
    delete() {},
  };
}

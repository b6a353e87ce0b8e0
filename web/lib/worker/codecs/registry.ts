import { avif } from "./avif.ts";
import type { Codec } from "./codec.ts";
import { jpeg } from "./jpeg.ts";
import { tiff } from "./tiff.ts";
import { webp } from "./webp.ts";

/** By the core's name for the format. One that the core reads and writes by itself has none. */
export const codecs: Record<string, Codec | undefined> = { avif, jpeg, tiff, webp };

// Modules that the build supplies.

declare module "kakudai:assets" {
  /** Gives the address of each file that the library loads, by its name in dist/lib. A bundler may rename them. */
  export const assets: Record<string, () => string>;
}

declare module "kakudai:site" {
  /** The SHA-256 of each file that a browser may fetch, by its path in dist. */
  export const files: Record<string, string>;
  /** In bytes. */
  export const sizes: Record<string, number>;
  /** Changes whenever any of the files or the headers do. */
  export const hash: string;
}

declare module "kakudai:shaders" {
  /** WGSL: every kernel, and all that it needs but the variants. */
  const text: string;
  export default text;
  /** Changes with any shader, and with the C++ that calls them. */
  export const digest: string;
}

declare module "*/_headers" {
  const text: string;
  export default text;
}

declare module "*.css";

declare module "*.wgsl" {
  const text: string;
  export default text;
}

declare module "kakudai:download-sizes" {
  /** By model and noise level, where the catalogue pins it. */
  export const networkBytes: Record<string, Record<number, number> | undefined>;
  export const ortBytes: number;
}

/** The WebGPU adapter that the library will get. */

export interface Adapter {
  name: string;
  isSoftware: boolean;
}

/** Not every software adapter says that it is one. */
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|\bwarp\b|software|basic render/i;

export async function findAdapter(): Promise<Adapter | undefined> {
  const adapter = await navigator.gpu
    ?.requestAdapter({ powerPreference: "high-performance" })
    .catch(() => undefined);
  if (!adapter) return undefined;
  // The first browsers with WebGPU have no `info`.
  const { vendor, architecture, description, isFallbackAdapter }: Partial<GPUAdapterInfo> =
    adapter.info ?? {};
  const name = [vendor, architecture, description].filter(Boolean).join(" ");
  return { name: name || "Not named by the browser", isSoftware: !!isFallbackAdapter || SOFTWARE.test(name) };
}

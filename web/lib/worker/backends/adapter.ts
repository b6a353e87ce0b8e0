export interface Adapter {
  /** For people. */
  name: string;
  /** Names the adapter and the browser. A stored profile holds only for the same text. */
  identity: string;
  isSoftware: boolean;
  hasFloat16: boolean;
  hasSubgroups: boolean;
}

export async function findAdapter(gpu: GPU | undefined): Promise<GPUAdapter> {
  const adapter = await gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter?.info) throw new Error("there is no WebGPU adapter here");
  return adapter;
}

export function describeAdapter({ info }: GPUAdapter, features: GPUSupportedFeatures): Adapter {
  const { vendor, architecture, device, description } = info;
  return {
    // Dawn in Node names the device. Browsers tell little beyond the maker, and some not even that.
    name:
      (/^(0x|$)/.test(device)
        ? description || `${vendor} ${architecture}`
        : device.replaceAll("-", " ")
      ).trim() || "GPU",
    identity: [vendor, architecture, device, description, globalThis.navigator?.userAgent].join("|"),
    // Windows' own software adapter does not always say that it is one.
    isSoftware: info.isFallbackAdapter || /^(warp|swiftshader|software)$/.test(architecture),
    hasFloat16: features.has("shader-f16"),
    hasSubgroups: features.has("subgroups"),
  };
}

/** The platform's own adapter. Asking for it downloads nothing. */
export async function findAdapterHere(): Promise<Adapter> {
  const adapter = await findAdapter(globalThis.navigator?.gpu);
  return describeAdapter(adapter, adapter.features);
}

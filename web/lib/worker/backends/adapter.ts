export async function findAdapter(): Promise<GPUAdapter | undefined> {
  return (
    (await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: "high-performance" })) ?? undefined
  );
}

/** Names the adapter and the browser, where there is a real GPU. Stored verdicts hold this text. */
export async function describeHardware(): Promise<string | undefined> {
  const info = (await findAdapter().catch(() => undefined))?.info;
  if (!info || info.isFallbackAdapter) return undefined;
  return [info.vendor, info.architecture, info.device, info.description, navigator.userAgent].join("|");
}

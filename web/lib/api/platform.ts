export const isNode = globalThis.process?.versions?.node !== undefined;

export const isOffline = () => globalThis.navigator?.onLine === false;
export const OFFLINE = "the device is offline, and has not kept it";

const wrappers = new Map<string, string>();

/** A worker's script must be of the page's own origin, but it may import one that is not. */
export function startableUrl(script: string | URL): string {
  const url = new URL(script, location.href);
  if (url.origin === location.origin) return url.href;
  const source = new Blob([`import ${JSON.stringify(url.href)};`], { type: "text/javascript" });
  if (!wrappers.has(url.href)) wrappers.set(url.href, URL.createObjectURL(source));
  return wrappers.get(url.href)!;
}

const sleepers: (() => void)[] = [];
/** One for the worker's whole life: a new channel is costly, and one that nothing refers to may be collected. */
let channel: MessageChannel | undefined;

/** Lets waiting messages in. Unlike a timer, it is not slowed down in a hidden tab. */
export function nextTask(): Promise<void> {
  if (isNode) return new Promise((resolve) => setImmediate(resolve));
  if (!channel) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => sleepers.shift()?.();
  }
  channel.port2.postMessage(undefined);
  return new Promise((resolve) => sleepers.push(resolve));
}

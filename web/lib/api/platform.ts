export const isNode = globalThis.process?.versions?.node !== undefined;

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

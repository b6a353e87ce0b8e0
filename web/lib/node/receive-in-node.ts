import { type Fetch, type Receive, receive } from "../api/receive.ts";
import { withRetries } from "./retries.mjs";

/**
 * Node's way to download: through the user's proxy, and again after a failure that may pass. `load` gives
 * node-fetch.ts, which is large and of no use to browsers.
 */
export function receiveInNode(load: () => Promise<{ nodeFetch: Fetch }>): Receive {
  return async (url, patience, transfer, cache) => {
    const { nodeFetch } = await load();
    return withRetries(() => receive(url, patience, transfer, cache, nodeFetch), transfer);
  };
}

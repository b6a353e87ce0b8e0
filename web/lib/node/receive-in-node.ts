import { type Fetch, type Receive, receive } from "../api/receive.ts";

/** Downloads through the user's proxy. `load` gives node-fetch.ts, which is large and of no use to browsers. */
export function receiveInNode(load: () => Promise<{ nodeFetch: Fetch }>): Receive {
  return async (url, options) => receive(url, { ...options, send: (await load()).nodeFetch });
}

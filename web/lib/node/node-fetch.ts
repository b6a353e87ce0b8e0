/** A `fetch` that follows HTTP_PROXY, HTTPS_PROXY and NO_PROXY, which Node's own does not. */

import { type buildConnector, EnvHttpProxyAgent, fetch } from "undici";
import type { Fetch } from "../api/receive.ts";

/**
 * Node drops an address for the host's next after 250 ms, which is less than a far-away server needs. This outlasts
 * a lost packet too, and leaves time for other addresses before a download gives up.
 */
const connect = { autoSelectFamilyAttemptTimeout: 3000 };

/** As for curl, git and pip, an empty variable is unset, and "proxy:8080" means HTTP. */
function proxyIn(variable: string): string {
  const address = process.env[variable.toLowerCase()] || process.env[variable] || "";
  const url = address === "" || address.includes("://") ? address : `http://${address}`;
  // The address may hold a password, so the message leaves it out.
  if (url && !URL.canParse(url)) throw new Error(`${variable} does not hold a proxy's address`);
  return url;
}

let dispatcher: EnvHttpProxyAgent | undefined;

export const nodeFetch: Fetch = async (url, options) => {
  dispatcher ??= new EnvHttpProxyAgent({
    httpProxy: proxyIn("HTTP_PROXY"),
    httpsProxy: proxyIn("HTTPS_PROXY"),
    noProxy: process.env.no_proxy || process.env.NO_PROXY,
    // Most proxies open tunnels only for HTTPS.
    proxyTunnel: false,
    connect,
    proxyTls: connect as buildConnector.BuildOptions,
  });
  return (await fetch(url, { ...options, dispatcher })) as unknown as Response;
};

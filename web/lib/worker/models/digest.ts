import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

/** SHA-256 in hexadecimal. WebCrypto would not do: a page served over plain HTTP lacks it. */
export function digestOf(content: Uint8Array): string {
  return bytesToHex(sha256(content));
}

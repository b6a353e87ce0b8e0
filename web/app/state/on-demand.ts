/** The library's entries that are fetched when they are first needed. */

import { KakudaiError } from "kakudai";
import type * as Archives from "kakudai/archive";
import type * as Video from "kakudai/video";
import { loadFailure, messageOf } from "../../lib/api/errors.ts";
import { importScript } from "../../lib/api/import-script.ts";

function load<Entry>(path: string): Promise<Entry> {
  const url = new URL(path, document.baseURI).href;
  return importScript<Entry>(url).catch((error) => {
    // The page knows errors by the library's own class, and not by this bundle's copy of it.
    const { code, message } = loadFailure(url, messageOf(error));
    throw new KakudaiError(code, message);
  });
}

export const loadArchives = () => load<typeof Archives>("lib/archive.js");
export const loadVideo = () => load<typeof Video>("lib/video.js");

import { KakudaiError } from "kakudai";
import type * as Archives from "kakudai/archive";
import { loadFailure, messageOf } from "../../lib/api/errors.ts";
import { importScript } from "../../lib/api/import-script.ts";

const url = new URL("lib/archive.js", document.baseURI).href;

/** The archives' code, which is fetched when it is first needed. */
export const loadArchives = () =>
  importScript<typeof Archives>(url).catch((error) => {
    // The page knows errors by the library's own class, and not by this bundle's copy of it.
    const { code, message } = loadFailure(url, messageOf(error));
    throw new KakudaiError(code, message);
  });

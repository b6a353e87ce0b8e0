import type { Notice, NoticeCode } from "kakudai";

/** These are about the model or the device. Any other is about the page that gave it. */
const OF_ALL_PAGES: NoticeCode[] = [
  "default-model",
  "other-scale",
  "other-noise",
  "noise-ignored",
  "single-thread",
  "gpu-fallback",
  "odd-model",
];

export interface ArchiveNotice extends Notice {
  /** The pages that it concerns, unless it is about the whole job. The message starts with these names. */
  pages?: string[];
}

/** Each notice once, with the names of its pages. */
export function gatherNotices(pages: { name: string; notices: Notice[] }[]): ArchiveNotice[] {
  const gathered = new Map<string, Required<ArchiveNotice>>();
  for (const { name, notices } of pages) {
    for (const notice of notices) {
      const isOfAll = OF_ALL_PAGES.includes(notice.code);
      const key = isOfAll ? notice.code : notice.message;
      if (!gathered.has(key)) gathered.set(key, { ...notice, pages: [] });
      if (!isOfAll) gathered.get(key)!.pages.push(name);
    }
  }
  return [...gathered.values()].map(({ pages, ...notice }) =>
    pages.length > 0 ? { ...notice, message: `${pages.join(", ")}: ${notice.message}`, pages } : notice,
  );
}

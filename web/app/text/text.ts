import { english, type Text } from "./en.ts";
import { japanese } from "./ja.ts";
import { chinese } from "./zh.ts";
import { traditionalChinese } from "./zh-hant.ts";

const LANGUAGES: Record<string, [tag: string, text: Text]> = {
  en: ["en", english],
  ja: ["ja", japanese],
  zh: ["zh-Hans", chinese],
  "zh-hant": ["zh-Hant", traditionalChinese],
};

/** The first of the browser's languages that the page speaks. */
export const [language, text] = [...navigator.languages, "en"]
  .map((tag) => LANGUAGES[/^zh-(hant|tw|hk|mo)/i.test(tag) ? "zh-hant" : tag.split("-")[0]!.toLowerCase()])
  .find((known) => known !== undefined)!;

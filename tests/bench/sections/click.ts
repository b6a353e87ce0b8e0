// The real page, from the press of the mouse to the painted picture.
import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import type { Timings } from "kakudai";
import { User } from "../../browser/page-user.ts";
import { benchPicture, cunetJob } from "../pictures.ts";
import type { Row } from "../report.ts";
import type { Section } from "../site.ts";
import { inTurns, median, ratio } from "../turns.ts";

const CHOOSING_MILLISECONDS = 2000;

type Click = Timings & { whole: number; longestTask: number };

function watchPage() {
  addEventListener("mousedown", () => performance.mark("mousedown"), true);
  if (!PerformanceObserver.supportedEntryTypes.includes("longtask")) return;
  new PerformanceObserver((list) => {
    for (const { startTime, duration } of list.getEntries())
      performance.mark("long", { startTime, detail: duration });
  }).observe({ type: "longtask" });
}

/** Picks the painting, then takes as long as a quick user does to find the button. */
async function choose({ page }: User): Promise<void> {
  await page.getByLabel("Pictures").setInputFiles(benchPicture("painting-640x480"));
  await setTimeout(CHOOSING_MILLISECONDS);
}

async function choosePainting(page: Page, url: string): Promise<User> {
  await page.addInitScript(watchPage);
  const user = new User(page);
  await user.open({ ...cunetJob(), backend: "engine" }, url);
  await choose(user);
  return user;
}

async function click(user: User): Promise<Click> {
  // An observer waits for the mark: polling from here would take time from the job.
  const painted = await user.page.evaluateHandle(() => ({
    promise: new Promise<void>((resolve) => {
      new PerformanceObserver((list, observer) => {
        if (list.getEntriesByName("kakudai:painted").length === 0) return;
        observer.disconnect();
        resolve();
      }).observe({ type: "mark" });
    }),
  }));
  await user.button("Upscale").click();
  const measured = await painted.evaluate(async ({ promise }) => {
    await promise;
    const [down, result, end] = ["mousedown", "kakudai:result", "kakudai:painted"].map(
      (name) => performance.getEntriesByName(name).at(-1) as PerformanceMark,
    );
    const long = (performance.getEntriesByName("long") as PerformanceMark[]).filter(
      ({ startTime, detail }) => startTime + detail > down!.startTime,
    );
    const longestTask = Math.max(0, ...long.map(({ detail }) => detail));
    return { ...result!.detail, whole: end!.startTime - down!.startTime, longestTask };
  });
  // The page does nothing twice, so the next click needs the picture afresh.
  await user.button("Clear all").click();
  await user.button("Dismiss").click();
  await choose(user);
  return measured;
}

const wholes = (clicks: Click[]) => clicks.map(({ whole }) => whole);

export const clicks: Section = async ({ site, browsers, rounds }) => {
  const headline: Row[] = [];
  const stages: Row[] = [];
  for (const browser of browsers) {
    const { engine, ort } = await site.visit(browser, async (page) => {
      const user = await choosePainting(page, site.isolated.url);
      await user.unfold("Advanced");
      const on = (backend: string) => async () => {
        const previews = await user.marks("preview");
        await user.field("Back end").selectOption(backend);
        // The preview of a changed setting loads and warms up that back end.
        while ((await user.marks("preview")) === previews) await setTimeout(200);
        return click(user);
      };
      const [onOrt, onEngine] = [on("ort-wasm"), on("engine")];
      const both = { engine: [] as Click[], ort: [] as Click[] };
      for (let round = 0; round < rounds; round++) {
        both.ort.push(await onOrt());
        both.engine.push(await onEngine());
      }
      return both;
    });
    const typical = (part: (click: Click) => number) => median(engine.map(part));
    headline.push({
      browser,
      "engine s": median(wholes(engine)) / 1000,
      "ort-wasm s": median(wholes(ort)) / 1000,
      "times as fast": ratio(wholes(ort), wholes(engine)),
      "ms outside inference and sampling": typical(({ whole, infer, prepare }) => whole - infer - prepare),
      "longest task over 50 ms":
        browser === "chromium" ? Math.max(...engine.map((c) => c.longestTask)) : "not reported",
    });
    const names = ["decode", "load", "prepare", "infer", "encode"] as const;
    stages.push({
      browser,
      ...Object.fromEntries(names.map((name) => [name, typical((click) => click[name])])),
      "messages and painting": typical((click) =>
        names.reduce((rest, name) => rest - click[name], click.whole),
      ),
    });
  }
  return [
    { title: "Click to picture: the 640×480 painting, cunet, noise 1, 2×", rows: headline },
    { title: "Its stages on the engine, in ms", rows: stages },
  ];
};

export const cold: Section = async ({ site, browsers, rounds }) => {
  const rows: Row[] = [];
  for (const browser of browsers) {
    const { start } = await inTurns(Math.min(rounds, 3), {
      start: () =>
        site.visit(browser, async (page) => {
          const user = await choosePainting(page, site.isolated.url);
          return wholes([await click(user), await click(user)]);
        }),
    });
    const [first, later] = [0, 1].map((index) => start.map((pair) => pair[index]!));
    rows.push({
      browser,
      "first ms": median(first!),
      "later ms": median(later!),
      ratio: ratio(first!, later!),
    });
  }
  return [
    { title: "The first job of a newly started browser, clicked 2 s after choosing, against the next", rows },
  ];
};

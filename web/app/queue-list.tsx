import { useComputed } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { useBlobUrl } from "./blob-url.ts";
import { DownloadLink } from "./download-link.tsx";
import { Icon, IconButton } from "./icon.tsx";
import { describeFailure } from "./messages.tsx";
import { gathering } from "./state/intake.ts";
import type { Item } from "./state/item.ts";
import { hasResults, keeping } from "./state/keeping.ts";
import { harmless } from "./state/names.ts";
import { resultOf } from "./state/offers.ts";
import { fractionDone } from "./state/progress.ts";
import { items, remove, selected } from "./state/queue.ts";
import { pending, waiting, working } from "./state/run.ts";
import { describeSettings, noticesOf } from "./text/describe.ts";
import { formatPercent, formatSize, formatTime } from "./text/format.ts";
import { text } from "./text/text.ts";

/** Long names mostly differ at their ends, so that is the part that is never cut. */
const KEPT_LETTERS = 14;

type Activity = "working" | "waiting" | undefined;

/** For a book, a document or a video. */
function pagesOf(item: Item): string[] {
  const { archive, pages = 1, info, clip } = item.reading.value ?? {};
  if (clip) {
    const done = Math.min(item.framesDone.value / clip.frames, 1);
    return [
      formatTime(clip.span.end - clip.span.start),
      ...(done > 0 ? [text.video.partDone(formatPercent(done))] : []),
    ];
  }
  if (item.pagesDone.value > 0) return [text.queue.pagesDone(item.pagesDone.value, pages)];
  return archive || info?.paged ? [text.queue.pages(archive ? pages : info!.frames)] : [];
}

function State({ item, activity }: { item: Item; activity: Activity }) {
  const [result, reading, pages] = [resultOf(item), item.reading.value, pagesOf(item)];
  if (activity) return <span class="state">{[text.queue[activity], ...pages].join(" · ")}</span>;
  if (item.failure.value) return <span class="state failed">{describeFailure(item.failure.value)}</span>;
  if (!reading && !result) return <span class="state">{text.stages.decode}</span>;
  if (!result) return <span class="state">{[...pages, formatSize(reading!.info)].join(" · ")}</span>;
  const notices = noticesOf(result);
  const failed = result.failedPages.length;
  const isCurrent = result === item.current.value;
  const parts = isCurrent
    ? [result.isSaved ? text.queue.saved : text.queue.done, ...pages, formatSize(result.facts)]
    : [text.queue.earlier, describeSettings(result, [{ key: item.key.value }]), ...pages];
  const tone = failed > 0 ? "state failed" : isCurrent ? "state done" : "state";
  return (
    <span class={tone} title={notices.join("\n") || undefined}>
      {notices.length > 0 && <Icon name={failed > 0 ? "alert" : "info"} />}
      {[...(failed > 0 ? [text.queue.pagesFailed(failed)] : []), ...parts, ...notices].join(" · ")}
    </span>
  );
}

/** No spinner: without a GPU, a running animation takes 3% of two cores from the job. */
function ProgressPie() {
  return <span class="pie" style={{ "--done": `${fractionDone.value}turn` }} />;
}

function Thumbnail({ item, activity }: { item: Item; activity: Activity }) {
  const url = useBlobUrl(item.thumbnail.value ?? undefined);
  if (activity === "working") return <ProgressPie />;
  if (item.failure.value) return <Icon name="alert" />;
  if (url) return <img src={url} alt="" draggable={false} />;
  return <Icon name={item.current.value ? "check" : "picture"} />;
}

function Name({ path }: { path: string }) {
  const letters = [...harmless(path)];
  return (
    <span class="name">
      <bdi>{letters.slice(0, -KEPT_LETTERS).join("")}</bdi>
      <bdi>{letters.slice(-KEPT_LETTERS).join("")}</bdi>
    </span>
  );
}

function Row({ item }: { item: Item }) {
  const { path } = item.picture;
  const isSelected = useComputed(() => selected.value === item).value;
  const activity = useComputed((): Activity => {
    if (working.value === item) return item.current.value ? undefined : "working";
    return waiting.value.has(item) ? "waiting" : undefined;
  }).value;
  const result = resultOf(item);
  const select = () => {
    selected.value = item;
  };
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((changes) => {
      item.isInView.value = changes.at(-1)!.isIntersecting;
    });
    observer.observe(row.current!);
    return () => observer.disconnect();
  }, [item]);
  return (
    <li ref={row} class={isSelected ? "selected" : undefined}>
      <button type="button" class="item" title={path} aria-current={isSelected} onClick={select}>
        <span class="thumbnail">
          <Thumbnail item={item} activity={activity} />
        </span>
        <Name path={path} />
        <State item={item} activity={activity} />
      </button>
      {result && (
        <DownloadLink
          result={result}
          class="button quiet square"
          aria-label={text.queue.save(path)}
          title={describeSettings(result, item.results.value)}
        >
          <Icon name="download" />
        </DownloadLink>
      )}
      <IconButton icon="close" label={text.queue.remove(path)} onClick={() => remove([item])} once />
    </li>
  );
}

function Head() {
  const all = items.value;
  return (
    <div class="queue-head">
      <span>
        {all.length > 1 && (
          <strong>{text.queue.summary(all.length - pending.value.length, all.length)}</strong>
        )}
        {hasResults.value && keeping.value && `${all.length > 1 ? " · " : ""}${text.queue[keeping.value]}`}
      </span>
      {gathering.value > 0 && <span class="spinner" role="img" aria-label={text.adding} />}
      <button type="button" class="quiet" onClick={() => remove(all)}>
        {text.queue.clear}
      </button>
    </div>
  );
}

function List() {
  const list = useRef<HTMLUListElement>(null);
  // It follows the selected picture, and so the running job. scrollIntoView would move the whole page too.
  const place = items.value.indexOf(selected.value!);
  useEffect(() => {
    const row = list.current!.children[place] as HTMLElement | undefined;
    const { scrollTop, clientHeight } = list.current!;
    if (!row || (row.offsetTop >= scrollTop && row.offsetTop + row.offsetHeight <= scrollTop + clientHeight))
      return;
    list.current!.scrollTop = row.offsetTop - (clientHeight - row.offsetHeight) / 2;
  }, [place]);
  return (
    <ul ref={list}>
      {items.value.map((item) => (
        <Row key={item.picture.id} item={item} />
      ))}
    </ul>
  );
}

export function Queue() {
  if (items.value.length === 0) return null;
  return (
    <section class="queue" aria-label={text.queue.title}>
      {(items.value.length > 1 || hasResults.value) && <Head />}
      <List />
    </section>
  );
}

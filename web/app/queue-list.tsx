import { Icon, IconButton } from "./icon.tsx";
import { describeFailure } from "./messages.tsx";
import { baseName } from "./state/names.ts";
import { type Item, items, remove, selected } from "./state/queue.ts";
import { fractionDone } from "./state/run.ts";
import { formatSize } from "./text/format.ts";
import { text } from "./text/text.ts";

function State({ item }: { item: Item }) {
  const { activity, failure, result, info } = item;
  if (activity.value !== "idle") return <span class="state">{text.queue[activity.value]}</span>;
  if (failure.value) return <span class="state failed">{describeFailure(failure.value)}</span>;
  if (result.value)
    return <span class="state done">{`${text.queue.done} · ${formatSize(result.value)}`}</span>;
  return <span class="state">{info.value ? formatSize(info.value) : text.stages.decode}</span>;
}

/** No spinner: without a GPU, a running animation takes 3% of two cores from the job. */
function ProgressPie() {
  return <span class="pie" style={{ "--done": `${fractionDone.value}turn` }} />;
}

function Thumbnail({ item }: { item: Item }) {
  const url = item.original.value;
  if (item.activity.value === "working") return <ProgressPie />;
  if (item.failure.value) return <Icon name="alert" />;
  if (url) return <img src={url} alt="" loading="lazy" decoding="async" draggable={false} />;
  return <Icon name={item.result.value ? "check" : "picture"} />;
}

function Row({ item, isSelected }: { item: Item; isSelected: boolean }) {
  const result = item.result.value;
  const select = () => {
    selected.value = item;
  };
  return (
    <li class={isSelected ? "selected" : undefined}>
      <button type="button" class="item" title={item.path} aria-current={isSelected} onClick={select}>
        <span class="thumbnail">
          <Thumbnail item={item} />
        </span>
        <span class="name">{item.path}</span>
        <State item={item} />
      </button>
      {result && (
        <a
          class="button quiet square"
          href={result.url}
          download={baseName(result.path)}
          aria-label={text.queue.save(item.path)}
          title={text.queue.save(item.path)}
        >
          <Icon name="download" />
        </a>
      )}
      <IconButton icon="close" label={text.queue.remove(item.path)} onClick={() => remove([item])} />
    </li>
  );
}

export function Queue() {
  const all = items.value;
  if (all.length === 0) return null;
  return (
    <section class="queue" aria-label={text.queue.title}>
      {all.length > 1 && (
        <div class="queue-head">
          <span>{text.queue.summary(all.filter((item) => item.result.value).length, all.length)}</span>
          <button type="button" class="quiet" onClick={() => remove(all)}>
            {text.queue.clear}
          </button>
        </div>
      )}
      <ul>
        {all.map((item) => (
          <Row key={item.id} item={item} isSelected={item === selected.value} />
        ))}
      </ul>
    </section>
  );
}

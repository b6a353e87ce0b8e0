import { Fragment } from "preact";
import { device } from "../state/device.ts";
import { type Item, selected } from "../state/queue.ts";
import { formatMilliseconds } from "../text/format.ts";
import { text } from "../text/text.ts";

type Fact = [name: string, value: string | number];

const STAGES = ["load", "decode", "prepare", "infer", "encode"] as const;

function deviceFacts(): Fact[] {
  if (!device.value) return [];
  return [
    [text.details.build, text.details.builds[device.value.build]],
    [text.details.isolation, crossOriginIsolated ? text.details.on : text.details.off],
    [text.labels.threads, device.value.threads],
  ];
}

function jobFacts(item: Item | undefined): Fact[] {
  const result = item?.result.value;
  if (!item || !result) return [];
  const total = item.clickToPicture.value;
  return [
    [text.labels.backend, text.values.backend[result.backend]],
    [text.details.device, result.gpu ?? text.values.backend.engine],
    [text.labels.model, result.model],
    ...(result.engineRefusal ? [[text.details.engineRefusal, result.engineRefusal] satisfies Fact] : []),
    [text.labels.noise, text.values.noise[result.noise]],
    ...STAGES.map((stage): Fact => [text.stages[stage], formatMilliseconds(result.timings[stage])]),
    [text.details.clickToPicture, total === undefined ? "…" : formatMilliseconds(total)],
  ];
}

export function Details() {
  return (
    <details class="section">
      <summary>{text.details.title}</summary>
      <dl>
        {[...deviceFacts(), ...jobFacts(selected.value)].map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </details>
  );
}

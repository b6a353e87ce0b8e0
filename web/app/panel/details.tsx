import { Fragment } from "preact";
import { device } from "../state/device.ts";
import { offeredResult } from "../state/offers.ts";
import type { Result } from "../state/records.ts";
import { clickToPicture } from "../state/run.ts";
import { describeNoise } from "../text/describe.ts";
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

function jobFacts({ id, facts: result }: Result): Fact[] {
  const total = clickToPicture.value?.resultId === id ? clickToPicture.value.milliseconds : undefined;
  return [
    [text.labels.backend, text.values.backend[result.backend]],
    [text.details.device, result.gpu ?? text.values.backend.engine],
    ...(result.whyNoGpu ? [[text.details.whyNoGpu, result.whyNoGpu] satisfies Fact] : []),
    [
      text.labels.model,
      result.passes > 0 || result.model === "nearest" ? result.model : text.details.onlyResized,
    ],
    ...(result.architecture
      ? [[text.ownModel.family, `${result.architecture} ${result.modelScale}×`] satisfies Fact]
      : []),
    ...(result.engineRefusal ? [[text.details.engineRefusal, result.engineRefusal] satisfies Fact] : []),
    [text.labels.noise, result.passes > 0 ? describeNoise(result.model, result.noise) : text.noiseKinds.none],
    ...STAGES.map((stage): Fact => [text.stages[stage], formatMilliseconds(result.timings[stage])]),
    ...(total === undefined ? [] : [[text.details.clickToPicture, formatMilliseconds(total)] satisfies Fact]),
  ];
}

export function Details() {
  return (
    <details class="section">
      <summary>{text.details.title}</summary>
      <dl>
        {[...deviceFacts(), ...(offeredResult.value ? jobFacts(offeredResult.value) : [])].map(
          ([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
        )}
      </dl>
    </details>
  );
}

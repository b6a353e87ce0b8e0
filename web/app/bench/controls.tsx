import { ortBytes } from "kakudai:download-sizes";
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { megabytes } from "./describe.ts";
import { NAMES } from "./results.ts";
import { results, seconds, startRun, status, stopper } from "./state.ts";
import type { Offer, Survey } from "./survey.ts";

/** A larger model is downloaded only if it is ticked. */
const TICKED_UP_TO_BYTES = 5e6;

interface TickProps {
  checked: boolean;
  onChange(checked: boolean): void;
  children: ComponentChildren;
}

function Tick({ checked, onChange, children }: TickProps) {
  return (
    <label>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span>{children}</span>
    </label>
  );
}

function describeDownloads(sizes: Offer["bytes"][]): string {
  const known = sizes.reduce((sum: number, bytes) => sum + (bytes ?? 0), 0);
  if (sizes.includes(undefined))
    return `It downloads ${megabytes(known)} and the models of unknown size from this site.`;
  return known > 0 ? `It downloads up to ${megabytes(known)} from this site.` : "It downloads nothing large.";
}

const describeSize = ({ bytes }: Offer) =>
  bytes === undefined ? "size unknown" : bytes > 0 ? megabytes(bytes) : "at hand";

/** What to measure, what that downloads, and the button. */
export function Controls({ survey }: { survey: Survey }) {
  const ticked = useSignal(survey.offers.filter(({ bytes }) => (bytes ?? Infinity) <= TICKED_UP_TO_BYTES));
  const wantsOrt = useSignal(true);
  const noOrt = survey.obstacles["ort-webgpu"] ?? (wantsOrt.value ? undefined : "It was not ticked.");

  function tick(offer: Offer, checked: boolean): void {
    ticked.value = survey.offers.filter((other) =>
      other === offer ? checked : ticked.value.includes(other),
    );
  }

  function startOrStop(event: MouseEvent): void {
    // The second half of a double click would stop what the first has started.
    if (stopper.value) return void (event.detail < 2 && stopper.value.abort());
    void startRun(ticked.value, { ...survey, obstacles: { ...survey.obstacles, "ort-webgpu": noOrt } });
  }

  return (
    <section>
      <fieldset disabled={!!stopper.value}>
        <legend>What to measure</legend>
        <div class="ticks">
          {survey.offers.map((offer) => (
            <Tick
              key={offer.model}
              checked={ticked.value.includes(offer)}
              onChange={(checked) => tick(offer, checked)}
            >
              {offer.model} <span class="hint">{describeSize(offer)}</span>
            </Tick>
          ))}
        </div>
        {survey.obstacles["ort-webgpu"] ? (
          <p class="hint">{survey.obstacles["ort-webgpu"]}</p>
        ) : (
          <Tick checked={wantsOrt.value} onChange={(checked) => (wantsOrt.value = checked)}>
            Compare with {NAMES["ort-webgpu"]} <span class="hint">{megabytes(ortBytes)}</span>
          </Tick>
        )}
      </fieldset>
      {survey.unsure && (
        <p class="hint">The site's list of models could not be fetched, so some may be missing.</p>
      )}
      <p>
        {describeDownloads([...ticked.value.map(({ bytes }) => bytes), noOrt ? 0 : ortBytes])} It measures for
        at most {seconds} seconds, and skips what does not fit. Downloads do not count. Keep this tab in
        front, and the device otherwise idle.
      </p>
      <div class="row">
        <button
          type="button"
          class="primary large"
          disabled={ticked.value.length === 0}
          onClick={startOrStop}
        >
          {stopper.value ? "Stop" : results.value.length > 0 ? "Run again" : "Start"}
        </button>
        <p role="status">{status}</p>
      </div>
    </section>
  );
}

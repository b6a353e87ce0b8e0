import { backendLabel, describeJob, describeOutcome } from "./describe.ts";
import { BACKENDS, type ModelResult } from "./results.ts";
import type { Survey } from "./survey.ts";

/** Each model has its own scale, as their speeds differ a hundredfold. The words say all that the bars do. */
export function Chart({ result, survey }: { result: ModelResult; survey: Survey }) {
  const times = Object.values(result.outcomes).flatMap((outcome) =>
    outcome?.kind === "timed" ? outcome.milliseconds : [],
  );
  return (
    <div class="chart">
      <h3>
        {result.model} <span class="hint">{describeJob(result)}</span>
      </h3>
      <dl>
        {BACKENDS.map((backend) => {
          const outcome = result.outcomes[backend];
          return (
            <div key={backend} class={`${backend} ${outcome?.kind ?? "waiting"}`}>
              <dt>{backendLabel(backend, survey)}</dt>
              <dd>
                {outcome?.kind === "timed" && (
                  <div
                    class="bar"
                    style={{ width: `${(100 * Math.min(...times)) / outcome.milliseconds}%` }}
                  />
                )}
                {outcome ? describeOutcome(outcome, backend, result.size) : "Waiting"}
              </dd>
            </div>
          );
        })}
      </dl>
    </div>
  );
}

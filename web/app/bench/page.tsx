import { Chart } from "./chart.tsx";
import { Controls } from "./controls.tsx";
import { TextToCopy } from "./copy.tsx";
import { deviceFacts, LEGEND, report } from "./describe.ts";
import { results, status, stopper } from "./state.ts";
import type { Survey } from "./survey.ts";

export function Page({ survey }: { survey: Survey }) {
  const hasResults = results.value.length > 0;
  return (
    <>
      <p>
        This times Kakudai on your CPU and GPU, and checks that the GPU gives the CPU's picture. Nothing is
        sent anywhere.
      </p>
      <Controls survey={survey} />
      {hasResults && (
        <section>
          <h2>Results</h2>
          <p class="hint">A longer bar is faster, within one model. {LEGEND}</p>
          {results.value.map((result) => (
            <Chart key={result.model} result={result} survey={survey} />
          ))}
        </section>
      )}
      {hasResults && !stopper.value && <TextToCopy text={report(survey, results.value, status.value)} />}
      <section>
        <h2>This device</h2>
        <dl>
          {deviceFacts(survey).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </section>
    </>
  );
}

import "../styles/base.css";
import "./bench.css";
import { render } from "preact";
import { startServiceWorker } from "../service-worker-client.ts";
import { Page } from "./page.tsx";
import { messageOf } from "./results.ts";
import { survey } from "./survey.ts";

async function start(): Promise<void> {
  // On a host without the headers, this reloads the page to get threads.
  await startServiceWorker("../");

  const content = await survey().then(
    (found) => <Page survey={found} />,
    (error) => (
      <p class="failed" role="alert">
        The benchmark cannot start. {messageOf(error)}
      </p>
    ),
  );
  const main = document.querySelector("main")!;
  main.replaceChildren();
  render(content, main);
}

if (!document.getElementById("too-old")) void start();

import { FileButton } from "./file-button.tsx";
import { Icon } from "./icon.tsx";
import { Notes } from "./messages.tsx";
import { Actions, BatchButtons } from "./panel/actions.tsx";
import { AdvancedSettings } from "./panel/advanced.tsx";
import { Details } from "./panel/details.tsx";
import { SimpleSettings } from "./panel/simple.tsx";
import { Queue } from "./queue-list.tsx";
import { device } from "./state/device.ts";
import { addFiles, addSample, gathering, isDragging, SAMPLE_URL } from "./state/intake.ts";
import { selected } from "./state/queue.ts";
import { isRunning } from "./state/run.ts";
import { text } from "./text/text.ts";
import { Viewer } from "./viewer/viewer.tsx";

const PICKER_ID = "pictures";

function Header() {
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" width="30" height="30" />
        <span>Kakudai</span>
      </h1>
      <span class="threads">{device.value && text.threadCount(device.value.threads)}</span>
      <FileButton id={PICKER_ID} label={text.pictures} icon="plus" onFiles={addFiles} />
      <FileButton label={text.folder} icon="folder" folders onFiles={addFiles} />
    </header>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <img src={SAMPLE_URL} alt="" width="320" height="240" draggable={false} />
      <h2>{text.welcome.title}</h2>
      <p>{text.welcome.hint}</p>
      <div class="row">
        <button
          type="button"
          class="primary large"
          onClick={() => document.getElementById(PICKER_ID)?.click()}
        >
          {text.welcome.choose}
        </button>
        <button type="button" class="large" onClick={({ detail }) => detail < 2 && addSample()}>
          {text.welcome.sample}
        </button>
      </div>
      {gathering.value > 0 && <p>{text.adding}</p>}
      <p class="small">
        <Icon name="lock" /> {text.welcome.privacy}
      </p>
    </div>
  );
}

function Centre() {
  const item = selected.value;
  if (!item) return <Welcome />;
  const picture = item.reading.value?.info;
  const isUnreadable = item.isUnreadable.value;
  if (picture && !isUnreadable) return <Viewer item={item} picture={picture} />;
  return <div class="viewer blank">{isUnreadable ? <Icon name="picture" /> : <span class="spinner" />}</div>;
}

export function App() {
  return (
    <>
      <Header />
      <main>
        <div class="workspace">
          <Centre />
          <Notes />
          <Queue />
        </div>
        <div class="panel">
          <fieldset disabled={isRunning.value} aria-label={text.settings}>
            <SimpleSettings />
            <AdvancedSettings />
          </fieldset>
          <Details />
        </div>
        <Actions />
        <BatchButtons />
      </main>
      {isDragging.value && <div class="drop">{text.dropHere}</div>}
    </>
  );
}

/** Notes that can be dismissed, and that take the room of one however many there are. */

import { type Signal, useSignal } from "@preact/signals";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import { Icon, IconButton } from "./icon.tsx";
import { text } from "./text/text.ts";

/** The words of a list's open notes, oldest first. */
const OpenNotes = createContext<Signal<string[]>>(undefined!);

export function NoteList({ class: name, children }: { class: string; children: ComponentChildren }) {
  const open = useSignal<string[]>([]);
  return (
    <div class={name} aria-live="polite">
      <OpenNotes.Provider value={open}>{children}</OpenNotes.Provider>
    </div>
  );
}

function Message({
  words,
  hidden,
  children,
}: {
  words: string;
  hidden?: boolean;
  children: ComponentChildren;
}) {
  return (
    <div class="message" hidden={hidden}>
      <Icon name="info" />
      <p>{words}</p>
      {children}
    </div>
  );
}

/** Only the newest of a list is shown. A button on it turns to the others. */
function PlainNote({ words }: { words: string }) {
  const open = useContext(OpenNotes);
  const [isDismissed, setDismissed] = useState(false);
  useLayoutEffect(() => {
    if (isDismissed) return;
    open.value = [...open.value, words];
    return () => {
      open.value = open.value.filter((other) => other !== words);
    };
  }, [isDismissed]);
  if (isDismissed) return null;
  const others = open.value.filter((other) => other !== words);
  const turn = () => {
    open.value = [words, ...others];
  };
  return (
    <Message words={words} hidden={open.value.at(-1) !== words}>
      {others.length > 0 && (
        <button type="button" class="quiet square" title={text.nextNote} onClick={turn}>
          +{others.length}
        </button>
      )}
      <IconButton icon="close" label={text.dismiss} onClick={() => setDismissed(true)} once />
    </Message>
  );
}

/** One with `actions` waits for an answer, and so is always shown. */
export function Note({ children, actions }: { children: string; actions?: ComponentChildren }) {
  return actions ? (
    <Message words={children}>{actions}</Message>
  ) : (
    <PlainNote key={children} words={children} />
  );
}

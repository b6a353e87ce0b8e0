import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";

export function TextToCopy({ text }: { text: string }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const note = useSignal("");

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      note.value = "Copied.";
    } catch {
      // A page over plain HTTP has no clipboard, and a browser may refuse it.
      field.current!.focus();
      field.current!.select();
      note.value = "The text is selected. Copy it from there.";
    }
  }

  return (
    <section>
      <h2 id="as-text">The figures as text</h2>
      <textarea ref={field} aria-labelledby="as-text" rows={12} readOnly value={text} />
      <div class="row">
        <button type="button" onClick={copy}>
          Copy
        </button>
        <span aria-live="polite">{note}</span>
      </div>
    </section>
  );
}

/** The `kakudai` command. docs/command.md describes it. */

import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { runBatch } from "./batch.ts";
import { addUpscaleFlags, type Flags } from "./flags.ts";
import { addModelsCommand } from "./models-command.ts";
import { commandArguments } from "./paths.ts";
import { showStatus } from "./progress-bar.ts";
import { watchForInterruption } from "./signals.ts";
import { describeError, printable, printLine, UsageError } from "./terminal.ts";

const USAGE_STATUS = 2;

const signal = watchForInterruption();

const program = new Command("kakudai")
  .description("Upscale pictures and videos with waifu2x and other networks.")
  .usage("-i IN -o OUT [options]")
  .version(version, "--version")
  .enablePositionalOptions()
  .showHelpAfterError("Run kakudai --help for the options.")
  .configureOutput({
    outputError: (text, write) => write(`${printable(text.trimEnd().replace("\n(Did you", " (Did you"))}\n`),
  })
  .exitOverride();
addUpscaleFlags(program).action((flags: Flags) => runBatch(flags, signal));
addModelsCommand(program, signal);

try {
  if (process.argv.length <= 2) program.help({ error: true });
  await program.parseAsync(commandArguments(), { from: "user" });
} catch (error) {
  showStatus("");
  if (signal.aborted) {
    printLine("kakudai: interrupted");
    process.exitCode = signal.reason;
  } else if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && USAGE_STATUS;
  } else {
    printLine(`kakudai: ${describeError(error).message}`);
    process.exitCode = error instanceof UsageError ? USAGE_STATUS : 1;
  }
}

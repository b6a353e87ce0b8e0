/**
 * Lets `using` free the core's objects in browsers that lack `Symbol.dispose`. Embind gives them that method only where
 * the symbol exists, and this is the one that esbuild's lowered `using` looks for.
 */
if (!Symbol.dispose) Object.assign(Symbol, { dispose: Symbol.for("Symbol.dispose") });

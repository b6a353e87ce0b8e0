// Plain enough for any browser that runs scripts. It stands in for the page below the floor of web/build/floor.ts.
(() => {
  const styles = ["selector(:has(a))", "color: color-mix(in srgb, red, blue)", "height: 1dvh"];
  if ("toSorted" in Array.prototype && styles.every((style) => CSS.supports(style))) return;
  const browsers = "Chrome 111, Firefox 121, Safari 16.4";
  /** @type {Record<string, string>} */
  const messages = {
    ja: `このブラウザーは古すぎます。${browsers} 以降をお使いください。`,
    zh: `此浏览器版本过旧。请使用 ${browsers} 或更新版本。`,
  };
  const message = document.createElement("p");
  message.id = "too-old";
  message.textContent =
    messages[navigator.language.slice(0, 2)] ||
    `This browser is too old for Kakudai. Use ${browsers} or later.`;
  document.body.appendChild(message);
})();

// What runs as the page opens.

function enableThemeButton() {
  const button = byId("theme");
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const offerOther = () => (button.textContent = isDark ? "Light theme" : "Dark theme");
  offerOther();
  button.hidden = false;
  button.addEventListener("click", () => {
    isDark = !isDark;
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    offerOther();
  });
}

/** Mark the words that differ between the two versions of each changed row. */
function markChangedRows() {
  for (const pair of document.querySelectorAll(".changed")) {
    const [before, after] = pair.querySelectorAll(".text");
    const [old, now] = [before.textContent, after.textContent];
    before.replaceWith(textBlock(old, differingRanges(old, now)));
    after.replaceWith(textBlock(now, differingRanges(now, old)));
  }
}

enableThemeButton();
markChangedRows();
if (byId("explorer")) {
  byId("explorer").hidden = false;
  new Explorer(JSON.parse(byId("findings-data").textContent));
}

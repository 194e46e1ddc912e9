// When its server stops, Streamlit puts up a modal box, which would swallow the keys of someone who is typing.
// The editor has its own banner for that, so the box is closed before any key can reach it.

export function keepConnectionBoxAway(root) {
  let caret = null;
  root.addEventListener("focusout", ({ target }) => {
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
    caret = {
      target,
      ends: target.isContentEditable && anchorNode && [anchorNode, anchorOffset, focusNode, focusOffset],
    };
  });
  new MutationObserver(async () => {
    const box = document.querySelector('[data-testid="stDialog"]');
    if (!root.isConnected || box?.querySelector("h2")?.textContent !== "Connection error") return;
    box.querySelector('[aria-label="Close"]').click();
    // React takes the box away, and frees the page, in a microtask of its own.
    await Promise.resolve();
    if (!caret || root.contains(document.activeElement)) return;
    const { target, ends } = caret;
    target.focus({ preventScroll: true });
    if (ends) getSelection().setBaseAndExtent(...ends);
  }).observe(document.body, { childList: true });
}

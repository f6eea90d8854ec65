// Ctrl-Z undoes the last step, except where something is being typed.
addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase(), typing = event.target.matches?.("input:not(.box), textarea, .typing");
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || typing) return;
  event.preventDefault();
  document.querySelector(key === "y" || event.shiftKey ? ".redo" : ".undo").click();
});

// By the second half of a double click, the next row has moved under the pointer.
let once = false;
addEventListener("click", (event) => {
  if (event.detail > 1 && once) event.stopPropagation();
  else once = Boolean(event.target.closest?.(".once"));
}, true);

// What is still being typed is sent before the page goes.
addEventListener("beforeunload", () => document.activeElement?.blur());

// A flag is saved without leaving the page. Until then its remark is kept in the browser.

import { post, tell } from "./site.js";

const CHANGED_ELSEWHERE = 412;
const form = document.getElementById("flag");
const text = form.elements.remark;
let saved = JSON.parse(form.dataset.remark); // null without a flag

const isUnsaved = () => text.value.trim() !== (saved ?? "");

function update(words = "Not saved yet.") {
  document.body.classList.toggle("is-flagged", saved !== null);
  if (isUnsaved()) localStorage.setItem(form.dataset.draft, JSON.stringify([saved, text.value]));
  else localStorage.removeItem(form.dataset.draft);
  tell(form, isUnsaved() ? words : "");
}

/** `saved` is news to whoever typed this, so neither may be lost. */
function merge(typed) {
  text.value = [saved, typed.trim()].filter(Boolean).join("\n");
  update("Another page saved a remark meanwhile, which now stands above yours. Not saved yet.");
}

const [seen, draft] = JSON.parse(localStorage.getItem(form.dataset.draft)) ?? [saved, text.value];
if (saved && saved !== seen && saved !== draft.trim()) {
  merge(draft);
} else {
  text.value = draft;
  update();
}

text.addEventListener("input", () => update());
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = new FormData(form, event.submitter);
  const [typed, removes] = [text.value, fields.has("remove")];
  fields.set("seen", saved ?? "");
  try {
    const { remark, refused } = await post(form, fields, CHANGED_ELSEWHERE);
    const wasUnsaved = isUnsaved();
    saved = remark;
    if (refused) {
      merge(wasUnsaved ? text.value : "");
      if (!wasUnsaved) tell(form, "Another page saved this remark meanwhile, so nothing changed.");
      return;
    }
    if (removes || text.value === typed) text.value = remark ?? "";
    update();
  } catch (failure) {
    tell(form, `Not saved yet. ${failure.message}`);
  }
});

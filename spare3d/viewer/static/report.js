// Exclude and Count again update the report in place, and the pressed row keeps its screen position.

import { ask, isInputBlocked, post, tell } from "./site.js";

const main = document.querySelector("main");

/** Replace the report with the server's current one, anchored on the row with id `rowId`. */
async function refreshReport(rowId) {
  const response = await ask(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const getButton = () => document.getElementById(rowId).querySelector("button");
  const previousTop = getButton().getBoundingClientRect().top;
  main.replaceChildren(...page.querySelector("main").children);
  scrollBy(0, getButton().getBoundingClientRect().top - previousTop);
  getButton().focus({ preventScroll: true });
}

main.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  if (isInputBlocked(submitter)) return;
  main.ariaBusy = true;
  let failurePrefix = "Not saved yet.";
  try {
    await post(form, new FormData(form, submitter));
    failurePrefix = "Saved, but the report is out of date.";
    await refreshReport(form.id);
  } catch (error) {
    tell(form, `${failurePrefix} ${error.message} Press ${submitter.innerText} again.`);
  }
  main.ariaBusy = null;
});

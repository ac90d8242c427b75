// A menu applies at once. Only the list is replaced, so that the menu keeps the focus.

import { ask, tell } from "./site.js";

const form = document.querySelector(".filters");
let latest = null;

form.addEventListener("change", async ({ target }) => {
  if (!target.matches("select") || !form.reportValidity()) return;
  const fields = [...new FormData(form)].filter(([, value]) => value);
  const address = new URL(form.action);
  address.search = new URLSearchParams(fields); // replaces the action's query, as a submit does
  latest = address;
  try {
    const reply = await ask(address);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (address !== latest) return;
    if (reply.redirected) return location.assign(reply.url); // a whole id opens its question
    for (const id of ["tasks", "found"]) {
      document.getElementById(id).replaceWith(page.getElementById(id));
    }
    history.pushState(null, "", address);
    tell(form, "");
  } catch (failure) {
    tell(form, `Not filtered yet: ${failure.message}`);
  }
});

addEventListener("popstate", () => location.reload());

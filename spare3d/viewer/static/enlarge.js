// Any drawing can fill the screen. The arrows then flip through its neighbours, in the same place.

const dialog = document.getElementById("enlarged");
let panels = [];
let shown = null;

function show(panel) {
  shown = panel;
  dialog.querySelector("b").textContent = panel.querySelector(".enlarge").dataset.name;
  dialog.querySelector(".drawing").replaceChildren(panel.querySelector("svg").cloneNode(true));
  dialog.querySelector("[value=choose]").hidden = !panel.querySelector("input:enabled");
}

document.querySelector("main").addEventListener("click", ({ target }) => {
  const panel = target.closest(".enlarge")?.parentElement;
  if (!panel) return;
  const group = panel.closest(".board, .evidence, .card");
  panels = [...group.querySelectorAll(".panel:has(.enlarge)")].filter((each) => each.offsetParent);
  show(panel);
  dialog.showModal();
});

dialog.addEventListener("click", ({ target }) => {
  if (+target.value) return show(panels.at((panels.indexOf(shown) + +target.value) % panels.length));
  if (target.value || target === dialog) dialog.close();
  if (target.value === "choose") shown.querySelector("input").click();
});

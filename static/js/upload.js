// Drag and drop and a progress bar for the upload form, which also works without them.
// The listeners are on the document because the result page brings the form in later.

import { loadDetail } from "./detail.js";

const uploadForm = () => document.querySelector("form[data-upload]");

// Parts of the form that concern only some boards are hidden, and not sent, for the others.
function showChosenBoard() {
  const form = uploadForm();
  if (!form) return;
  const { board, edition } = form.elements;
  for (const part of form.querySelectorAll("[data-boards]")) {
    part.hidden = !board.value || !part.dataset.boards.split(" ").includes(board.value);
    for (const field of part.querySelectorAll("input, select")) field.disabled = part.hidden;
  }
  if (!edition) return;
  for (const group of edition.querySelectorAll("optgroup")) {
    group.hidden = group.disabled = group.label !== board.selectedOptions[0].label;
  }
  const offered = [...edition.querySelectorAll("option:enabled")];
  (offered.find((option) => option.value === edition.value) ?? offered[0] ?? edition.options[0]).selected = true;
}

// A score is shown in place, so going back or forward changes the address but loads no page.
let shownPath = location.pathname;
addEventListener("popstate", () => location.pathname === shownPath || location.reload());

function showResult({ url, page }) {
  const result = new DOMParser().parseFromString(page, "text/html");
  history.pushState(null, "", url);
  shownPath = location.pathname;
  document.title = result.title;
  document.querySelector("main").replaceWith(result.querySelector("main"));
  scrollTo(0, 0);
  // As after loading a page, a screen reader starts from the heading.
  const heading = document.querySelector("h1");
  heading.tabIndex = -1;
  heading.focus({ focusVisible: false });
  loadDetail();
}

// A browser refuses to read a file that has changed since it was chosen.
async function whyBrokenOff(input) {
  try {
    await input.files[0].slice(0, 1).arrayBuffer();
    return "The upload broke off. Please try again; the same file never counts twice.";
  } catch {
    input.value = "";
    return "The file has changed or moved since you chose it. Choose it again.";
  }
}

function upload(form) {
  const [bar, button, problem] = ["progress", "button", "[data-problem]"].map((part) => form.querySelector(part));
  const setBusy = (busy) => {
    button.disabled = busy;
    bar.hidden = !busy;
  };
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = async () => {
    setBusy(false);
    if (request.response?.page) return showResult(request.response);
    // A 200 without an address is the sign-in page: the session has ended.
    if (request.status === 200) return location.assign(request.response?.url ?? request.responseURL);
    problem.textContent = request.response?.error?.message ?? (await whyBrokenOff(form.elements.file));
    problem.hidden = false;
    problem.focus();
  };
  request.open("POST", form.action);
  request.responseType = "json";
  request.setRequestHeader("Accept", "application/json");
  request.send(new FormData(form));
  problem.hidden = true;
  setBusy(true);
}

document.addEventListener("submit", (event) => {
  if (event.target !== uploadForm()) return;
  event.preventDefault();
  upload(event.target);
});

// A file may be dropped anywhere: a near miss would otherwise make the browser leave the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const form = uploadForm();
    if (!form || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.querySelector("[data-drop]").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    const chosen = new DataTransfer();
    chosen.items.add(event.dataTransfer.files[0]);
    form.elements.file.files = chosen.files;
  });
}

document.addEventListener("change", showChosenBoard);
// Coming back to the page, a browser restores the chosen board late, and without a change event.
window.addEventListener("pageshow", () => setTimeout(showChosenBoard));
showChosenBoard();

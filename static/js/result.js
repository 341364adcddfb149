// Keeps the result page current. The server holds each request until the status changes.

import { loadDetail } from "./detail.js";

const result = document.getElementById("result");

while (["queued", "scoring"].includes(result.dataset.status)) {
  try {
    const response = await fetch(`?after=${result.dataset.status}`);
    if (response.redirected) location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const update = page.getElementById("result");
    if (update.dataset.status === result.dataset.status) throw new Error("nothing new");
    result.dataset.status = update.dataset.status;
    result.replaceChildren(...update.childNodes);
    document.title = page.title;
    document.dispatchEvent(new Event("change"));
  } catch {
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}
loadDetail();

// A fresh score comes without its finer figures, which take longer to draw up than scoring did.

export async function loadDetail() {
  const place = document.querySelector("#detail[data-missing]");
  if (!place) return;
  const response = await fetch(location.pathname);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  place.replaceWith(page.getElementById("detail") ?? place);
}

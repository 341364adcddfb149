// Adds the reader's own time after each time that the page gives in UTC.

const format = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "long", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

for (const element of document.querySelectorAll("time[data-local]")) {
  const time = new Date(element.dateTime);
  if (time.getTimezoneOffset() !== 0) element.append(` (your time: ${format.format(time)})`);
}

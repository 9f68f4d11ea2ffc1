"use strict";
// The server writes times in UTC; show them by the reader's clock.
for (const time of document.querySelectorAll("time")) {
  const style = { dateStyle: "long", timeStyle: "long" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}

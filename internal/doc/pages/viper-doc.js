// Searches the rows of viperNames as the user types. Their text goes into the page only as text nodes.
"use strict";

const MOST_RESULTS = 100;
const box = document.getElementById("viper-search");
const results = document.getElementById("viper-results");
const page = document.getElementById("viper-page");
let scrolledTo = 0; // where the page was when the results took its place

// fit says how well a row answers a query: the lower the better, and -1 for not at all.
function fit(name, summary, query) {
  const whole = name.toLowerCase();
  const last = whole.slice(whole.lastIndexOf(".") + 1);
  const wanted = query.toLowerCase();
  const words = wanted.split(/[\s.]+/);
  return [
    () => name === query,
    () => name.endsWith("." + query),
    () => whole === wanted || whole.endsWith("." + wanted),
    () => last.startsWith(wanted),
    () => last.includes(wanted),
    () => words.every((word) => whole.includes(word)),
    () => words.every((word) => (whole + " " + summary.toLowerCase()).includes(word)),
  ].findIndex((holds) => holds());
}

function matches(query) {
  return viperNames
    .map(([name, kind, address, summary, origin]) => ({ name, kind, address, summary, origin, fit: fit(name, summary, query) }))
    .filter((row) => row.fit >= 0)
    .sort((a, b) => a.fit - b.fit || a.origin - b.origin || a.name.length - b.name.length);
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function item(row) {
  const summary = row.summary.split("`").map((part, i) => (i % 2 ? element("code", part) : part));
  const link = element("a", element("code", row.name), element("small", row.kind), element("span", ...summary));
  link.href = row.address;
  return element("li", link);
}

function count(n) {
  if (n > MOST_RESULTS) return `The first ${MOST_RESULTS} of ${n} names`;
  return ["No name matches", "1 name"][n] ?? `${n} names`;
}

function show() {
  const query = box.value.trim();
  if (results.hidden) scrolledTo = scrollY;
  results.hidden = query === "";
  page.hidden = query !== "";
  if (query === "") {
    scrollTo(0, scrolledTo);
    return;
  }
  const rows = matches(query);
  const heading = element("p", count(rows.length));
  heading.className = "note";
  results.replaceChildren(heading, element("ol", ...rows.slice(0, MOST_RESULTS).map(item)));
  scrollTo(0, 0);
}

function search(query) {
  box.value = query;
  show();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const stops = results.hidden ? [] : [box, ...results.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && event.target !== box) {
    box.focus();
  } else if (event.key === "Escape") {
    search("");
  } else if (event.key === "Enter" && event.target === box) {
    stops[1]?.click();
  } else if (step && !results.hidden) {
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

box.hidden = false;
box.addEventListener("input", show);
document.addEventListener("keydown", onKey);
results.addEventListener("click", (event) => {
  // The link may lead into this very page, which must be showing by then.
  const opensHere = !event.ctrlKey && !event.metaKey && !event.shiftKey;
  if (opensHere && event.target.closest("a")) search("");
});

const asked = new URLSearchParams(location.search).get("q");
if (asked) search(asked);

"use strict";
// Shows the reviews that the filters choose. The address holds the filters, so figures are links.
const { topics, reviews } = JSON.parse(document.getElementById("data").textContent);
const POLARITIES = ["positive", "negative", "neutral"];
const FACETS = ["group", "period", "rating"];
const STEP = 20;
const form = document.getElementById("filters");
const list = document.getElementById("list");
const more = document.getElementById("more");
const fields = [...form.elements].filter((field) => field.name);
let chosen = [];

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function wanted([topic, polarity]) {
  const own = form.elements;
  return (
    (!own.topic.value || topics[topic] === own.topic.value) &&
    (!own.polarity.value || POLARITIES[polarity] === own.polarity.value)
  );
}

function marked(text, opinions) {
  const letters = Array.from(text); // offsets count code points
  const classes = letters.map(() => "");
  for (const [, polarity, , , start, end] of opinions)
    if (start !== null) classes.fill(`phrase ${POLARITIES[polarity]}`, start, end);
  for (const [, polarity, start, end] of opinions)
    if (start !== null) classes.fill(`aspect ${POLARITIES[polarity]}`, start, end);
  const paragraph = element("p", "");
  paragraph.dir = "auto";
  for (let start = 0, end = 1; start < letters.length; end++) {
    if (classes[end] === classes[start]) continue;
    const piece = letters.slice(start, end).join("");
    paragraph.append(classes[start] ? element("mark", piece, classes[start]) : piece);
    start = end;
  }
  return paragraph;
}

function showMore() {
  const from = list.children.length;
  for (const [text, group, period, rating, opinions] of chosen.slice(from, from + STEP)) {
    const own = opinions.filter(wanted);
    const about = [group, period, rating === null ? null : `rated ${rating}`].filter(Boolean);
    const item = element("li", "");
    const footer = element("footer", about.join(" · "));
    const tags = new Map(own.map(([topic, polarity]) => [`${topic} ${polarity}`, [topic, polarity]]));
    for (const [topic, polarity] of tags.values())
      footer.append(element("span", `${"+−="[polarity]} ${topics[topic]}`, POLARITIES[polarity]));
    item.append(marked(text, own), footer);
    list.append(item);
  }
  more.hidden = list.children.length >= chosen.length;
}

function show() {
  const own = form.elements;
  const words = own.words.value.trim().toLowerCase();
  const values = FACETS.map((name) => own[name]?.value);
  const anyOpinion = !own.topic.value && !own.polarity.value;
  chosen = reviews.filter(
    (review) =>
      values.every((value, n) => !value || String(review[n + 1]) === value) &&
      (anyOpinion || review[4].some(wanted)) &&
      (!words || review[0].toLowerCase().includes(words)),
  );
  const count = chosen.length.toLocaleString("en");
  document.getElementById("count").textContent = `${count} review${chosen.length === 1 ? "" : "s"}`;
  list.replaceChildren();
  showMore();
}

function follow() {
  const filters = new URLSearchParams(location.hash.slice(1));
  if (!fields.some((field) => filters.has(field.name))) return;
  for (const field of fields) {
    const value = filters.get(field.name) ?? "";
    // A sample may hold no review of a group that a figure names.
    if (field.options && ![...field.options].some((option) => option.value === value))
      field.append(new Option(value, value));
    field.value = value;
  }
  show();
  document.getElementById("reviews").scrollIntoView();
}

FACETS.forEach((name, n) => {
  const values = [...new Set(reviews.map((review) => review[n + 1]))].filter((x) => x !== null);
  values.sort((a, b) => (typeof a === "number" ? a - b : a.localeCompare(b)));
  for (const value of values) form.elements[name]?.append(new Option(value, value));
});
form.addEventListener("input", show);
form.addEventListener("reset", () => setTimeout(show));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
addEventListener("hashchange", follow);
document.addEventListener("click", (event) => {
  if (event.target.closest("a")?.getAttribute("href") === location.hash) follow();
});
show();
follow();

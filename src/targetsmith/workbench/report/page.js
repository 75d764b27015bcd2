"use strict";
// Filters the manual, and opens the entry that a link names. The page is whole without it.
const search = document.getElementById("search");
const entries = [...document.querySelectorAll(".entry")];
const choices = [...document.querySelectorAll(".toolbar [type=checkbox]")];

function encodes(entry, word) {
  if (!entry.dataset.encoding) return false;
  const [width, mask, bits] = entry.dataset.encoding.split(" ").map(BigInt);
  return word >> width === 0n && (word & mask) === bits;
}

function filter() {
  const query = search.value.trim().toLowerCase();
  const matches = /^(0x[0-9a-f]+|0b[01]+)$/.test(query)
    ? (entry) => encodes(entry, BigInt(query))
    : (entry) => query.split(/\s+/).every((word) => entry.dataset.words.includes(word));
  const found = entries.filter(matches);
  const isChosen = (entry) => choices.every((c) => c.checked || !entry.classList.contains(c.id));
  const chosen = found.filter(isChosen);
  const shown = new Set(chosen.length ? chosen : found);
  for (const entry of entries) entry.hidden = !shown.has(entry);
  document.getElementById("shown").textContent = `${shown.size} of ${entries.length}`;
}

function follow() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  if (parameters.has("search")) search.value = parameters.get("search");
  filter();
  const target = parameters.has("search")
    ? document.getElementById("instructions")
    : location.hash && document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (entries.includes(target)) Object.assign(target, { hidden: false, open: true });
  target.scrollIntoView();
}

for (const input of [search, ...choices]) input.addEventListener("input", filter);
addEventListener("hashchange", follow);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
follow();

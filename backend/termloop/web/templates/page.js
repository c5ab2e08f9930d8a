// The searchable, paginated table of terms. Text enters the document only as text nodes.

const getElement = (id) => document.getElementById(id);
// `TermTable.build_script_data` defines `rows` and `texts`. `files` has each download, gzipped and in base64.
const { rows, texts, files } = JSON.parse(getElement("data").textContent);
const lang = getElement("terms").dataset.lang;
const statusRadios = [...getElement("filter").querySelectorAll("input")];
const STATUS_LABELS = { accepted: "Checked", predicted: "Guess", disputed: "Disputed", rejected: "Rejected" };
const collator = new Intl.Collator(lang, { numeric: true });
const COMPARATORS = {
  alphabetical: (a, b) => collator.compare(a.term, b.term),
  frequency: (a, b) => b.frequency - a.frequency,
};

const entries = rows.map(([term, status, score, frequency, documentCount, contexts, details]) => (
  { term, status, score, frequency, documentCount, contexts, ...details }
));
const entriesByOrder = { rank: entries };
let filteredEntries = []; // those that match the query and the selected status
let queryMatchCount = 0; // over all statuses
let pageStart = 0; // an index into `filteredEntries`

const formatNumber = (value) => value.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

// A search ignores case, accents and hyphens.
const foldText = (text) => text.normalize("NFKD").toLowerCase()
  .replace(/[\u0300-\u036f]/g, "").replaceAll("ß", "ss").replaceAll("ς", "σ").replaceAll("’", "'")
  .replace(/[\s\p{Pd}]+/gu, " ").trim();
const removeSpaces = (text) => text.replaceAll(" ", "");

function getFoldedSpellings(entry) {
  entry.spellings ??= [entry.term, entry.forms, entry.abbreviations, entry.longForms]
    .flat().filter(Boolean).map(foldText);
  return entry.spellings;
}

// Both arguments are folded. A match that ignores spaces must start at a word boundary: "followup" matches
// "follow up", but "wup" does not.
function matchesQuery(spelling, query) {
  if (spelling.includes(query)) return true;
  const compactQuery = removeSpaces(query);
  if (!removeSpaces(spelling).includes(compactQuery)) return false;
  return spelling.split(" ").some((_, index, words) => words.slice(index).join("").startsWith(compactQuery));
}

// Falsy `children` are skipped.
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const renderAside = (text) => text && createElement("p", { className: "aside" }, text);
const renderList = (label, items) => items && renderAside(`${label} ${items.join("; ")}`);

// An e-mail address that is wider than its cell wraps before the "@".
function renderVotes([label, names]) {
  const annotators = names.flatMap((name, index) => {
    const parts = name.split(/(?=@)/).flatMap((part) => [createElement("wbr"), part]).slice(1);
    return [" ", createElement("bdi", { className: "annotator" }, ...parts, index < names.length - 1 && ";")];
  });
  return createElement("p", { className: "aside" }, label, ...annotators);
}

function renderContext([sentenceIndex, termStart, termLength, citationIndex]) {
  const codePoints = [...texts[sentenceIndex]]; // The offsets count code points, not UTF-16 units.
  const sliceText = (start, end) => codePoints.slice(start, end).join("");
  const mark = createElement("mark", {}, sliceText(termStart, termStart + termLength));
  return createElement("div", { className: "context" },
    createElement("p", { className: "quote", lang, dir: "auto" },
      sliceText(0, termStart), mark, sliceText(termStart + termLength)),
    renderAside(texts[citationIndex]));
}

function renderRow(entry) {
  const [firstContext, ...otherContexts] = entry.contexts.map(renderContext);
  const summary = createElement("summary", {}, formatCount(otherContexts.length, "more context"));
  return createElement("tr", { className: entry.status },
    createElement("th", { scope: "row" },
      createElement("div", { className: "term", lang, dir: "auto" }, entry.term),
      renderList("Abbreviation:", entry.abbreviations),
      renderList("Short for:", entry.longForms),
      renderList("Also:", entry.forms)),
    createElement("td", {},
      createElement("span", { className: "badge" }, STATUS_LABELS[entry.status]),
      renderAside(entry.status === "predicted" && `Score ${Math.min(entry.score, 0.99).toFixed(2)}`),
      ...(entry.votes ?? []).map(renderVotes)),
    createElement("td", {},
      firstContext,
      renderAside(entry.note),
      otherContexts.length && createElement("details", {}, summary, ...otherContexts)),
    createElement("td", { className: "number" },
      formatNumber(entry.frequency),
      renderAside(entry.documentCount && `in ${formatCount(entry.documentCount, "document")}`)));
}

function renderNoResultsRow() {
  const showAllButton = createElement("button", { type: "button" }, `Show ${formatNumber(queryMatchCount)} under All`);
  showAllButton.addEventListener("click", () => {
    selectStatus("all");
    statusRadios.at(-1).focus();
  });
  const text = getElement("search").value.trim() ? "No term here matches the search. " : "There are none. ";
  return createElement("tr", {},
    createElement("td", { colSpan: 4, className: "no-results" }, text, queryMatchCount && showAllButton));
}

const getPageSize = () => Number(getElement("page-size").value);

function showPage(start) {
  pageStart = start;
  const pageEntries = filteredEntries.slice(start, start + getPageSize());
  const end = start + pageEntries.length;
  const range = `${formatNumber(start + 1)} to ${formatNumber(end)} of ${formatNumber(filteredEntries.length)}`;
  getElement("rows").replaceChildren(...(pageEntries.length ? pageEntries.map(renderRow) : [renderNoResultsRow()]));
  getElement("page-range").textContent = end ? range : "No rows";
  getElement("guess-warning").hidden = !pageEntries.some((entry) => entry.status === "predicted");
  // Not `disabled`, which would drop the keyboard focus.
  getElement("previous").ariaDisabled = start === 0;
  getElement("next").ariaDisabled = end === filteredEntries.length;
}

// Applies the order, the query and the status filter, and shows the first page.
function updateTable() {
  const query = foldText(getElement("search").value);
  const order = getElement("order").value;
  let matches = (entriesByOrder[order] ??= [...entries].sort(COMPARATORS[order]));
  if (query) {
    matches = matches.filter((entry) => getFoldedSpellings(entry).some((spelling) => matchesQuery(spelling, query)));
    const isExactMatch = (entry) => getFoldedSpellings(entry).map(removeSpaces).includes(removeSpaces(query));
    const exactMatches = new Set(matches.filter(isExactMatch));
    if (order === "rank") matches.sort((a, b) => exactMatches.has(b) - exactMatches.has(a));
  }
  for (const radio of statusRadios) {
    const statusMatches = matches.filter((entry) => radio.value === "all" || radio.value === entry.status);
    radio.nextElementSibling.textContent = formatNumber(statusMatches.length);
    if (radio.checked) filteredEntries = statusMatches;
  }
  queryMatchCount = matches.length;
  showPage(0);
}

function selectStatus(status) {
  statusRadios.find((radio) => radio.value === status).checked = true;
  updateTable();
}

async function downloadFile(name) {
  const compressed = Uint8Array.from(atob(files[name]), (character) => character.charCodeAt(0));
  const stream = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("gzip"));
  createElement("a", { href: URL.createObjectURL(await new Response(stream).blob()), download: name }).click();
}

for (const id of ["search", "filter", "order"]) getElement(id).addEventListener("input", updateTable);
getElement("page-size").addEventListener("input", () => showPage(0));
for (const [id, direction] of [["previous", -1], ["next", 1]]) {
  getElement(id).addEventListener("click", () => {
    if (getElement(id).ariaDisabled === "true") return;
    showPage(pageStart + direction * getPageSize());
    if (getElement("rows").getBoundingClientRect().top < 0) getElement("terms").scrollIntoView();
  });
}
for (const link of document.querySelectorAll("[data-status]")) {
  link.addEventListener("click", () => {
    getElement("search").value = "";
    selectStatus(link.dataset.status);
  });
}
for (const button of document.querySelectorAll("[data-file]")) {
  button.addEventListener("click", () => downloadFile(button.dataset.file));
}
selectStatus(entries[0]?.status ?? "accepted");
getElement("static-terms").remove();
getElement("interactive-terms").hidden = false;
document.querySelector(".downloads").hidden = false;

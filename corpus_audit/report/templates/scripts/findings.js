// The findings that the page holds, and searching, filtering and saving them.

const SEARCHED = ["finding", "check", "file", "id", "reason", "value", "text", "label", "other_side", "partner_text"];
const DOWNLOADED = [
  "finding", "check", "state", "split", "file", "sheet", "line", "id", "dialect", "label", "reason", "value",
  "suggestion", "text", "partner_split", "partner_file", "partner_line", "partner_label", "partner_text",
];

/** The findings as objects. Each column is stored as its values and, if several, the number of each row's. */
function unpacked(columns, size) {
  const names = Object.keys(columns);
  const blank = Object.fromEntries([...names, "twin", "waiver", "searchText"].map((name) => [name, null]));
  return Array.from({ length: size }, (_, row) => {
    const finding = { ...blank };
    for (const name of names) finding[name] = columns[name].values[columns[name].codes[row] ?? 0];
    return finding;
  });
}

/** The findings, with two rows that each name the other as one entry, whose `twin` is the second. */
function withTwinsJoined(findings) {
  const waiting = new Map();
  return findings.filter((finding) => {
    if (finding.partner_line === null) return true;
    const own = [finding.split, finding.file, finding.sheet, finding.line];
    const partner = [finding.partner_split, finding.partner_file, finding.partner_sheet, finding.partner_line];
    const first = waiting.get([finding.check, finding.state, ...partner, ...own].join("\n"));
    if (first && !first.twin) {
      first.twin = finding;
      return false;
    }
    waiting.set([finding.check, finding.state, ...own, ...partner].join("\n"), finding);
    return true;
  });
}

/** The one or two findings of an entry. */
function findingsOf(entry) {
  return entry.twin ? [entry, entry.twin] : [entry];
}

function searchText(entry) {
  entry.searchText ??= folded(searchedCells(entry));
  return entry.searchText;
}

function searchedCells(entry) {
  const cells = (finding) => [...SEARCHED.map((name) => finding[name]), finding.line && `${finding.unit} ${finding.line}`];
  return [...new Set(findingsOf(entry).flatMap(cells))].join("\n");
}

/** Fold the entries for search a few at a time, so that neither opening the page nor the first keystroke waits. */
async function prepareSearch(entries) {
  for (let start = 0; start < entries.length; start += 1000) {
    await new Promise((resume) => setTimeout(resume));
    entries.slice(start, start + 1000).forEach(searchText);
  }
}

/** The entries that hold every one of the folded terms. */
function withTerms(entries, terms) {
  return terms.reduce((found, term) => found.filter((entry) => searchText(entry).includes(term)), entries);
}

/** The entries that have each of the `wanted` [column, value] pairs. */
function withValues(entries, wanted) {
  if (!wanted.length) return entries;
  const fits = (finding) => wanted.every(([name, value]) => finding[name] === value);
  return entries.filter((entry) => fits(entry) || (entry.twin && fits(entry.twin)));
}

/** A cell of a CSV file. One that a spreadsheet would run as a formula gets an apostrophe first. */
function csvCell(value) {
  const text = String(value ?? "").replace(/^(\s*[=+@-]|\t)/, "'$1");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csvText(rows) {
  return rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("");
}

function download(name, text) {
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = name;
  link.click();
}

/** With a byte-order mark, without which Excel garbles Arabic. */
function downloadFindings(entries) {
  const rows = entries.flatMap(findingsOf).map((finding) => DOWNLOADED.map((name) => finding[name]));
  download("findings-shown.csv", `\ufeff${csvText([DOWNLOADED, ...rows])}`);
}

function downloadWaivers(entries, reason) {
  const now = new Date();
  const today = new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const ids = new Set([...entries].flatMap(findingsOf).map((finding) => finding.finding));
  download("new-waivers.csv", csvText([["finding", "reason", "date"], ...Array.from(ids, (id) => [id, reason, today])]));
}

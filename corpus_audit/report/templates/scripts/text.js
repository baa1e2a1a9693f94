// Functions over texts: folding them for search, finding what to mark in them, and drawing them.
// Data reaches the page only as text nodes, never as markup.

const WINDOW = 400; // The characters of a long text that are shown at first.
const LEAD_IN = 90; // How many of those stand before the first mark.
const RIGHT_TO_LEFT_RUN = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+(?:[ _-]+[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+)*/g;
const SAME_LETTERS = { "ٱ": "ا", "ى": "ي", "ی": "ي", "ة": "ه", "ک": "ك" };
// Characters that are shown by their code. Left as they are, they would be invisible, or reorder their neighbours.
const ALWAYS_NAMED = /([\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069])/u;
const NAMED_IN_MARKS = /([\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\xa0\p{Cf}])/u;

/** A new element with this class and these children. A string becomes a text node; null and false are left out. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

function counted(count, thing) {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

/** A text without letter case, vowel marks, hamza seats, tatweel, invisible characters or the form of its digits. */
function folded(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u064b-\u065f\u0670\u0640\p{Cf}]/gu, "")
    .replace(/[ٱىیةک]/g, (letter) => SAME_LETTERS[letter])
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16);
}

/** "rtl" or "ltr", by most of the letters. A browser goes by the first, and so lays out an Arabic retweet wrongly. */
function direction(text) {
  const words = text.slice(0, 2000).replace(/https?:\/\/\S+|@\w+/g, "");
  const letters = words.match(/\p{L}/gu) ?? [];
  const rightToLeft = (letters.join("").match(RIGHT_TO_LEFT_RUN) ?? []).join("");
  return 3 * rightToLeft.length > letters.length ? "rtl" : "ltr";
}

/** The words of a text and the spaces between them, each with its range. */
function tokens(text) {
  return Array.from(text.matchAll(/\s+|\S+/g), (found) => ({
    text: found[0],
    start: found.index,
    end: found.index + found[0].length,
  }));
}

/** The range, in JavaScript's units, of a span that is counted in code points. */
function spanRange(text, start, end) {
  const points = Array.from(text);
  const offset = (count) => points.slice(0, Math.max(count, 0)).join("").length;
  return { start: offset(start), end: offset(Math.max(start, end)) };
}

/** The ranges of the words that the other text lacks; none if the two are unlike. Whole words keep Arabic joined. */
function differingRanges(text, other) {
  const own = tokens(text);
  const others = tokens(other);
  const words = (some) => some.filter((token) => token.text.trim()).length;
  const size = words(own);
  while (own.length && own.at(-1).text === others.at(-1)?.text) {
    own.pop();
    others.pop();
  }
  const firstDifference = own.findIndex((token, index) => token.text !== others[index]?.text);
  if (firstDifference < 0) return [];
  const theirs = new Set(others.slice(firstDifference).map((token) => token.text));
  const lacking = own.slice(firstDifference).filter((token) => !theirs.has(token.text));
  return 2 * words(lacking) > size && folded(text) !== folded(other) ? [] : lacking;
}

/** The ranges of the words that hold one of the folded search terms. */
function matchingRanges(text, terms) {
  if (!terms.length) return [];
  return tokens(text).filter((token) => {
    const word = folded(token.text);
    return terms.some((term) => word.includes(term));
  });
}

/** A text as nodes, with each character that the pattern finds replaced by its code. */
function visible(text, named = ALWAYS_NAMED) {
  return text.split(named).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return element("bdi", "code-point", `U+${piece.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`);
  });
}

/** A name or value from the data, isolated so that its direction cannot reorder the line around it. */
function isolated(text, dir = "auto") {
  const name = element("bdi", "", ...visible(String(text)));
  name.dir = dir;
  return name;
}

/** The nodes of a part of a text. `faults` are marked, and so are the `hits` of a search that lie outside them. */
function markedNodes(text, from, to, faults, hits) {
  const freeHits = hits.filter((hit) => !faults.some((fault) => fault.start < hit.end && hit.start < fault.end));
  const ranges = [...faults, ...freeHits.map((hit) => ({ ...hit, isHit: true }))].sort((a, b) => a.start - b.start);
  const nodes = [];
  let drawn = from;
  for (const range of ranges.filter((each) => each.end >= from && each.start <= to)) {
    const start = Math.max(range.start, drawn);
    const end = Math.min(range.end, to);
    nodes.push(...visible(text.slice(drawn, start)));
    nodes.push(element("mark", range.isHit ? "hit" : "", ...visible(text.slice(start, end), NAMED_IN_MARKS)));
    drawn = end;
  }
  return [...nodes, ...visible(text.slice(drawn, to))];
}

/** A block of text. A long one opens at its first mark, with a button for the rest. */
function textBlock(text, faults = [], terms = []) {
  const hits = matchingRanges(text, terms);
  const focus = faults[0] ?? hits[0] ?? { start: 0 };
  const from = Math.max(0, Math.min(focus.start - LEAD_IN, text.length - WINDOW));
  const to = Math.min(text.length, from + WINDOW);
  const block = element("div", "text", from > 0 && "…", ...markedNodes(text, from, to, faults, hits));
  block.dir = direction(text);
  if (to < text.length) block.append("…");
  if (to - from < text.length) {
    const button = element("button", "link", "Show all");
    button.addEventListener("click", () => {
      block.replaceChildren(...markedNodes(text, 0, text.length, faults, hits));
      block.tabIndex = -1;
      block.focus();
    });
    block.append(" ", button);
  }
  return block;
}

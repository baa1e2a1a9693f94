// The list of findings: its search box, filters, pages and ticks.

const PAGE_SIZE = 20;
const PRINTED_PER_CHECK = 2;
const FILTERS = ["check", "split", "dialect", "state"];

function byId(id) {
  return document.getElementById(id);
}

class Explorer {
  constructor(data) {
    this.checks = new Map(data.checks.map((check) => [check.name, check]));
    this.marksNew = data.marksNew;
    const findings = unpacked(data.columns, data.size);
    const waivers = new Map(data.waivers);
    for (const finding of findings) finding.waiver = waivers.get(finding.finding) ?? null;
    this.entries = withTwinsJoined(findings);
    this.query = "";
    this.found = this.entries;
    this.ticked = new Set();
    for (const name of FILTERS) this.fillFilter(name, findings);
    this.listen();
    this.filter();
    this.drawForPrint();
    prepareSearch(this.entries).then(() => byId("explorer").removeAttribute("aria-busy"));
  }

  fillFilter(name, findings) {
    const counts = new Map();
    for (const finding of findings) counts.set(finding[name], (counts.get(finding[name]) ?? 0) + 1);
    counts.delete(null);
    const select = byId(`filter-${name}`);
    for (const [value, count] of counts) {
      select.append(new Option(`${value.slice(0, 60)}\u200e (${count.toLocaleString("en")})`, value));
    }
    select.parentElement.hidden = counts.size === 0;
  }

  listen() {
    byId("filters").addEventListener("input", () => this.filter());
    byId("filters").addEventListener("submit", (event) => event.preventDefault());
    byId("clear").addEventListener("click", () => this.showOnly({}));
    byId("download").addEventListener("click", () => downloadFindings(this.shown));
    byId("previous").addEventListener("click", () => this.turnTo(this.page - 1));
    byId("next").addEventListener("click", () => this.turnTo(this.page + 1));
    byId("page").addEventListener("change", () => this.turnTo(Math.trunc(byId("page").value) - 1));
    byId("tick-all").addEventListener("click", () => {
      for (const entry of this.shown) if (entry.state !== "waived") this.ticked.add(entry);
      this.draw();
    });
    byId("untick").addEventListener("click", () => {
      this.ticked.clear();
      this.draw();
    });
    byId("waive").addEventListener("submit", (event) => {
      event.preventDefault();
      downloadWaivers(this.ticked, byId("waiver-reason").value.trim());
    });
    for (const link of document.querySelectorAll("a[href='#findings'][data-check], a[data-state]")) {
      link.addEventListener("click", () => this.showOnly(link.dataset));
    }
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input, select")) return;
      event.preventDefault();
      byId("search").focus();
    });
  }

  /** Set the filters to these values, and clear the others and the search. */
  showOnly(values) {
    byId("filters").reset();
    for (const name of FILTERS) byId(`filter-${name}`).value = values[name] ?? "";
    this.filter();
  }

  filter() {
    const query = folded(byId("search").value);
    this.terms = query.split(/\s+/).filter(Boolean);
    // One more letter can only narrow the search, so only what it has found so far is searched again.
    this.found = withTerms(query.startsWith(this.query) ? this.found : this.entries, this.terms);
    this.query = query;
    const wanted = FILTERS.map((name) => [name, byId(`filter-${name}`).value]).filter(([, value]) => value);
    this.shown = withValues(this.found, wanted);
    this.page = 0;
    this.draw();
  }

  get pages() {
    return Math.max(1, Math.ceil(this.shown.length / PAGE_SIZE));
  }

  turnTo(page) {
    this.page = Math.min(Math.max(page, 0), this.pages - 1);
    this.draw();
    byId("count").scrollIntoView();
    byId("count").focus();
  }

  draw() {
    const entries = this.shown.slice(this.page * PAGE_SIZE, (this.page + 1) * PAGE_SIZE);
    byId("list").replaceChildren(...entries.map((entry) => this.tickableCard(entry)));
    const pairs = this.shown.filter((entry) => entry.twin).length;
    const note = pairs ? `, with ${counted(pairs, "pair")} of rows that contradict each other shown once` : "";
    byId("count").textContent = this.shown.length ? counted(this.shown.length + pairs, "finding") + note : "Nothing matches.";
    byId("pager").hidden = this.pages === 1;
    byId("page").value = this.page + 1;
    byId("pages").textContent = this.pages.toLocaleString("en");
    byId("previous").disabled = this.page === 0;
    byId("next").disabled = this.page === this.pages - 1;
    byId("download").disabled = byId("tick-all").disabled = !this.shown.length;
    this.drawTicks();
  }

  tickableCard(entry) {
    const card = findingCard(entry, this.checks.get(entry.check), this.terms, this.marksNew);
    if (entry.state === "waived") return card;
    const box = element("input");
    box.type = "checkbox";
    box.checked = this.ticked.has(entry);
    box.setAttribute("aria-label", `Waive ${entry.check} at ${card.querySelector(".place").textContent}`);
    box.addEventListener("change", () => {
      if (box.checked) this.ticked.add(entry);
      else this.ticked.delete(entry);
      this.drawTicks();
    });
    card.firstChild.append(element("label", "tick", box, "Waive"));
    return card;
  }

  drawTicks() {
    byId("waive").hidden = this.ticked.size === 0;
    byId("ticked").textContent = `${counted([...this.ticked].flatMap(findingsOf).length, "finding")} ticked`;
  }

  /** On paper, the first findings of each check stand in for the list. */
  drawForPrint() {
    const first = [...Map.groupBy(this.entries, (entry) => entry.check).values()].flatMap((entries) =>
      entries.slice(0, PRINTED_PER_CHECK),
    );
    byId("printed").append(...first.map((entry) => findingCard(entry, this.checks.get(entry.check), [], this.marksNew)));
  }
}

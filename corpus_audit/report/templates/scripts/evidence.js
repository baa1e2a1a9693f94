// One finding as a card: where it is, what is wrong, and the text that shows it.

const LONGEST_INLINE_VALUE = 60;

/** A file, sheet and line, each kept apart so that an Arabic name cannot scramble the number. */
function place(file, sheet, unit, line) {
  // A number after Arabic letters would join their run, and be drawn before them.
  const nodes = file ? [isolated(file.replace(RIGHT_TO_LEFT_RUN, "$&\u200e"), "ltr")] : [];
  if (sheet) nodes.push(", sheet ", isolated(sheet));
  if (line) nodes.push(`, ${unit} ${line}`);
  return element("span", "place", ...nodes);
}

function chip(name, value) {
  return value === null ? null : element("span", "chip", `${name} `, element("b", "", isolated(value)));
}

function panel(className, caption, block) {
  return element("div", `panel ${className}`, element("div", "caption", ...caption), block);
}

/** The panels that show a finding's text: with its span, beside its partner, or alone. */
function evidencePanels(finding, terms) {
  const { text, value, partner_text: partnerText } = finding;
  const hasSpan = finding.span_start !== null && finding.span_end !== null;
  const isInTarget = ["reference", "output"].includes(finding.marked_in);
  const span = (marked) => [spanRange(marked, finding.span_start, finding.span_end)];
  const tags = [chip("label", finding.label), chip("dialect", finding.dialect)];
  const panels = [];
  if (text !== null && !(finding.marked_in === "value" && value === text)) {
    const isMarked = hasSpan && finding.marked_in !== "value";
    const faults = isMarked ? span(text) : differingRanges(text, partnerText ?? text);
    const caption = [chip("split", finding.split), isInTarget && chip("column", finding.marked_in), ...tags];
    panels.push(panel(isMarked ? "wrong" : "", caption, textBlock(text, faults, terms)));
  }
  if (showsValueAsText(finding)) {
    const faults = hasSpan && finding.marked_in === "value" ? span(value) : [];
    const caption = value === text ? [chip("split", finding.split), ...tags] : ["The value at fault"];
    panels.push(panel("wrong", caption, textBlock(value, faults, terms)));
  }
  if (text !== null && finding.true_start !== null) {
    const proposed = spanRange(text, finding.true_start, finding.true_start + Array.from(value ?? "").length);
    panels.push(panel("right", ["Proposed"], textBlock(text, [proposed], terms)));
  }
  if (![null, value, text].includes(finding.other_side) && partnerText === null && finding.true_start === null) {
    const other = panel("", [chip("column", isInTarget ? "text" : "reference")], textBlock(finding.other_side, [], terms));
    if (isInTarget) panels.unshift(other);
    else panels.push(other);
  }
  if (partnerText !== null) {
    const where = place(finding.partner_file, finding.partner_sheet, finding.partner_unit, finding.partner_line);
    const caption = [chip("split", finding.partner_split), chip("label", finding.partner_label), where];
    panels.push(panel("", caption, textBlock(partnerText, differingRanges(partnerText, text ?? partnerText), terms)));
  }
  return panels;
}

function showsValueAsText(finding) {
  const { value } = finding;
  if (value === null) return false;
  return finding.marked_in === "value" || (value !== finding.text && value.length > LONGEST_INLINE_VALUE);
}

/** The line that says what is wrong, with the value at fault unless a panel has it. */
function reasonLine(finding) {
  const line = element("p", "reason", ...visible(finding.reason ?? ""));
  const isConflictingLabel = finding.partner_label !== null && finding.value === finding.label;
  const isShownBelow = showsValueAsText(finding) || finding.value === finding.text || isConflictingLabel;
  if (finding.value !== null && !isShownBelow) line.append(": ", element("code", "", isolated(finding.value)));
  if (finding.suggestion !== null) line.append("; should be ", element("code", "", isolated(finding.suggestion)));
  return line;
}

/** The card of a finding. `check` is what the page knows of its check, and `terms` those of the search. */
function findingCard(finding, check, terms, marksNew) {
  const status = finding.state === "waived" ? "waived" : finding.status;
  const heading = element(
    "div",
    "finding-head",
    element("span", `badge ${status}`, status),
    marksNew && finding.state === "new" && element("span", "badge new", "new"),
    finding.private && element("span", "badge private", "private"),
    element("span", "title", isolated(check.title), " ", element("code", "", isolated(finding.check))),
    place(finding.file, finding.sheet, finding.unit, finding.line),
    chip("id", finding.id),
  );
  const allowed = check.allowed.flatMap((value) => [" ", element("code", "", isolated(value))]);
  return element(
    "article",
    "finding",
    heading,
    reasonLine(finding),
    allowed.length > 0 && element("p", "soft", "Allowed:", ...allowed),
    finding.waiver !== null && element("p", "soft", "Waived because: ", isolated(finding.waiver)),
    element("div", "pair", ...evidencePanels(finding, terms)),
  );
}

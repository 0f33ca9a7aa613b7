// Tables that sort and filter. Only the rows in view are in the document.

const FIRST_ROWS = 10,
  MORE_ROWS = 50;

// `columns` is a list of [heading, values], and `choose` takes the name of a feature that is clicked.
function addTable(section, columns, choose) {
  const total = columns[0][1].length;
  const isText = columns.map(([, values]) => typeof values[0] === "string");
  const texts = columns.filter((_, at) => isText[at]).map(([, values]) => values);
  const verdicts = columns.find(([heading]) => heading === "differs" || heading === "rewired")?.[1];
  const order = [...Array(total).keys()];
  let limit = FIRST_ROWS;

  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the rows" });
  const count = element("span", { className: "muted" });
  const body = element("tbody");
  const more = button("Show more", () => show(limit + MORE_ROWS));
  const headings = columns.map(([heading], at) =>
    element(
      "th",
      { className: isText[at] ? "" : "number" },
      button(heading, () => sort(at)),
    ),
  );

  function cell([heading, values], at, row) {
    const text = shown(values[row], heading.startsWith("in ") ? "not measured" : "–");
    const content = heading.startsWith("feature") ? button(text, () => choose(text), "link") : text;
    return element("td", { className: isText[at] ? "" : "number" }, content);
  }

  function show(rows) {
    limit = rows;
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const kept = order.filter((row) =>
      words.every((word) => texts.some((own) => own[row].toLowerCase().includes(word))),
    );
    body.replaceChildren(
      ...kept
        .slice(0, limit)
        .map((row) =>
          element(
            "tr",
            { className: verdicts?.[row] === "yes" ? "found" : "" },
            ...columns.map((one, at) => cell(one, at, row)),
          ),
        ),
    );
    count.textContent = `${counted(Math.min(limit, kept.length))} of ${counted(kept.length)} ${words.length ? "matching " : ""}rows`;
    more.hidden = kept.length <= limit;
  }

  function sort(at) {
    const values = columns[at][1],
      sign = headings[at].ariaSort === "ascending" ? -1 : 1;
    const compare = isText[at] ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    // Missing values stay last in both directions.
    order.sort((a, b) => (values[a] === null) - (values[b] === null) || sign * compare(values[a], values[b]));
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[at].ariaSort = sign > 0 ? "ascending" : "descending";
    show(limit);
  }

  filter.oninput = () => show(FIRST_ROWS);
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  section.append(
    element("div", { className: "controls" }, filter, count, more),
    element("div", { className: "scroll" }, table),
  );
  show(FIRST_ROWS);
}

// Every table of rows sorts by a click on a column's title, and narrows to what its box holds.
for (const box of document.querySelectorAll(".table")) {
  const [body] = box.querySelector("table").tBodies;
  const rows = [...body.rows];
  const titles = [...box.querySelectorAll("thead th")];

  box.querySelector("input").addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });

  titles.forEach((title, column) => {
    title.querySelector("button").addEventListener("click", () => {
      const text = (row) => row.cells[column].textContent.trim();
      const numeric = rows.every((row) => Number.isFinite(Number(text(row))));
      const order = numeric ? (a, b) => text(a) - text(b) : (a, b) => text(a).localeCompare(text(b), "zh");
      const sign = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of titles) other.removeAttribute("aria-sort");
      title.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      for (const row of [...rows].sort((a, b) => sign * order(a, b))) body.append(row);
    });
  });
}

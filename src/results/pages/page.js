/* Sorts tables, and fits them to the window. Whole numbers compare as BigInt, since a count can
 * have more digits than a double. */
function sortKey(cell) {
  const text = cell.textContent;
  if (!cell.classList.contains('number')) return text;
  const [digits, unit] = text.replace(/[,%~?]|^\+-|\+$/g, '').split(' ');
  if (!unit && /^\d+$/.test(digits)) return BigInt(digits);
  const value = parseFloat(digits) * ({us: 1e3, ms: 1e6, s: 1e9}[unit] || 1);
  return isNaN(value) ? -Infinity : value;
}
for (const title of document.querySelectorAll('th')) title.onclick = () => {
  const body = title.closest('table').tBodies[0];
  const was = title.getAttribute('aria-sort');
  const down = was ? was == 'ascending' : title.classList.contains('number');
  for (const other of title.parentNode.cells) other.removeAttribute('aria-sort');
  title.setAttribute('aria-sort', down ? 'descending' : 'ascending');
  const rows = [...body.rows].map(row => [sortKey(row.cells[title.cellIndex]), row]);
  rows.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0) * (down ? -1 : 1));
  for (const [, row] of rows) body.append(row);
};
function fitTables() {
  const tables = [...document.querySelectorAll('.scroll > table')];
  const tooWide = () => tables.filter(each => each.offsetWidth > each.parentNode.clientWidth);
  for (const table of tables) table.className = '';
  for (const table of tooWide()) table.className = 'tight';
  for (const table of tooWide()) {
    const titles = [...table.tHead.rows[0].cells].map(title => title.textContent);
    for (const row of table.tBodies[0].rows)
      titles.forEach((title, at) => row.cells[at].dataset.title = title);
    table.className = 'stacked';
  }
}
fitTables();
addEventListener('resize', fitTables);

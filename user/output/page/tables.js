// SPDX-License-Identifier: GPL-2.0
// Sortable tables, and the rows of a table of groups in the chosen stretch.

const FIRST_ROWS = 20;

const cellText = cell => Array.isArray(cell) ? cell[0] : cell;
const collator = new Intl.Collator('en', { numeric: true });
const compareCells = (a, b) => Array.isArray(a) ? a[1] - b[1] : collator.compare(a, b);

// linkOf() gives what a click on the cell does, or nothing.
function addRow(body, table, cells, linkOf) {
	const row = add(body, 'tr');

	cells.forEach((cell, i) => {
		const action = linkOf(cells, table.fields[i]);
		const element = add(row, 'td', action ? '' : cellText(cell), Array.isArray(cell) ? 'figure' : '');

		element.title = cellText(cell);
		if (action)
			add(element, 'button', cell, 'link').onclick = action;
	});
}

function addHeadings(row, table, sort) {
	table.headings.forEach((heading, i) => {
		const figure = Array.isArray(table.rows[0][i]);
		const cell = add(row, 'th', sort ? '' : heading, figure ? 'figure' : '');

		if (!sort)
			return;
		add(cell, 'button', heading).onclick = () => {
			const down = cell.ariaSort ? cell.ariaSort === 'ascending' : figure;

			for (const other of row.children)
				other.ariaSort = null;
			cell.ariaSort = down ? 'descending' : 'ascending';
			sort((a, b) => (down ? -1 : 1) * compareCells(a[i], b[i]));
		};
	});
}

const firstRows = rows => rows.slice(0, FIRST_ROWS);

// brief() picks the rows to show until the reader asks for all. links() gives linkOf() for some fields.
function addTable(parent, table, { empty, sortable = true, links = () => () => null, brief = firstRows }) {
	if (!table.rows.length) {
		note(parent, empty);
		return;
	}

	const element = add(add(parent, 'div', '', 'scroll'), 'table'), rows = [...table.rows];
	const head = add(add(element, 'thead'), 'tr'), body = add(element, 'tbody');
	const more = add(parent, 'button', `Show all ${count(rows.length)} rows`);
	const linkOf = links(table.fields);
	const fill = () => {
		body.replaceChildren();
		for (const cells of more.hidden ? rows : brief(rows))
			addRow(body, table, cells, linkOf);
	};

	addHeadings(head, table, sortable && (compare => {
		rows.sort(compare);
		fill();
	}));
	more.hidden = rows.length === brief(rows).length;
	more.onclick = () => {
		more.hidden = true;
		fill();
	};
	fill();
	if (table.count > data.mostRows)
		note(parent, `The page holds the first ${count(data.mostRows)} of ${count(table.count)} rows.`);
}

// Counts and lengths of single waits are known only for the whole, so their columns go.
function inStretch(table, unit) {
	const sums = sumStretch(table.slices), whole = sum([...sums.values()].map(([, weight]) => weight));
	const measure = table.fields.findIndex(field => field === unit || field === 'wait_ns');
	const kept = table.fields.map((field, i) => i === measure || field === 'percent' || !table.rows.some(cells => Array.isArray(cells[i])));
	const keep = cells => cells.filter((_, i) => kept[i]);
	const rows = [...sums].filter(([row, [samples]]) => row < table.rows.length && samples)
		.sort((a, b) => b[1][1] - a[1][1] || a[0] - b[0])
		.map(([row, [samples, weight]]) => keep(table.rows[row].map((cell, i) =>
			i === measure ? [table.fields[i] === unit ? String(samples) : amountText(samples, unit), samples] :
			table.fields[i] === 'percent' ? [percent(share(weight, whole)), weight] : cell)));

	return { ...table, headings: keep(table.headings), fields: keep(table.fields), rows };
}

// Of a table with idle time and one without, it shows the one that was chosen, and its command.
function showGroups(holder, tables, unit, lead, options) {
	const table = tables[state.idle ? 0 : tables.length - 1];

	holder.replaceChildren();
	if (table.command)
		addCommand(holder, lead, table.command + (state.time ? ' --time ' + stretchText(state.time) : ''));
	addTable(holder, state.time ? inStretch(table, unit) : table, options);
}

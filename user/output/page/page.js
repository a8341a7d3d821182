// SPDX-License-Identifier: GPL-2.0
// Draws kprof's web page from the JSON that html.c writes. Names reach it only as text.
'use strict';

const ROW_PIXELS = 17, NARROWEST_PIXELS = 1, LABEL_PIXELS = 24, FIRST_ROWS = 20;

const $ = selector => document.querySelector(selector);
const data = JSON.parse($('#data').textContent);
const isDiff = data.profiles.length > 1;
const view = { graph: null, nodes: [], focus: null, wholes: [], matches: null };

function add(parent, tag, text = '', className = '') {
	const element = parent.appendChild(document.createElement(tag));

	element.textContent = text;
	element.className = className;
	return element;
}

const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const share = (part, whole) => whole ? part / whole : 0;
const percent = fraction => (100 * fraction).toFixed(2) + '%';
const count = number => number.toLocaleString('en-US');
const note = (parent, text) => add(parent, 'p', text, 'note');
const sideName = side => 'AB'[side];
const ofWaits = () => view.graph === data.waits;
const ofLocks = () => view.graph === data.locks;

function addLegend(parent, entries) {
	for (const [className, text] of entries)
		add(parent, 'span', text ?? className, className);
}

// describe() gives the lines for a mouse event, or nothing.
function addTip(element, describe) {
	const tip = $('#tip');

	element.onmouseleave = () => tip.hidden = true;
	element.onmousemove = event => {
		const lines = describe(event), { clientX: x, clientY: y } = event;

		tip.hidden = !lines;
		if (!lines)
			return;
		tip.textContent = lines.join('\n');
		tip.style.left = 0;
		tip.style.left = Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 24)) + 'px';
		tip.style.top = (y + tip.offsetHeight + 20 < innerHeight ? y + 16 : y - tip.offsetHeight - 8) + 'px';
	};
}

// Tables

const cellText = cell => Array.isArray(cell) ? cell[0] : cell;
const collator = new Intl.Collator('en', { numeric: true });
const compareCells = (a, b) => Array.isArray(a) ? a[1] - b[1] : collator.compare(a, b);

function addRow(body, table, cells, searchable) {
	const row = add(body, 'tr');

	cells.forEach((cell, i) => {
		const element = add(row, 'td', cellText(cell), Array.isArray(cell) ? 'figure' : '');

		element.title = cellText(cell);
		if (searchable && table.headings[i] === 'SYMBOL') {
			element.className = 'link';
			element.onclick = () => searchFor(cell);
		}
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

// brief() picks the rows to show until the reader asks for all.
function addTable(parent, table, { empty, sortable = true, searchable = false, brief = firstRows }) {
	if (!table.rows.length) {
		note(parent, empty);
		return;
	}

	const element = add(add(parent, 'div', '', 'scroll'), 'table'), rows = [...table.rows];
	const head = add(add(element, 'thead'), 'tr'), body = add(element, 'tbody');
	const more = add(parent, 'button', `Show all ${count(rows.length)} rows`);
	const fill = () => {
		body.replaceChildren();
		for (const cells of more.hidden ? rows : brief(rows))
			addRow(body, table, cells, searchable);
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
}

// The flame graph

// Gives the nodes that are shown, each parent before its children.
function buildTree(graph, showIdle) {
	const nodes = graph.nodes.map(([, frame, ...amounts]) => {
		const [name, image, kind] = graph.frames[frame];

		return { name, image, kind, children: [], depth: 0,
			 samples: amounts.filter((_, i) => i % 2 === 0),
			 weights: amounts.filter((_, i) => i % 2 === 1) };
	});

	return nodes.filter((node, i) => {
		const parent = node.parent = nodes[graph.nodes[i][0]];

		if (!parent)
			return true;
		node.depth = parent.depth + 1;
		node.hidden = parent.hidden || (node.kind === 'idle' && !showIdle);
		if (!node.hidden)
			return parent.children.push(node);
		for (const field of parent.depth ? [] : ['samples', 'weights'])
			parent[field] = parent[field].map((all, side) => all - node[field][side]);
		return false;
	});
}

const shares = node => node.weights.map((weight, side) => share(weight, view.wholes[side]));
const change = node => shares(node)[1] - shares(node)[0];

// The sum over both sides, so that a frame of one side alone has a width too.
const size = node => sum(shares(node));

function amountText(samples) {
	const ms = samples / (view.graph.unit === 'nanoseconds' ? 1e6 : 1e3);

	if (view.graph.unit === 'samples')
		return `${count(samples)} sample${samples === 1 ? '' : 's'}`;
	return ms < 1e3 ? `${ms.toFixed(3)} ms` : `${(ms / 1e3).toFixed(3)} s`;
}

function describeNode(node) {
	const lines = [node.name + (node.image && `  (${node.image})`)];
	const self = node.samples[0] - sum(node.children.map(child => child.samples[0]));

	shares(node).forEach((fraction, side) => lines.push(
		`${isDiff ? sideName(side) + ': ' : ''}${amountText(node.samples[side])}, ${percent(fraction)}`));
	if (isDiff)
		lines.push(`${change(node) > 0 ? '+' : ''}${(100 * change(node)).toFixed(2)} points`);
	else if (node.image)
		lines.push(`${amountText(self)} in the function itself`);
	if (node.kind === 'truncated')
		lines.push('These stacks went on, but could not be followed.');
	return lines;
}

const isAlone = node => node?.samples.includes(0);

// Only the first frame of a one-sided branch is marked: all that it calls is one-sided too.
function colourChange(box, node, labelled) {
	const strength = Math.sqrt(share(Math.abs(change(node)), view.largestChange));

	box.style.background = `hsl(${change(node) > 0 ? 5 : 215} ${85 * Math.min(1, 4 * strength)}% ${92 - 24 * strength}%)`;
	box.classList.toggle('alone', labelled && isAlone(node) && !isAlone(node.parent));
}

function addBox(parent, node, left, width, pixels) {
	const labelled = width * pixels >= LABEL_PIXELS;
	const box = add(parent, 'div', labelled ? node.name : '', node.kind);

	box.node = node;
	box.style.left = 100 * left + '%';
	box.style.width = 100 * width + '%';
	box.style.top = node.depth * ROW_PIXELS + 'px';
	box.classList.toggle('caller', node.depth < view.focus.depth);
	box.classList.toggle('match', !!view.matches?.(node));
	if (isDiff)
		colourChange(box, node, labelled);
}

function drawFlame() {
	const flame = $('#flame'), boxes = new DocumentFragment(), pixels = flame.clientWidth;
	const whole = size(view.focus), pending = [[view.focus, 0, 1]];
	let depth = 0;

	for (let node = view.focus.parent; node; node = node.parent)
		addBox(boxes, node, 0, 1, pixels);
	while (pending.length) {
		let [node, left, width] = pending.pop();

		addBox(boxes, node, left, width, pixels);
		depth = Math.max(depth, node.depth);
		for (const child of node.children) {
			width = share(size(child), whole);
			if (width * pixels >= NARROWEST_PIXELS)
				pending.push([child, left, width]);
			left += width;
		}
	}
	flame.replaceChildren(boxes);
	flame.style.height = (depth + 1) * ROW_PIXELS + 'px';
	flame.classList.toggle('searching', !!view.matches);
	$('#reset').disabled = !view.focus.parent;
}

function zoom(node) {
	view.focus = node;
	$('#tip').hidden = true;
	drawFlame();
}

const quote = text => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

// Names are full of brackets, so text that some name holds is not taken as a pattern.
function matcher(text) {
	const literal = new RegExp(quote(text), 'i');
	let pattern = literal;

	try {
		if (!view.graph.frames.some(([name, image]) => name.includes(text) || image.includes(text)))
			pattern = new RegExp(text, 'i');
	} catch {
		pattern = literal;
	}
	return node => node.parent && (pattern.test(node.name) || (node.image && pattern.test(node.image)));
}

// A match inside another counts once.
function describeMatches() {
	const covered = new Set(), totals = view.wholes.map(() => 0);

	for (const node of view.nodes) {
		if (covered.has(node.parent)) {
			covered.add(node);
		} else if (view.matches(node)) {
			covered.add(node);
			shares(node).forEach((fraction, side) => totals[side] += fraction);
		}
	}
	return covered.size ? 'Matched ' + totals.map(percent).join(' \u2192 ') : 'No match';
}

function search() {
	const text = $('#search').value;

	view.matches = text ? matcher(text) : null;
	$('#matched').textContent = text && describeMatches();
	drawFlame();
}

function startOver(text) {
	$('#search').value = text;
	view.focus = view.nodes[0];
	search();
}

function searchFor(name) {
	startOver(`^${quote(name)}$`);
	$('#graph').scrollIntoView();
}

function describeGraph() {
	const total = amountText(view.nodes[0].samples[0]), hidden = view.nodes.length < view.graph.nodes.length;
	const scale = isDiff ? `Shares are of each side's ${view.graph.unit === 'samples' ? 'non-idle samples' : 'waiting'}. Width is their mean, and colour their change.` :
		      ofLocks() ? `Shares are of ${total} of waiting for locks.` :
		      ofWaits() ? `Shares are of ${total} of threads' time off the CPU${hidden ? ', with the sleep of idle threads left out' : ''}.` :
				  `Shares are of ${total}${hidden ? ', with idle time left out' : ''}.`;

	return `${scale} Callers are above callees. Click a frame to zoom; / searches, and Esc resets.` +
	       (view.graph.stacks ? '' : ' Without stacks, each function is under its image; use kprof record -g.');
}

function showGraph() {
	const graph = view.graph = data[$('#measure').value];

	view.nodes = buildTree(graph, $('#idle').checked);
	view.focus = view.nodes[0];
	view.wholes = graph.busy ?? view.focus.weights;
	if (isDiff)
		view.largestChange = view.nodes.reduce((most, node) => Math.max(most, Math.abs(change(node))), 0);
	$('#idle').parentNode.hidden = isDiff || !graph.frames.some(([, , kind]) => kind === 'idle');
	$('#graph-note').textContent = describeGraph();
	search();
}

function showFunctions() {
	const holder = $('#functions div');

	holder.replaceChildren();
	if (!isDiff)
		note(holder, ofWaits() ? 'Where threads left the CPU. What held them up comes first, and then their sleep.' :
		     ofLocks() ? 'The functions that had to wait for each lock.' :
		     'Samples in each function itself, as shares of the whole profile, idle time included.');
	addTable(holder, (!$('#idle').checked && view.graph.busyTable) || view.graph.table,
		 { empty: 'There are no rows.', searchable: true });
}

function onKey(event) {
	if (event.key === 'Escape') {
		startOver('');
	} else if (event.key === '/' && event.target !== $('#search')) {
		event.preventDefault();
		$('#search').focus();
	}
}

function setUpGraph() {
	addLegend($('#legend'), isDiff ? [['less', 'less in B'], ['more', 'more in B'], ['alone', 'one side only']] :
		  [['user'], ['kernel'], ['module'], ['interrupt'], ['truncated']]);
	$('#measure').value = data.first;
	for (const option of [...$('#measure').options].filter(each => !data[each.value]))
		option.remove();
	$('#measure').hidden = !data.waits && !data.locks;
	$('#measure').onchange = $('#idle').onchange = () => {
		showGraph();
		showFunctions();
	};
	$('#idle').checked = !isDiff && !buildTree(data.samples, false)[0].samples[0];
	$('#search').oninput = search;
	$('#reset').onclick = () => zoom(view.nodes[0]);
	$('#flame').onclick = event => event.target.node && zoom(event.target.node);
	addTip($('#flame'), event => event.target.node && describeNode(event.target.node));
	addEventListener('keydown', onKey);
	addEventListener('resize', drawFlame);
	$('#measure').onchange();
}

// The heat map

// Each bin is a column that the contexts fill by their shares. A bin with no samples is blank.
function paintStrip(canvas, bins, colours, wholeOf) {
	const pen = canvas.getContext('2d');

	bins.forEach((counts, bin) => {
		let y = canvas.height;

		counts.forEach((samples, context) => {
			const height = canvas.height * share(samples, wholeOf(counts));

			pen.fillStyle = colours[context];
			pen.fillRect(bin, y -= height, 1, height);
		});
	});
}

function describeBin(timeline, cpu, bin, counts) {
	const time = at => (at * timeline.binSeconds).toFixed(3);

	return [`CPU ${cpu}, ${time(bin)} to ${time(bin + 1)} s: ${count(sum(counts))} samples`,
		...counts.flatMap((samples, i) => samples ?
			[data.contexts[i].padEnd(8) + percent(samples / sum(counts)).padStart(7)] : [])];
}

function addHeatMap(parent, timeline, colours) {
	const grid = add(parent, 'div', '', 'heat'), rows = new Map(timeline.cpus.map(cpu => [cpu, []]));
	let columns = 1, most = 0;

	for (const [cpu, bin, ...counts] of timeline.cells) {
		rows.get(cpu)[bin] = counts;
		columns = Math.max(columns, bin + 1);
		most = Math.max(most, sum(counts));
	}
	for (const [cpu, bins] of rows) {
		add(grid, 'span', `CPU ${cpu}`);

		const canvas = add(grid, 'canvas');

		canvas.width = columns;
		canvas.height = Math.max(14, Math.min(44, Math.floor(400 / rows.size)));
		canvas.style.height = canvas.height + 'px';
		// Events are not time: the busiest bin sets their scale.
		paintStrip(canvas, bins, colours, timeline.timed ? sum : () => most);
		addTip(canvas, event => {
			const bin = Math.floor(columns * event.offsetX / canvas.clientWidth);

			return describeBin(timeline, cpu, bin, bins[bin] ?? []);
		});
	}

	const axis = add(grid, 'div', '', 'axis');

	for (const fraction of [0, 0.25, 0.5, 0.75, 1])
		add(axis, 'span', `${+(fraction * columns * timeline.binSeconds).toPrecision(3)} s`);
}

function addTimelines(parent, profile) {
	if (!profile.timelines.length) {
		note(parent, 'This profile has no timeline; use kprof record.');
		return;
	}

	const bar = add(parent, 'div', '', 'bar');

	note(bar, 'Each column is a bin of time, filled by what the CPU was running.');

	const legend = add(bar, 'span', '', 'legend');

	addLegend(legend, data.contexts.map(context => [context]));

	const colours = [...legend.children].map(entry => getComputedStyle(entry).backgroundColor);

	profile.timelines.forEach((timeline, i) => {
		if (profile.timelines.length > 1)
			note(parent, `Run ${i + 1}, on ${timeline.host}`);
		addHeatMap(parent, timeline, colours);
	});
}

// The rest

function describeRun(run) {
	const started = new Date(1000 * run.started).toISOString().slice(0, 19).replace('T', ' ');

	return `${run.host}: Linux ${run.release} on ${run.arch}, ${run.cpus} CPU${run.cpus === 1 ? '' : 's'}, ` +
	       `${run.sampling}, ${run.seconds.toFixed(2)} s from ${started} UTC`;
}

function addAudit(parent, profile) {
	for (const run of profile.runs)
		note(parent, describeRun(run));
	addTable(parent, profile.audit, { empty: 'A classic profile has no audit; use kprof.ko.' });
	for (const warning of profile.warnings)
		add(parent, 'p', warning, 'warning');
	if (!profile.warnings.length)
		note(parent, 'There are no warnings.');
}

function addProfile(profile, side) {
	const prefix = isDiff ? sideName(side) + ': ' : '';

	add($('#summary'), 'p', prefix + profile.summary);
	for (const warning of profile.warnings)
		add($('#summary'), 'p', prefix + warning, 'warning');
	for (const section of isDiff ? ['#timeline', '#irqs', '#audit'] : [])
		add($(section), 'h3', prefix + profile.file);
	addTimelines($('#timeline'), profile);
	addTable($('#irqs'), profile.irqs, { empty: 'No interrupt handler was timed.' });
	addAudit($('#audit'), profile);
}

function mainEntries(rows) {
	const column = data.ledger.headings.indexOf('OF LIFE');

	return rows.filter(cells => Math.abs(cells[column][1]) >= 1).slice(0, 2 * FIRST_ROWS);
}

function addLedger(parent) {
	if (isDiff) {
		parent.remove();
	} else if (data.ledger) {
		note(parent, `Each program's whole life; ${data.ledger.summary}.`);
		addTable(parent, data.ledger, { empty: 'No program matches.', sortable: false, brief: mainEntries });
	} else {
		note(parent, 'There is no time off the CPU here; use kprof record --wall, and export without -C.');
	}
}

function addWork() {
	if (data.work) {
		addTable($('#owners'), data.work.owners, { empty: 'No sample matches.' });
		addTable($('#work'), data.work.timed, { empty: 'No deferred work ran.' });
	} else {
		$('#owners').remove();
		$('#work').remove();
	}
}

function main() {
	$('#subject').textContent = data.profiles.map(profile => profile.file).join(' \u2192 ');
	document.title = $('h1').textContent;
	if (isDiff)
		$('#functions h2').textContent = 'Differences';
	data.profiles.forEach(addProfile);
	if (data.where.length)
		add($('#summary'), 'p', `The flame graph and its table hold only ${data.where.join(', ')}.`);
	addWork();
	addLedger($('#wall'));
	for (const section of document.querySelectorAll('section'))
		add($('nav'), 'a', section.querySelector('h2').textContent).href = '#' + section.id;
	$('footer').textContent = `Written by kprof ${data.version}.`;
	setUpGraph();
}

main();

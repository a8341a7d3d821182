// SPDX-License-Identifier: GPL-2.0
// The flame graph, with its controls and its keys.

const ROW_PIXELS = 17, NARROWEST_PIXELS = 1, LABEL_PIXELS = 24;

// cursor is the frame that the arrow keys have reached.
const view = { graph: null, nodes: [], focus: null, cursor: null, wholes: [] };

function narrowToStretch(nodes, graph) {
	const sums = sumStretch(graph.slices);

	for (const node of nodes)
		[node.samples[0], node.weights[0]] = sums.get(node.index) || [0, 0];
	for (const node of nodes.slice(1).reverse()) {
		node.parent.samples[0] += node.samples[0];
		node.parent.weights[0] += node.weights[0];
	}
}

// Gives the nodes that are shown, each parent before its children.
function buildTree(graph) {
	const nodes = [];

	for (const [parent, frame, ...amounts] of graph.nodes) {
		const [name, image, kind] = graph.frames[frame];

		nodes.push({ name, image, kind, index: nodes.length, parent: nodes[parent], children: [], depth: 0,
			     samples: amounts.filter((_, i) => i % 2 === 0),
			     weights: amounts.filter((_, i) => i % 2 === 1) });
	}
	if (state.time)
		narrowToStretch(nodes, graph);
	return nodes.filter(node => {
		const parent = node.parent;

		if (!parent)
			return true;
		node.depth = parent.depth + 1;
		node.hidden = parent.hidden || (node.kind === 'idle' && !state.idle) || !sum(node.samples);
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

function describeNode(node) {
	const lines = [node.name + (node.image && `  (${node.image})`)];
	const self = node.samples[0] - sum(node.children.map(child => child.samples[0]));

	shares(node).forEach((fraction, side) => lines.push(
		`${isDiff ? sideName(side) + ': ' : ''}${amountText(node.samples[side], view.graph.unit)}, ${percent(fraction)}`));
	if (isDiff)
		lines.push(`${change(node) > 0 ? '+' : ''}${(100 * change(node)).toFixed(2)} points`);
	else if (node.image)
		lines.push(`${amountText(self, view.graph.unit)} in the function itself`);
	if (node.kind === 'truncated')
		lines.push('These stacks went on, but could not be followed.');
	if (node.name === '[merged]' && node.kind === 'group')
		lines.push('Branches that were too narrow to keep.');
	return lines;
}

const isAlone = node => !!node && node.samples.includes(0);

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
	box.classList.toggle('match', node.match);
	box.classList.toggle('apart', !!state.search && !node.match && !node.leadsToMatch);
	box.classList.toggle('cursor', node === view.cursor);
	if (isDiff)
		colourChange(box, node, labelled);
}

const byName = (a, b) => a.name < b.name ? -1 : a.name > b.name ? 1 : a.index - b.index;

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
		for (const child of node.children.sort(byName)) {
			width = share(size(child), whole);
			if (width * pixels >= NARROWEST_PIXELS)
				pending.push([child, left, width]);
			left += width;
		}
	}
	flame.replaceChildren(boxes);
	flame.style.height = (depth + 1) * ROW_PIXELS + 'px';
	$('#reset').disabled = !view.focus.parent;
}

function describeGraph() {
	const graph = view.graph, total = amountText(view.nodes[0].samples[0], graph.unit);
	const hidden = !state.idle && !$('#idle').parentNode.hidden;
	const scale = isDiff ? `Shares are of each side's ${graph.unit === 'samples' ? 'non-idle samples' : 'waiting'}. Width is their mean, and colour their change.` :
		      state.show === 'locks' ? `Shares are of ${total} of waiting for locks.` :
		      state.show === 'waits' ? `Shares are of ${total} of threads' time off the CPU${hidden ? ', with the sleep of idle threads left out' : ''}.` :
					       `Shares are of ${total}${hidden ? ', with idle time left out' : ''}.`;

	return `${scale} Callers are above callees. A click, or the arrow keys and Enter, zoom; / searches, and Esc resets.` +
	       (graph.stacks ? '' : ' Without stacks, each function is under its image; use kprof record -g.') +
	       (graph.merged ? ` To keep the page small, ${count(graph.merged)} branches of at most ${+graph.mergedPercent.toPrecision(2)}% each are joined as [merged] under their callers, where a search does not see them; export --where keeps more of a part.` : '');
}

function buildGraph() {
	const graph = view.graph = data[state.show];

	view.nodes = buildTree(graph);
	view.wholes = graph.busy || view.nodes[0].weights;
	view.cursor = null;
	if (isDiff)
		view.largestChange = view.nodes.reduce((most, node) => Math.max(most, Math.abs(change(node))), 0);
	$('#idle').parentNode.hidden = isDiff || !graph.frames.some(([, , kind]) => kind === 'idle');
	$('#graph-note').textContent = describeGraph();
}

function showGraph() {
	const found = markMatches(view.nodes, state.search ? matcher(state.search, view.graph.frames) : () => false);

	$('#measure').value = state.show;
	$('#idle').checked = state.idle;
	$('#search').value = state.search;
	$('#matched').textContent = state.search && describeMatches(found, view.wholes);
	$('#tip').hidden = true;
	view.focus = view.nodes.find(node => node.index === state.zoom) || view.nodes[0];
	drawFlame();
}

const zoom = node => choose({ zoom: node.index || null });

function searchFor(text) {
	choose({ search: text, zoom: null });
	$('#graph').scrollIntoView();
}

function moveCursor(event) {
	const drawn = [...$('#flame').children].sort((a, b) => a.offsetLeft - b.offsetLeft).map(box => box.node);
	const at = drawn.includes(view.cursor) ? view.cursor : view.focus, row = drawn.filter(node => node.depth === at.depth);
	const moves = {
		ArrowUp: () => at.parent,
		ArrowDown: () => drawn.filter(node => node.parent === at).sort((a, b) => size(b) - size(a))[0],
		ArrowLeft: () => row[row.indexOf(at) - 1],
		ArrowRight: () => row[row.indexOf(at) + 1],
		Enter: () => zoom(at),
	};

	if (!(event.key in moves) || event.altKey)
		return;
	event.preventDefault();
	view.cursor = moves[event.key]() || at;
	$('#cursor').textContent = describeNode(view.cursor).join('; ');
	drawFlame();
	$('#flame .cursor').scrollIntoView({ block: 'nearest' });
}

function onKey(event) {
	if (event.key === 'Escape') {
		choose(state.search || state.zoom ? { search: null, zoom: null } : { time: null });
	} else if (event.key === '/' && event.target !== $('#search')) {
		event.preventDefault();
		$('#search').focus();
	}
}

function setUpGraph() {
	addLegend($('#legend'), isDiff ? [['less', 'less in B'], ['more', 'more in B'], ['alone', 'one side only']] :
		  [['user'], ['kernel'], ['module'], ['interrupt'], ['truncated']]);
	for (const option of [...$('#measure').options].filter(each => !data[each.value]))
		option.remove();
	$('#measure').hidden = !data.waits && !data.locks;
	$('#measure').onchange = () => choose({ show: $('#measure').value, zoom: null });
	$('#idle').onchange = () => choose({ idle: Number($('#idle').checked) });
	$('#search').oninput = () => choose({ search: $('#search').value || null }, !!state.search);
	$('#reset').onclick = () => zoom(view.nodes[0]);
	$('#flame').onclick = event => event.target.node && zoom(event.target.node);
	$('#flame').onkeydown = moveCursor;
	addTip($('#flame'), event => event.target.node && describeNode(event.target.node));
	addEventListener('keydown', onKey);
	addEventListener('resize', drawFlame);
	whenChanged(['show', 'idle', 'time'], buildGraph);
	whenChanged(['show', 'idle', 'time', 'search', 'zoom'], showGraph);
}

// SPDX-License-Identifier: GPL-2.0
// The view that the reader has chosen. It lives in the URL, and all else is drawn from it.

// Each is its start and end, in seconds. Only one finished recording has them.
const slices = !isDiff && data.profiles[0].runs.length === 1 && data.profiles[0].timelines.length ?
	data.profiles[0].timelines[0].slices : [];

const state = {};
const listeners = [];

// As --time does, it takes the slices whose middles are in the stretch. null stands for all.
function snap(from, to) {
	const inside = slices.flatMap(([start, end], i) => (start + end) / 2 >= from && (start + end) / 2 < to ? [i] : []);

	return inside.length && inside.length < slices.length ? { first: inside[0], last: inside.pop() } : null;
}

const edges = stretch => [slices[stretch.first][0], slices[stretch.last][1]];
const stretchText = stretch => edges(stretch).map(seconds => seconds.toFixed(3)).join('-');

// By row: its samples and its weight in the chosen stretch.
function sumStretch(parts) {
	const sums = new Map();

	for (const slice of parts.slice(state.time.first, state.time.last + 1)) {
		for (let i = 0; i < slice.length; i += 3) {
			const [samples, weight] = sums.get(slice[i]) || [0, 0];

			sums.set(slice[i], [samples + slice[i + 1], weight + slice[i + 2]]);
		}
	}
	return sums;
}

function allIdle(graph) {
	return graph.nodes.some(([parent, frame, samples]) =>
		parent === 0 && graph.frames[frame][2] === 'idle' && samples === graph.nodes[0][2]);
}

function readUrl() {
	const given = new URLSearchParams(location.hash.slice(1)), before = { ...state };

	state.show = ['samples', 'waits', 'locks'].find(name => data[name] && name === given.get('show')) || data.first;
	state.idle = !isDiff && (given.has('idle') ? given.get('idle') === '1' : allIdle(data[state.show]));
	state.search = given.get('search') || '';
	state.zoom = Number(given.get('zoom'));
	state.time = snap(...(given.get('time') || '').split('-').map(Number));

	const changed = new Set(Object.keys(state).filter(key => JSON.stringify(state[key]) !== JSON.stringify(before[key])));

	for (const [keys, listener] of listeners)
		if (keys.some(key => changed.has(key)))
			listener();
}

// It is called at the start too.
const whenChanged = (keys, listener) => listeners.push([keys, listener]);

// A null value is the default. Back undoes the change, unless it only amends the last.
function choose(values, amends = false) {
	const given = new URLSearchParams(location.hash.slice(1)), before = given.toString();

	for (const [key, value] of Object.entries(values)) {
		if (value === null)
			given.delete(key);
		else
			given.set(key, value);
	}
	if (given.toString() !== before)
		history[amends ? 'replaceState' : 'pushState'](null, '', '#' + given);
	readUrl();
}

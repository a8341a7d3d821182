// SPDX-License-Identifier: GPL-2.0
// What each CPU ran over time, and the choice of a stretch of it.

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

function chooseStretch(from, to) {
	const stretch = snap(from, to);

	choose({ time: stretch && stretchText(stretch) });
	showStretch();
}

function showStretch() {
	const [from, to] = edges(state.time || { first: 0, last: slices.length - 1 });

	$('#from').value = from.toFixed(3);
	$('#to').value = to.toFixed(3);
	$('#whole').disabled = !state.time;
	$('#band').place(state.time && from, to);
	for (const caveat of document.querySelectorAll('.of-whole'))
		caveat.hidden = !state.time;
}

// A click with no drag goes back to the whole.
function addDrag(strips, seconds) {
	const band = add(strips, 'div');
	const timeAt = event => seconds * Math.min(Math.max((event.clientX - strips.getBoundingClientRect().x) / strips.clientWidth, 0), 1);
	let start = null;

	band.id = 'band';
	band.place = (from, to) => {
		band.hidden = from === null;
		band.style.left = 100 * from / seconds + '%';
		band.style.width = 100 * (Math.min(to, seconds) - from) / seconds + '%';
	};
	strips.classList.add('draggable');
	strips.onpointerdown = event => start = event.button ? null : timeAt(event);
	for (const type of ['pointermove', 'pointerup', 'pointercancel']) {
		addEventListener(type, event => {
			if (start === null)
				return;

			const range = [start, timeAt(event)].sort((a, b) => a - b);

			band.place(...range);
			start = type === 'pointermove' ? start : null;
			if (type === 'pointerup')
				chooseStretch(...range);
			else if (type === 'pointercancel')
				showStretch();
		});
	}
	$('#stretch').hidden = false;
	$('#from').onchange = $('#to').onchange = () => chooseStretch(Number($('#from').value), Number($('#to').value));
	$('#whole').onclick = () => choose({ time: null });
	whenChanged(['time'], showStretch);
}

function addHeatMap(parent, timeline, colours) {
	const grid = add(parent, 'div', '', 'heat'), rows = new Map(timeline.cpus.map(cpu => [cpu, []]));
	const labels = add(grid, 'div'), strips = add(grid, 'div', '', 'strips');
	let columns = 1, most = 0;

	for (const [cpu, bin, ...counts] of timeline.cells) {
		rows.get(cpu)[bin] = counts;
		columns = Math.max(columns, bin + 1);
		most = Math.max(most, sum(counts));
	}
	for (const [cpu, bins] of rows) {
		const canvas = add(strips, 'canvas'), label = add(labels, 'span', `CPU ${cpu}`);

		canvas.width = columns;
		canvas.height = Math.max(14, Math.min(32, Math.floor(400 / rows.size)));
		canvas.style.height = label.style.lineHeight = canvas.height + 'px';
		// Events are not time: the busiest bin sets their scale.
		paintStrip(canvas, bins, colours, timeline.timed ? sum : () => most);
		addTip(canvas, event => {
			const bin = Math.floor(columns * event.offsetX / canvas.clientWidth);

			return describeBin(timeline, cpu, bin, bins[bin] || []);
		});
	}

	const axis = add(grid, 'div', '', 'axis');

	for (const fraction of [0, 0.25, 0.5, 0.75, 1])
		add(axis, 'span', `${+(fraction * columns * timeline.binSeconds).toPrecision(3)} s`);
	if (slices.length)
		addDrag(strips, columns * timeline.binSeconds);
}

function addTimelines(parent, profile) {
	if (!profile.timelines.length) {
		note(parent, 'This profile has no timeline; use kprof record.');
		return;
	}

	const bar = add(parent, 'div', '', 'bar');

	note(bar, 'Each column is filled by what the CPU ran.' + (slices.length ? ' Drag to see one stretch in the graph and its tables.' : ''));

	const legend = add(bar, 'span', '', 'legend');

	addLegend(legend, data.contexts.map(context => [context]));

	const colours = [...legend.children].map(entry => getComputedStyle(entry).backgroundColor);

	profile.timelines.forEach((timeline, i) => {
		if (profile.timelines.length > 1)
			note(parent, `Run ${i + 1}, on ${timeline.host}`);
		addHeatMap(parent, timeline, colours);
	});
}

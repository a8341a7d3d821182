// SPDX-License-Identifier: GPL-2.0
// The data that html.c writes, and what every part of the page needs. Names reach the page only as text.
'use strict';

const $ = selector => document.querySelector(selector);
const data = JSON.parse($('#data').textContent);
const isDiff = data.profiles.length > 1;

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
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

function amountText(samples, unit) {
	const ms = samples / (unit === 'nanoseconds' ? 1e6 : 1e3);

	if (unit === 'samples')
		return plural(samples, 'sample');
	return ms < 1e3 ? `${ms.toFixed(3)} ms` : `${(ms / 1e3).toFixed(3)} s`;
}

function addCommand(parent, lead, command) {
	add(note(parent, lead + ' '), 'code', command);
}

function addLegend(parent, entries) {
	for (const [className, text] of entries)
		add(parent, 'span', text || className, className);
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

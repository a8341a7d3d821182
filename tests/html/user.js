// SPDX-License-Identifier: GPL-2.0
// What a reader can do to the page and see in it, for the tests in page.sh.
const find = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const frame = name => all('#flame div').find(box => box.textContent === name);
const column = (section, i) => all(`${section} tbody tr`).map(row => row.cells[i].textContent);
const press = key => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));

// In percent of the graph, and 0 for a frame that is not drawn.
const width = name => Math.round(100 * (frame(name)?.offsetWidth ?? 0) / find('#flame').offsetWidth);

// The colour near the foot of a bin of the first CPU.
const pixel = bin => `rgb(${find('canvas').getContext('2d').getImageData(bin, 40, 1, 1).data.slice(0, 3)})`;

const type = text => {
	find('#search').value = text;
	find('#search').dispatchEvent(new Event('input'));
	return find('#matched').textContent;
};

const choose = measure => {
	find('#measure').value = measure;
	find('#measure').dispatchEvent(new Event('change'));
};

const hover = element => {
	const { x, y } = element.getBoundingClientRect();

	element.dispatchEvent(new MouseEvent('mousemove', { clientX: x + 2, clientY: y + 2, bubbles: true }));
	return find('#tip').innerText;
};

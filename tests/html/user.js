// SPDX-License-Identifier: GPL-2.0
// What a reader can do to the page and see in it, for the tests.
const find = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const frame = name => all('#flame div').find(box => box.textContent === name);
const column = (section, i) => all(`${section} tbody tr`).map(row => row.cells[i].textContent);
const press = key => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));

// In percent of the graph, and 0 for a frame that is not drawn.
const width = name => Math.round(100 * (frame(name) ? frame(name).offsetWidth : 0) / find('#flame').offsetWidth);

// The colour near the foot of a bin of the first CPU.
const pixel = bin => `rgb(${find('canvas').getContext('2d').getImageData(bin, 30, 1, 1).data.slice(0, 3)})`;

const type = text => {
	find('#search').value = text;
	find('#search').dispatchEvent(new Event('input'));
	return find('#matched').textContent;
};

// Whole percentages: in or under a match, and in the match itself.
const matched = text => (type(text).match(/[\d.]+(?=%)/g) || []).map(Math.round).join(' ') || type(text);

const choose = measure => {
	find('#measure').value = measure;
	find('#measure').dispatchEvent(new Event('change'));
};

const hover = element => {
	const { x, y } = element.getBoundingClientRect();

	element.dispatchEvent(new MouseEvent('mousemove', { clientX: x + 2, clientY: y + 2, bubbles: true }));
	return find('#tip').innerText;
};

const showAll = section => all(`${section} button`).filter(button => /^Show all/.test(button.textContent)).forEach(button => button.click());

// Each is an object with the headings as its keys.
const rows = section => all(`${section} tbody tr`).map(row => Object.fromEntries(
	all(`${section} th`).map((heading, i) => [heading.textContent.toLowerCase().replace('%', 'percent'), row.cells[i].textContent])));

// Luminance and contrast are as WCAG 2 defines them.
const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(part => part / 255)
	.map((part, i) => [0.2126, 0.7152, 0.0722][i] * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
	.reduce((a, b) => a + b);

const background = element => {
	const colour = element ? getComputedStyle(element).backgroundColor : 'rgb(255, 255, 255)';

	return colour === 'rgba(0, 0, 0, 0)' ? background(element.parentElement) : colour;
};

const contrast = element => {
	const [dark, light] = [getComputedStyle(element).color, background(element)].map(luminance).sort((a, b) => a - b);

	return (light + 0.05) / (dark + 0.05);
};

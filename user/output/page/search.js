// SPDX-License-Identifier: GPL-2.0
// Which frames a search matches, and how much they hold.

const quote = text => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const fullName = (name, image) => image && !name.startsWith(image + ':') ? `${image}:${name}` : name;

// IMAGE:FUNCTION is that one function. Names are full of brackets, so text that one holds is no pattern.
function matcher(text, frames) {
	let pattern = new RegExp(quote(text), 'i');

	if (frames.some(([name, image]) => image && fullName(name, image) === text))
		return node => fullName(node.name, node.image) === text;
	try {
		if (!/^\[\w+]$/.test(text) && !frames.some(([name, image]) => fullName(name, image).includes(text)))
			pattern = new RegExp(text, 'i');
	} catch (error) {
		if (!(error instanceof SyntaxError))
			throw error;
	}
	return node => !!node.parent && [node.name, node.image, fullName(node.name, node.image)].some(each => each && pattern.test(each));
}

// Sets each node's match and leadsToMatch. A match inside another counts once.
function markMatches(nodes, matches) {
	const covered = new Set(), under = nodes[0].weights.map(() => 0);
	let own = 0;

	for (const node of nodes) {
		node.match = matches(node);
		node.leadsToMatch = false;
		if (node.match && !covered.has(node.parent))
			node.weights.forEach((weight, side) => under[side] += weight);
		if (node.match || covered.has(node.parent))
			covered.add(node);
		if (node.match)
			own += node.weights[0] - sum(node.children.map(child => child.weights[0]));
		for (let caller = node.match && node.parent; caller && !caller.leadsToMatch; caller = caller.parent)
			caller.leadsToMatch = true;
	}
	return covered.size ? { under, own: Math.max(own, 0) } : null;
}

function describeMatches(found, wholes) {
	if (!found)
		return 'No match';
	return `${found.under.map((weight, side) => percent(share(weight, wholes[side]))).join(' \u2192 ')} in or under a match` +
	       (isDiff ? '' : `, ${percent(share(found.own, wholes[0]))} in the match itself`);
}

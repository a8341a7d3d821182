// SPDX-License-Identifier: GPL-2.0
// Fills in the sections of the page.

const ACCOUNTS_SHOWN = 3;

function describeRun(run) {
	const started = new Date(1000 * run.started).toISOString().slice(0, 19).replace('T', ' ');

	return `${run.host}: Linux ${run.release} on ${run.arch}, ${run.cpus} CPU${run.cpus === 1 ? '' : 's'}, ` +
	       `${run.sampling}, ${run.seconds.toFixed(2)} s from ${started} UTC`;
}

function addAudit(parent, profile) {
	for (const run of profile.runs.length > 1 ? profile.runs : [])
		note(parent, describeRun(run));
	addTable(parent, profile.audit, { empty: 'A classic profile has no audit; use kprof.ko.' });
	for (const warning of profile.warnings)
		add(parent, 'p', warning, 'warning');
	if (!profile.warnings.length)
		note(parent, 'There are no warnings.');
}

function addProfile(profile, side) {
	const prefix = isDiff ? sideName(side) + ': ' : '', [run] = profile.runs;

	add($('#summary'), 'p', prefix + profile.summary);
	if (run)
		note($('#summary'), describeRun(run) + (profile.runs.length > 1 ? `, and ${plural(profile.runs.length - 1, 'more run')}` : ''));
	if (run && run.command)
		addCommand($('#summary'), 'Recorded by', run.command);
	for (const warning of profile.briefWarnings)
		add($('#summary'), 'p', prefix + warning, 'warning');
	for (const section of isDiff ? ['#timeline', '#irqs', '#audit'] : [])
		add($(section), 'h3', prefix + profile.file);
	addTimelines($('#timeline'), profile);
	addTable($('#irqs'), profile.irqs, { empty: 'No interrupt handler was timed.' });
	addAudit($('#audit'), profile);
}

function addFindings(parent, findings) {
	add(parent, 'p', `Limit: ${findings.limit}.`);
	for (const finding of findings.all)
		addCommand(add(parent, 'div', finding.text + '.', 'finding'), 'Next:', finding.next);
	if (!findings.all.length)
		add(parent, 'p', 'Nothing else stands out.');
	if (findings.more)
		note(parent, `To learn more, ${findings.more}.`);
}

// A symbol is a link if the graph has a frame to show for it.
function symbolLinks(fields) {
	const names = new Set(view.nodes.flatMap(node => [node.name, fullName(node.name, node.image)]));

	return (cells, field) => {
		const symbol = cells[fields.indexOf('symbol')], full = fullName(symbol || '', cells[fields.indexOf('image')]);

		return field === 'symbol' && names.has(full) && (() => searchFor(full === symbol ? `^${quote(symbol)}$` : full));
	};
}

function showFunctions() {
	const idle = $('#idle').parentNode.hidden ? '' : state.idle ? ', idle time included' : ', with idle time left out';
	const leads = {
		samples: `Samples in each function itself${idle}.`,
		waits: `Where threads left the CPU${idle}.`,
		locks: 'The functions that had to wait for each lock.',
	};

	showGroups($('#functions div'), view.graph.tables, view.graph.unit, leads[state.show], { empty: 'There are no rows.', links: symbolLinks });
}

function addOwners(parent) {
	const holder = add(parent, 'div');
	const lead = data.callers ? 'On whose behalf the CPUs ran.' : 'Without kprof record --work, drivers get too little.';

	whenChanged(['idle', 'time'], () => showGroups(holder, data.owners, 'samples', lead, { empty: 'No sample matches.' }));
}

function addLocks(parent) {
	const holder = add(parent, 'div');

	whenChanged(['time'], () => showGroups(holder, data.lockTables, 'nanoseconds', 'Time spent waiting.', { empty: 'No lock was contended.' }));
}

function addLatency(parent) {
	note(parent, 'The longest stalls. An irqs-off length is a lower bound; kprof latency says by how much, and which pauses it leaves out.');
	addTable(parent, data.latency, { empty: 'No stall was seen.' });
}

// Each account begins with its lifetime, and is shown whole or not at all.
function addLedger(parent) {
	if (!data.ledger) {
		note(parent, 'There is no time off the CPU here; use kprof record --wall, and export without -C.');
		return;
	}

	const column = data.ledger.fields.indexOf('state');
	const starts = data.ledger.rows.flatMap((cells, i) => cells[column] === 'lifetime' ? [i] : []);

	note(parent, `Each program's whole life; ${data.ledger.summary}.`);
	addTable(parent, data.ledger, { empty: 'No program matches.', sortable: false, brief: rows => rows.slice(0, starts[ACCOUNTS_SHOWN]) });
	if (starts.length < data.ledger.accounts)
		note(parent, `The page holds the ${count(starts.length)} most active of ${count(data.ledger.accounts)} programs; kprof wall has all.`);
}

function addSections() {
	const sections = [
		['#findings', data.findings, addFindings],
		['#owners', data.owners, addOwners],
		['#work', data.work, parent => addTable(parent, data.work, { empty: 'No deferred work ran.' })],
		['#locks', data.lockTables, addLocks],
		['#latency', data.latency, addLatency],
		['#wall', !isDiff, addLedger],
	];

	for (const [selector, content, fill] of sections) {
		if (content)
			fill($(selector), content);
		else
			$(selector).remove();
	}
}

// The URL's fragment holds the view, so these scroll by script.
function addNavigation() {
	for (const section of document.querySelectorAll('section')) {
		const heading = section.querySelector('h2');

		heading.tabIndex = -1;
		add($('nav'), 'button', heading.textContent, 'link').onclick = () => {
			heading.focus();
			section.scrollIntoView();
		};
		if (section.dataset.command && slices.length)
			heading.after(add(section, 'p', `This is of the whole recording; kprof ${section.dataset.command} --time shows a stretch.`, 'note of-whole'));
	}
}

function main() {
	$('#subject').textContent = data.profiles.map(profile => profile.file).join(' \u2192 ');
	document.title = $('h1').textContent;
	if (isDiff)
		$('#functions h2').textContent = 'Differences';
	data.profiles.forEach(addProfile);
	for (const text of data.notes || [])
		add($('#summary'), 'p', text, 'finding');
	if (data.where.length)
		add($('#summary'), 'p', `The flame graph and the tables of functions, owners and locks hold only ${data.where.join(', ')}.`);
	addSections();
	addNavigation();
	$('footer').textContent = `Written by kprof ${data.version}.`;
	setUpGraph();
	whenChanged(['show', 'idle', 'time'], showFunctions);
	addEventListener('popstate', readUrl);
	readUrl();
}

main();

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Pages for the browser tests, and the way to use one.

# shellcheck source=tests/cli/stacks.bash
. "$TOP/tests/cli/stacks.bash"

# in_page STEP...: the value of each script in page.html, with user.js to act as the reader.
in_page() {
	local step steps=() options

	for step; do
		[[ $step == @* ]] || step="{ $(cat "$TOP/tests/html/user.js")"$'\n'"$step }"
		steps+=("$step")
	done
	read -ra options <<<"${BROWSE:-}"
	"$TOP/tests/html/browse" "${options[@]}" page.html "${steps[@]}"
}

server_page() {
	server_dump dump
	kprof export dump -o page.html
}

# Of a real recording, with every collector.
recorded_page() {
	cp "$TOP/tests/fixtures/slices.data" recorded
	kprof export recorded -o page.html 2>/dev/null
}

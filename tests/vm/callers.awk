# SPDX-License-Identifier: GPL-2.0
# Compares the callers of kprof's 20 busiest functions, in folded stacks, with perf script's.
# A caller's share of a function's samples may differ by 4 standard deviations.

# With no symbol version and no parameters.
function plain(name)
{
	if (name !~ /@plt$/)
		sub(/[@(].*/, "", name)
	return name ~ /^\[|:unknown/ ? "?" : name
}

function count(side, function_, caller, samples)
{
	function_ = plain(function_)
	total[side, function_] += samples
	seen[side, function_, plain(caller)] += samples
}

# A function may have two names, of which each profiler knows one.
function join_callers(key, part, caller)
{
	for (key in seen) {
		split(key, part, SUBSEP)
		caller = (1, part[3]) in names && (2, part[3]) in names ? part[3] : "?"
		pairs[part[1], part[2], caller] += seen[key]
		edges[part[2], caller]
	}
}

FNR == NR {
	samples = $NF
	sub(/ [0-9]+$/, "")
	depth = split($0, frames, ";")
	for (i = 2; i <= depth; i++)
		names[1, plain(frames[i])]
	count(1, frames[depth], frames[depth - 1], samples)
	busy[plain(frames[depth])] += samples
	next
}

NF {
	in_kernel = in_kernel || $1 ~ /^ffff/
	sub(/^[ \t]*[0-9a-f]+ /, "")
	sub(/ \([^(]*\)$/, "")
	stack[++depth_seen] = $0
	names[2, plain($0)]
}

!NF {
	if (depth_seen > 1 && !in_kernel)
		count(2, stack[1], stack[2], 1)
	depth_seen = in_kernel = 0
}

END {
	join_callers()
	delete busy["?"]
	for (rank = 0; rank < 20; rank++) {
		best = ""
		for (name in busy)
			if (!(name in top) && total[2, name] && (best == "" || busy[name] > busy[best]))
				best = name
		if (best != "")
			top[best] = ++compared
	}
	for (edge in edges) {
		split(edge, part, SUBSEP)
		if (!(part[1] in top))
			continue
		n = total[1, part[1]]
		m = total[2, part[1]]
		share = (pairs[1, edge] + pairs[2, edge]) / (n + m)
		gap = pairs[1, edge] / n - pairs[2, edge] / m
		deviations = gap ? sqrt(gap * gap / (share * (1 - share) * (1 / n + 1 / m))) : 0
		worst = deviations > worst ? deviations : worst
		checked++
		if (deviations > 4)
			printf "%s from %s: %d of %d, but perf has %d of %d\n", part[1], part[2], pairs[1, edge], n, pairs[2, edge], m
	}
	printf "figure: %d callers of %d functions agree with perf within %.1f standard deviations\n", checked, compared, worst
	exit worst > 4 || compared < 20
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bash completion for kprof and kprofread. Subcommands and flags come from their --help.

_kprof_values() {
	case $1 in
	--source) echo timer pmu nmi ;;
	--unwind) echo cfi fp ;;
	--per) echo packets: bytes: ios: irqs: syscalls switches ;;
	--format) echo html svg folded pprof ;;
	-e | --event) echo cycles instructions cache-misses branch-misses ;;
	--by) echo host cpu context kind irq process pid thread image symbol line syscall subsystem work owner cgroup \
		state waker lock class type site holder ;;
	--where) echo "$(_kprof_values --by)" stack ;;
	esac
}

# With no match, the shell offers file names.
_kprof() {
	local word=$2 before=$3 help=("$1" --help) words prefix='' suffix=''

	[[ ${1##*/} != kprof || $COMP_CWORD = 1 ]] || help=("$1" "${COMP_WORDS[1]}" --help)
	words=$(_kprof_values "$before")
	if [[ $before = --by && $word = *,* ]]; then
		prefix=${word%,*}, word=${word##*,}
	elif [[ $before = --where ]]; then
		suffix='='
		compopt -o nospace 2>/dev/null
	elif [[ $word = -* ]]; then
		words=$("${help[@]}" 2>/dev/null | sed -nE 's/^ (-., |    )(--[a-z-]+).*/\2/p')
	elif [[ ${1##*/} = kprof && $COMP_CWORD = 1 ]]; then
		words=$("${help[@]}" | sed -nE 's/^ ([a-z]+)  +[A-Z].*/\1/p')
	fi
	mapfile -t COMPREPLY < <(compgen -P "$prefix" -S "$suffix" -W "$words" -- "$word")
}

complete -o default -F _kprof kprof kprofread

#compdef kprof kprofread
# SPDX-License-Identifier: GPL-2.0
# zsh completion for kprof and kprofread. Subcommands and flags come from their --help.

local -a help=($words[1] --help) match mbegin mend found
local -a keys=(host cpu context kind irq process pid thread image symbol line syscall subsystem work owner cgroup
	state waker lock class type site holder)
local line

[[ $service != kprof || $CURRENT = 2 ]] || help=($words[1] $words[2] --help)
case $words[CURRENT-1] in
--source) compadd timer pmu nmi ;;
--unwind) compadd cfi fp ;;
--format) compadd html svg folded pprof ;;
-e | --event) compadd cycles instructions cache-misses branch-misses ;;
--per) compadd -S '' packets: bytes: ios: irqs: syscalls switches ;;
--by) _values -s , key $keys ;;
--where) compadd -S = $keys stack ;;
--symbols) _files ;;
*)
	[[ $PREFIX = -* || ($service = kprof && $CURRENT = 2) ]] || { _files; return }
	for line in ${(f)"$($help 2>/dev/null)"}; do
		if [[ $line =~ '^ (-., |    )(--[a-z-]+)( [A-Z][A-Z=,.]+)? +(.*)' ]]; then
			found+=("$match[2]:$match[4]")
		elif [[ $line =~ '^ ([a-z]+)  +([A-Z].*)' ]]; then
			found+=("$match[1]:$match[2]")
		fi
	done
	_describe kprof found
	;;
esac

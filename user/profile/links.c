// SPDX-License-Identifier: GPL-2.0
/* Names locks, wakers, holders and states. */
#include "profile/links.h"

#include <inttypes.h>

#include "base/alloc.h"

char *link_lock(const struct link *link)
{
	const char *colon = strchr(link->lock_name, ':');

	if (link_is_named(link))
		return xstrdup(colon ? colon + 1 : link->lock_name);
	return link->lock ? xasprintf("%#" PRIx64, link->lock) :
			    xstrdup(link->lock_type ? "[many]" : "");
}

char *link_party(const struct profile *profile, const struct link *link)
{
	char *function, *text;

	switch (link->party) {
	case KPROF_PARTY_THREAD:
		return link->number ? xasprintf("%s/%u", link->thread, link->number) :
				      xstrdup(link->thread);
	case KPROF_PARTY_IRQ:
		return xasprintf("irq:%u", link->number);
	case KPROF_PARTY_SOFTIRQ:
		return xasprintf("softirq:%u", link->number);
	case KPROF_PARTY_TIMER:
		function = location_name(profile, link->number - 1);
		text = xasprintf("timer:%s", function);
		free(function);
		return text;
	case KPROF_PARTY_INTERRUPT:
		return xstrdup("[interrupt]");
	default:
		return xstrdup(link->party == KPROF_PARTY_READERS ? "[readers]" : "");
	}
}

const char *state_name(const struct profile *profile, const struct sample *entry)
{
	static const char *const roles[KPROF_NR_ROLES] = { "", "spinning", "holding" };
	const struct link *link = link_of(profile, entry);

	if (entry->wait == WAIT_LOCK)
		return lock_spins(link->lock_type) ? "spinning" : "waiting";
	return entry->wait ? wait_name(&entry->attributes) : roles[link->role];
}

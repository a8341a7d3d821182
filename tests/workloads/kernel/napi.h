/* SPDX-License-Identifier: GPL-2.0 */
/* A NAPI poll on a device that is never registered. */
#ifndef KPROF_WORKLOAD_NAPI_H
#define KPROF_WORKLOAD_NAPI_H

#include <linux/netdevice.h>
#include <linux/version.h>

static inline void add_napi(struct net_device *device, struct napi_struct *napi,
			    int (*poll)(struct napi_struct *napi, int budget))
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 1, 0)
	netif_napi_add(device, napi, poll);
#else
	netif_napi_add(device, napi, poll, NAPI_POLL_WEIGHT);
#endif
	napi_enable(napi);
}

/* Frees the device too. */
static inline void remove_napi(struct net_device *device, struct napi_struct *napi)
{
	napi_disable(napi);
	netif_napi_del(napi);
	synchronize_rcu();
	free_netdev(device);
}

#endif

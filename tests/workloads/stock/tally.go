// SPDX-License-Identifier: GPL-2.0

// Tally sorts and counts words in goroutines, until it is killed.
package main

import (
	"fmt"
	"sort"
)

func count(seed int, done chan<- int) {
	words := make([]string, 2000)
	counts := map[string]int{}
	for i := range words {
		words[i] = fmt.Sprintf("word%d", (i*7919+seed)%1009)
	}
	sort.Strings(words)
	for _, word := range words {
		counts[word]++
	}
	done <- len(counts)
}

func main() {
	done := make(chan int)
	for seed := 0; ; seed = <-done + <-done {
		go count(seed, done)
		go count(seed+1, done)
	}
}

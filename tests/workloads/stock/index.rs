// SPDX-License-Identifier: GPL-2.0
//! Builds and sorts an index on two threads, until it is killed.
use std::collections::{BTreeMap, HashMap};
use std::thread;

fn index(seed: usize) -> usize {
    let mut words: Vec<String> = (0..2000)
        .map(|i| format!("word{}-{:.2}", (i * 7919 + seed) % 1009, i as f64 / 3.0))
        .collect();
    words.sort();
    let mut by_prefix: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, word) in words.iter().enumerate() {
        by_prefix.entry(&word[..6]).or_default().push(at);
    }
    by_prefix.into_iter().collect::<BTreeMap<_, _>>().len()
}

fn main() {
    let mut seed = 0;
    loop {
        let other = thread::spawn(move || index(seed));
        seed = index(seed + 1) + other.join().unwrap();
    }
}

//! Threads, a caught panic and a child process.
use std::{collections::BTreeMap, panic, process::Command, thread};

#[inline(never)]
fn tally(seed: u64) -> usize {
    let mut counts = BTreeMap::new();
    for number in 0..400_000u64 {
        *counts.entry((number * seed % 50_021).to_string()).or_insert(0) += 1;
    }
    counts.len()
}

fn main() {
    let workers: Vec<_> = (2..5).map(|seed| thread::spawn(move || tally(seed))).collect();
    for worker in workers {
        println!("{:?}", worker.join());
    }
    panic::set_hook(Box::new(|_| eprintln!("panicked")));
    println!("{}", panic::catch_unwind(|| panic!("on purpose")).is_err());
    println!("{:?}", Command::new("sh").args(["-c", "exit 4"]).status());
}

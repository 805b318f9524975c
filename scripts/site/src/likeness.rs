//! An order of byte strings in which each has much in common with those just before it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

/// Two strings are alike by the runs of this many bytes that they share.
const RUN_SIZE: usize = 6;
/// A run that more strings have is in gzip's window anyway.
const MOST_OWNERS: usize = 200;
const WINDOW_SIZE: usize = 16_000;

/// Each step takes the string of which the window holds the largest part.
pub fn order(strings: &[&[u8]]) -> Vec<usize> {
    let mut window = Window::new(strings);
    let (mut left, mut order) = ((0..strings.len()).collect::<Vec<_>>(), Vec::new());
    loop {
        let score = |place: &usize| (window.shared[left[*place]] << 12) / (strings[left[*place]].len() as i64 + 100);
        let Some(best) = (0..left.len()).rev().max_by_key(score) else { return order };
        let next = left.remove(best);
        window.push(next, strings[next].len());
        order.push(next);
    }
}

#[derive(Default)]
struct Window {
    /// For each run, the strings that have it; and the reverse.
    owners: Vec<Vec<usize>>,
    runs: Vec<Vec<usize>>,
    /// For each run, how many strings in the window have it.
    held: Vec<i64>,
    /// For each string, how many of its runs are in the window.
    shared: Vec<i64>,
    members: VecDeque<(usize, usize)>,
    size: usize,
}

impl Window {
    fn new(strings: &[&[u8]]) -> Self {
        let mut owners = FxHashMap::<_, Vec<usize>>::default();
        for (string, bytes) in strings.iter().enumerate() {
            for run in bytes.array_windows::<RUN_SIZE>() {
                let owners = owners.entry(run).or_default();
                owners.extend((owners.last() != Some(&string)).then_some(string));
            }
        }
        let owners: Vec<_> = owners.into_values().filter(|it| (2..=MOST_OWNERS).contains(&it.len())).collect();
        let mut runs = vec![Vec::new(); strings.len()];
        for (run, owners) in owners.iter().enumerate() {
            owners.iter().for_each(|&string| runs[string].push(run));
        }
        Self { held: vec![0; owners.len()], shared: vec![0; strings.len()], owners, runs, ..Self::default() }
    }

    fn push(&mut self, string: usize, size: usize) {
        while self.size + size > WINDOW_SIZE
            && let Some((oldest, size)) = self.members.pop_front()
        {
            self.size -= size;
            self.count(oldest, -1);
        }
        self.members.push_back((string, size));
        self.size += size;
        self.count(string, 1);
    }

    fn count(&mut self, string: usize, change: i64) {
        for &run in &self.runs[string] {
            let was_held = self.held[run] > 0;
            self.held[run] += change;
            if was_held != (self.held[run] > 0) {
                self.owners[run].iter().for_each(|&owner| self.shared[owner] += change);
            }
        }
    }
}

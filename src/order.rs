//! Stable sorting in little code. Each use of the standard sort adds 4 kB to the page, so that is kept for long lists.

pub trait Order<T> {
    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    /// For keys that borrow from the item.
    fn order_with(&mut self, compare: impl Fn(&T, &T) -> std::cmp::Ordering);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_with(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_with(|a, b| key(a).cmp(&key(b)));
    }

    fn order_with(&mut self, compare: impl Fn(&T, &T) -> std::cmp::Ordering) {
        // Most lists come in order, and the sort would allocate.
        if !self.is_sorted_by(|a, b| compare(a, b).is_le()) {
            tiny_sort::stable::sort_by(self, compare);
        }
    }
}

/// Each item once, in order.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.order();
    items.dedup();
    items
}

//! Sorting by preference.

/// Sorts `items` by ascending rank, and keeps the order of ties. With one type of key, the page
/// downloads one copy of the sort.
pub fn sort_by_rank<T>(items: &mut [T], get_rank: impl FnMut(&T) -> [usize; 3]) {
    items.sort_by_cached_key(get_rank);
}

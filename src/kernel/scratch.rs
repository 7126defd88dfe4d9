//! Heap memory for chaining values and jobs. Under a key they are as secret as the key itself.
//!
//! Hashers wipe what they own, in place and on the heap. Copies that the compiler makes on the
//! stack or in registers are out of reach.

use std::ops::{Deref, DerefMut};

use zeroize::Zeroize;

#[cfg(test)]
mod tests;

/// A vector that, if it is secret, wipes all memory that it gives back, also when it grows.
#[derive(Clone)]
pub struct Scratch<T> {
    items: Vec<T>,
    is_secret: bool,
}

impl<T> Scratch<T> {
    pub fn new(is_secret: bool) -> Self {
        Self { items: Vec::new(), is_secret }
    }

    pub fn collect(is_secret: bool, items: impl ExactSizeIterator<Item = T>) -> Self {
        let mut scratch = Self::new(is_secret);
        scratch.extend(items);
        scratch
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.reserve(1);
        self.items.push(item);
    }

    #[inline]
    pub fn extend(&mut self, items: impl ExactSizeIterator<Item = T>) {
        self.reserve(items.len());
        self.items.extend(items);
    }

    #[inline]
    pub fn extend_from_slice(&mut self, items: &[T])
    where
        T: Copy,
    {
        self.reserve(items.len());
        self.items.extend_from_slice(items);
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    /// Makes room for `more` items. A `Vec` would free its old memory as it is.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if !self.is_secret {
            self.items.reserve(more);
        } else if more > self.items.capacity() - self.items.len() {
            let mut larger = Vec::with_capacity(2 * self.items.len() + more);
            larger.append(&mut self.items);
            self.wipe();
            self.items = larger;
        }
    }

    fn wipe(&mut self) {
        self.items.clear();
        self.items.spare_capacity_mut().zeroize();
    }
}

impl<T> Deref for Scratch<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        if self.is_secret {
            self.wipe();
        }
    }
}

//! Storage with typed handles.
//!
//! Items are shared and copied on write. Cloning a table is therefore free, and a renderer finds what was edited by
//! comparing pointers with the clone that it took last time: nobody has to remember to set a dirty flag.

use std::{collections::HashMap, fmt, hash, marker::PhantomData, sync::Arc};

/// A handle to an item in a [`Table`]. It stays valid until that item is removed, and never names another.
pub struct Id<T> {
    index: u32,
    generation: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    fn new(index: usize, generation: u32) -> Self {
        Self { index: index as u32, generation, item: PhantomData }
    }

    /// The item's slot, which is below [`Table::slot_count`]. A slot is used again after its item is removed.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

// Deriving these would demand the same of `T`.
impl<T> Copy for Id<T> {}
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Eq for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.generation) == (other.index, other.generation)
    }
}
impl<T> hash::Hash for Id<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        (self.index, self.generation).hash(state);
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Id({}v{})", self.index, self.generation)
    }
}

#[derive(Clone, Debug)]
struct Slot<T> {
    generation: u32,
    item: Option<Arc<T>>,
}

/// The items of one kind in a scene.
#[derive(Clone, Debug)]
pub struct Table<T> {
    slots: Arc<Vec<Slot<T>>>,
    vacant: Vec<usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { slots: Arc::default(), vacant: Vec::new() }
    }
}

impl<T: Clone> Table<T> {
    /// Stores an item.
    pub fn add(&mut self, item: T) -> Id<T> {
        self.add_shared(Arc::new(item))
    }

    /// Takes in the items of `other` without copying them, and gives the handle that each has here. One that the two
    /// tables already share is not added again.
    pub(crate) fn share_all(&mut self, other: &Self) -> HashMap<Id<T>, Id<T>> {
        let held: HashMap<_, _> = self.iter().map(|(id, item)| (std::ptr::from_ref(item), id)).collect();
        let share = |(id, item): (Id<T>, &T)| match held.get(&std::ptr::from_ref(item)) {
            Some(&known) => Some((id, known)),
            None => Some((id, self.add_shared(other.slots[id.index()].item.clone()?))),
        };
        other.iter().filter_map(share).collect()
    }

    fn add_shared(&mut self, item: Arc<T>) -> Id<T> {
        let slots = Arc::make_mut(&mut self.slots);
        let index = self.vacant.pop().unwrap_or_else(|| {
            slots.push(Slot { generation: 0, item: None });
            slots.len() - 1
        });
        slots[index].item = Some(item);
        Id::new(index, slots[index].generation)
    }

    /// Removes an item, and says whether it was there.
    pub fn remove(&mut self, id: Id<T>) -> bool {
        let present = self.get(id).is_some();
        if present {
            Arc::make_mut(&mut self.slots)[id.index()] = Slot { generation: id.generation.wrapping_add(1), item: None };
            self.vacant.push(id.index());
        }
        present
    }

    /// The item, unless it was removed.
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.slots.get(id.index()).filter(|slot| slot.generation == id.generation)?.item.as_deref()
    }

    /// The item, for editing. It counts as changed from here on, so do not ask unless you will change it.
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.get(id)?;
        Arc::make_mut(&mut self.slots)[id.index()].item.as_mut().map(Arc::make_mut)
    }

    /// The item in a slot, with its handle.
    pub fn at(&self, index: usize) -> Option<(Id<T>, &T)> {
        let slot = self.slots.get(index)?;
        Some((Id::new(index, slot.generation), slot.item.as_deref()?))
    }

    /// Every item, in slot order: the order in which they were added, if none was removed.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        (0..self.slots.len()).filter_map(|index| self.at(index))
    }

    /// How many items there are.
    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many slots there are, vacant ones included.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The slots that were filled, edited or emptied since `earlier` was cloned from this table, in rising order.
    pub fn changed_since(&self, earlier: &Self) -> Vec<usize> {
        if Arc::ptr_eq(&self.slots, &earlier.slots) {
            return Vec::new();
        }
        let address = |table: &Self, index| table.at(index).map(|(_, item)| std::ptr::from_ref(item));
        (0..self.slot_count().max(earlier.slot_count())).filter(|&i| address(self, i) != address(earlier, i)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_handle_never_names_the_next_item_in_its_slot() {
        let mut table = Table::default();
        let old = table.add("old");
        assert!(table.remove(old));
        let new = table.add("new");
        assert_eq!(old.index(), new.index());
        assert!(!table.remove(old));
        assert_eq!((table.get(old), table.get(new)), (None, Some(&"new")));
    }

    #[test]
    fn additions_edits_and_removals_are_found_and_leave_the_clone_alone() {
        let mut table = Table::default();
        let ids = [0, 1, 2].map(|item| table.add(item));
        let earlier = table.clone();
        assert!(table.changed_since(&earlier).is_empty());
        table.add(3);
        *table.get_mut(ids[0]).unwrap() = 9;
        table.remove(ids[2]);
        assert_eq!(table.changed_since(&earlier), [0, 2, 3]);
        assert_eq!(earlier.get(ids[0]), Some(&0));
    }
}

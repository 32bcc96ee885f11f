//! A table that gives some of a function's values a number.

use super::Value;

/// Each number is stored plus one, so that an empty table is zeroed memory, which is quick to get.
#[derive(Clone, Debug, Default)]
pub struct NumberOfValue(Vec<u32>);

impl NumberOfValue {
    /// It grows if it is given later values.
    pub fn with_room_for(values: usize) -> Self {
        Self(vec![0; values])
    }

    #[inline]
    pub fn get(&self, value: Value) -> Option<u32> {
        self.0.get(value.index())?.checked_sub(1)
    }

    #[inline]
    pub fn set(&mut self, value: Value, number: u32) {
        if self.0.len() <= value.index() {
            self.0.resize((2 * self.0.len()).max(value.index() + 1), 0);
        }
        self.0[value.index()] = number + 1;
    }

    /// True where it was made by `default` and nothing has been set.
    pub fn is_untouched(&self) -> bool {
        self.0.is_empty()
    }
}

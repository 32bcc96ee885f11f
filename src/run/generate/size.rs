//! The size of generated textures and targets.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the size must be N or WIDTHxHEIGHT, each from 1 to {}", Size::MAX_SIDE)]
pub struct SizeError;

impl Size {
    pub const MAX_SIDE: u32 = 4096;

    pub const fn square(side: u32) -> Self {
        Self { width: side, height: side }
    }

    pub fn checked(self) -> Result<Self, SizeError> {
        let fits = [self.width, self.height].iter().all(|it| (1..=Self::MAX_SIDE).contains(it));
        fits.then_some(self).ok_or(SizeError)
    }
}

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side = |it: &str| it.trim().parse().map_err(|_| SizeError);
        Self { width: side(width)?, height: side(height)? }.checked()
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.width == self.height {
            true => write!(f, "{}", self.width),
            false => write!(f, "{}x{}", self.width, self.height),
        }
    }
}

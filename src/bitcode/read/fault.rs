//! What is wrong with the bitcode, before it is placed in the file.

pub type Read<T> = Result<T, Box<Fault>>;

#[derive(Debug)]
pub struct Fault {
    pub cause: String,
    /// `None` stands for the record that was read last.
    pub bit: Option<u64>,
}

#[cold]
pub fn fault(cause: std::fmt::Arguments) -> Box<Fault> {
    Box::new(Fault { cause: cause.to_string(), bit: None })
}

/// Blames the record at `bit`, for a fault that shows only after later ones are read.
pub fn at<T>(bit: u64, result: Read<T>) -> Read<T> {
    result.map_err(|mut fault| {
        fault.bit.get_or_insert(bit);
        fault
    })
}

macro_rules! bail {
    ($($cause:tt)*) => {
        return Err($crate::bitcode::read::fault::fault(format_args!($($cause)*)))
    };
}

macro_rules! ensure {
    ($holds:expr, $($cause:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            $crate::bitcode::read::fault::bail!($($cause)*);
        }
    };
}

/// Unwraps an option, or fails with the cause.
macro_rules! need {
    ($option:expr, $($cause:tt)*) => {
        match $option {
            Some(value) => value,
            None => $crate::bitcode::read::fault::bail!($($cause)*),
        }
    };
}

pub(super) use {bail, ensure, need};

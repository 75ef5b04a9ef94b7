//! Refusals of bad input. A message names the argument and what it got; the wrapper puts the op's name in front.

use std::fmt::{self, Display};

#[derive(Debug, PartialEq, Eq)]
pub struct Error(Box<str>);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(message: fmt::Arguments) -> Self {
        Self(fmt::format(message).into())
    }

    pub fn message(&self) -> &str {
        &self.0
    }
}

/// A failure to get memory. It is the only error that a kernel can return, as the op has already checked the arguments.
#[derive(Debug)]
pub struct AllocError(pub(crate) Error);

pub type AllocResult<T> = std::result::Result<T, AllocError>;

impl From<AllocError> for Error {
    #[inline(always)]
    fn from(error: AllocError) -> Self {
        error.0
    }
}

/// Returns an [`Error`] with the formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::error::Error::new(format_args!($($message)+)))
    };
}

/// Returns an [`Error`] with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            refuse!($($message)+);
        }
    };
}

/// Shows a slice as JavaScript users write it: `[2,3]`.
pub struct List<'a, T>(pub &'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 32;
        f.write_str("[")?;
        for (i, item) in self.0.iter().take(SHOWN).enumerate() {
            write!(f, "{}{item}", if i == 0 { "" } else { "," })?;
        }
        f.write_str(if self.0.len() > SHOWN { ",...]" } else { "]" })
    }
}

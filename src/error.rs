//! Refusals of bad input. A message names the argument and what it got; the wrapper puts the op's name in front.

use std::cell::Cell;
use std::fmt::{self, Display};

/// The message of this thread's latest [`Error`].
#[thread_local]
static MESSAGE: Cell<String> = Cell::new(String::new());

/// It holds nothing, so that a `Result` of a tensor fits in a register and `?` is one branch. Its message waits in one place,
/// until the next error replaces it.
#[derive(Debug, PartialEq, Eq)]
pub struct Error(());

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(message: fmt::Arguments) -> Self {
        MESSAGE.set(fmt::format(message));
        Self(())
    }

    /// The message of the latest error, which can be taken once.
    pub fn take_message() -> String {
        MESSAGE.take()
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

//! Element types, and the type that two of them promote to.

use std::fmt;

/// In the order of the wrapper's `DTYPES`. A bool is a byte of 0 or 1, a complex number is its real then its imaginary part, and a
/// string is a 4-byte key into a table that the wrapper keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DType {
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Bool,
    Complex64,
    Complex128,
    String,
}

use DType::*;

impl DType {
    pub const ALL: [DType; 14] = [F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, Bool, Complex64, Complex128, String];

    /// Bytes per element.
    pub const fn width(self) -> usize {
        match self {
            I8 | U8 | Bool => 1,
            I16 | U16 => 2,
            F32 | I32 | U32 | String => 4,
            F64 | I64 | U64 | Complex64 => 8,
            Complex128 => 16,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub const fn is_signed_integer(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    pub const fn is_integer(self) -> bool {
        self.is_signed_integer() || matches!(self, U8 | U16 | U32 | U64)
    }

    /// Floats, integers and bools: the dtypes whose values are ordered.
    pub const fn is_real(self) -> bool {
        !matches!(self, Complex64 | Complex128 | String)
    }

    pub const fn is_complex(self) -> bool {
        matches!(self, Complex64 | Complex128)
    }

    /// The dtype of each part of a complex number. Any other dtype is its own.
    pub const fn part(self) -> DType {
        match self {
            Complex64 => F32,
            Complex128 => F64,
            _ => self,
        }
    }

    /// The dtype that holds both: tfjs's choice among its own dtypes, NumPy's for the rest. Strings mix with nothing.
    pub fn promote(self, other: DType) -> Option<DType> {
        Some(match (self, other) {
            _ if self == other => self,
            (String, _) | (_, String) => return None,
            (Complex128, _) | (_, Complex128) => Complex128,
            (Complex64, real) | (real, Complex64) if real.to_float() == F64 => Complex128,
            (Complex64, _) | (_, Complex64) => Complex64,
            (Bool, wider) | (wider, Bool) => wider,
            (F64, _) | (_, F64) => F64,
            (F32, I64 | U32 | U64) | (I64 | U32 | U64, F32) => F64,
            (F32, _) | (_, F32) => F32,
            _ => {
                let (narrow, wide) = if self.width() < other.width() { (self, other) } else { (other, self) };
                let holds_narrow = wide.is_signed_integer() || !narrow.is_signed_integer();
                match wide.width() {
                    width if holds_narrow && width > narrow.width() => wide,
                    1 => I16,
                    2 => I32,
                    4 => I64,
                    _ => F64,
                }
            }
        })
    }

    /// The dtype in which a function such as `exp` computes on this one.
    pub fn to_float(self) -> DType {
        self.promote(F32).unwrap_or(self)
    }

    /// The dtype in which a Fourier transform computes on this one.
    pub fn to_complex(self) -> DType {
        self.promote(Complex64).unwrap_or(self)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            F32 => "float32",
            F64 => "float64",
            I8 => "int8",
            I16 => "int16",
            I32 => "int32",
            I64 => "int64",
            U8 => "uint8",
            U16 => "uint16",
            U32 => "uint32",
            U64 => "uint64",
            Bool => "bool",
            Complex64 => "complex64",
            Complex128 => "complex128",
            String => "string",
        })
    }
}

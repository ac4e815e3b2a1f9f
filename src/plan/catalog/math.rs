//! Arithmetic and rounding.

use super::signature::*;

catalog! { MathFunction in Math;
    /// The square root.
    Sqrt "sqrt" (col: DOUBLE) -> double, Fallible [spelt |_, args| Some(format!("SQRT({})", args[0]))];
}

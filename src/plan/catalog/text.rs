//! Text.

use super::signature::*;

catalog! { TextFunction in Text;
    /// The text in upper case.
    Upper "upper" | "ucase" (col: TEXT) -> string;
}

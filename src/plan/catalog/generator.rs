//! Functions that make a row of each element of an array.

use super::operator::element;
use super::signature::*;

catalog! { Generator in Generator;
    /// A row for each element. A NULL or empty array gives no row.
    Explode "explode" (col: ARRAY) -> element, Handled;
    /// Like explode, but a NULL or empty array gives one row with NULL.
    ExplodeOuter "explode_outer" (col: ARRAY) -> element, Handled;
    /// Like explode, with the position from 0 in a column before the element.
    PosExplode "posexplode" (col: ARRAY) -> element, Handled;
    /// posexplode and explode_outer in one.
    PosExplodeOuter "posexplode_outer" (col: ARRAY) -> element, Handled;
}

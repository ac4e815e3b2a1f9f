//! Analysis as the SQL standard has it, which PostgreSQL and MySQL follow and Spark does not.

pub(super) mod dependence;
mod order;
mod select;
mod tables;
mod times;
mod window;

/// Where the rows of a SELECT go, which decides what becomes of its types.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Destination {
    #[default]
    Result,
    /// A derived table, a CTE or a view. MySQL stores its rows unless it can merge it into the query that reads it.
    Derived,
    Stored,
    /// One side of a UNION. A quoted literal takes its type from there, here and in the next.
    Operand,
    /// The values of an INSERT, an UPDATE or a SET. MySQL `buffers` the rows that it reads from the table that it fills.
    Assigned {
        buffers: bool,
    },
}

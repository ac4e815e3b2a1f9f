//! Questions with one right answer, which the engine gives.

pub(crate) mod bug;
pub(crate) mod moment;
pub(crate) mod question;
pub(crate) mod quick;

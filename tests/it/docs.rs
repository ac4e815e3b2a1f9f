//! The function catalog, its page and Spark's recorded answers stay in step.

use itertools::Itertools;

use crate::recorded::cases;
use crate::support::framewalk;

#[test]
fn the_functions_page_is_the_catalog() {
    let page = include_str!("../../docs/functions.md");
    assert!(framewalk(&["functions"]).success() == page, "run `cargo run -- functions > docs/functions.md`");
}

#[test]
fn spark_has_answered_for_each_function() {
    let programs =
        cases("").into_iter().filter(|case| case.expect.is_some()).map(|case| case.program.to_lowercase()).join("\n");
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let is_called = |name: &str| match name.chars().all(is_letter) {
        true => {
            programs.match_indices(&format!("{name}(")).any(|(at, _)| !programs[..at].ends_with(is_letter))
                || programs.contains(&format!(" {name} "))
        }
        false => programs.contains(name.trim_start_matches("unary ")),
    };
    let names = framewalk::internal::function_names().into_iter();
    let unrecorded = names.filter(|name| !is_called(&name.to_lowercase())).collect_vec();
    assert!(unrecorded.is_empty(), "record a case for {unrecorded:?}");
}

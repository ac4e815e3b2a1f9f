use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;
use crate::plan::catalog::{Operator, WindowFunction};
use crate::plan::{Call, Expr};

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "repeat-splits-island",
    explanation: "\
        A date less its row number stays the same only while both go up by one. A repeated date moves the number on \
        and not the date, so one streak comes apart, or two are joined. Remove the repeats first, or subtract \
        dense_rank and count distinct dates.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let [key] = &subject.call.spec.order[..] else { return None };
    let subtracts = |call: &Call| {
        let is_minus = call.function() == Operator::Subtract.into() || ["date_sub", "subdate"].contains(&call.name);
        let reads_key =
            |left: &Expr| left.columns().iter().any(|own| key.expr.columns().iter().any(|key| key.name == own.name));
        is_minus && matches!(&call.args[..], [left, right, ..] if reads_key(left) && subject.usage.feeds(right))
    };
    if !subject.is(WindowFunction::RowNumber) || !subject.query.parts().filter_map(Expr::call).any(subtracts) {
        return None;
    }
    let is_repeat = |row: usize| {
        let place = subject.walk.layout.place(subject.walk.position(row));
        place.position > place.peers.start
    };
    let difference = subject.difference_where(&subject.with_function(WindowFunction::DenseRank), is_repeat)?;
    Some(Evidence {
        row: Some(difference.row),
        headline: format!("The repeated {} splits a streak", subject.key_name(0)),
        message: format!(
            "{} comes more than once, so row_number moves on while the key stays: {} gets {}, and falls into another island than its twin. With dense_rank it would get {}.",
            subject.order_values(difference.row),
            subject.row_name(difference.row),
            difference.now,
            difference.other,
        ),
        fix: subject.fix(
            "Use dense_rank; a count of the days must then be of distinct ones",
            &[Change::Function("dense_rank", Vec::new())],
        ),
        covers: &["missing-tiebreaker"],
    })
}

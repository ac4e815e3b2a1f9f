use crate::diagnostic::Language;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::plan::{Expr, Op, same_name};
use crate::value::Value;

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "constant-key",
    explanation: "\
        A key in quotes is a piece of text, and a number inside OVER is only that number, not a column's place in the \
        select list. Either is the same in every row, so it parts nothing and orders nothing. Write the column's name, \
        without quotes.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    let spec = &subject.call.spec;
    let partition = spec.partition.iter().enumerate().map(|(at, key)| (key, at, None));
    let order = spec.order.iter().enumerate().map(|(at, key)| (&key.expr, at, Some(key.descending)));
    partition.chain(order).filter(|(key, ..)| key.span.language == Language::Sql).find_map(|(key, at, descending)| {
        let (meant, what) = match key.written().literal_value()? {
            Value::Text(name) => (subject.input().columns.iter().position(|own| same_name(&own.name, name))?, "a piece of text, not the column"),
            // ORDER BY 1 is also a way to say that any order will do.
            Value::Int(place) if *place > 1 || descending != Some(false) => (selected(subject, *place)?, "a number inside OVER, not a column's place"),
            _ => return None,
        };
        let values = subject.walk.input.column(meant);
        let other = subject.with_keys(|keys| if descending.is_some() { keys.order[at].0 = values } else { keys.partition[at] = values });
        let (difference, typed) = (subject.difference(&other)?, key.span.one_line());
        let name = &subject.input().columns[meant].name;
        let name = if crate::language::print::is_word(name) { name.clone() } else { key.span.dialect.quoted(name) };
        Some(Evidence {
            row: Some(difference.row),
            headline: format!("{typed} is {what}"),
            message: format!(
                "The key {typed} is {what}, so it is the same in every row: {} gets {}. With the column {name} it would get {}. {}",
                subject.row_name(difference.row), difference.now, difference.other, difference.extent(),
            ),
            fix: subject.replacing(format!("Write {name}"), &key.span, &name),
            covers: match descending {
    Some(_) => &["order-by-partition-key", "missing-tiebreaker", "default-range-ties", "rank-gap"],
    None => &["no-partition"],
},
        })
    })
}

/// The column of the input that stands at this place of the call's select list, counted from 1.
fn selected(subject: &Subject, place: i64) -> Option<usize> {
    let list = subject.query.nodes.iter().find_map(|node| match &node.op {
        Op::Project(exprs) if exprs.iter().any(|expr| expr.columns().contains(&&subject.call.output)) => Some(exprs),
        _ => None,
    });
    let column = list?.get(usize::try_from(place).ok()?.checked_sub(1)?).map(Expr::written)?.column()?;
    subject.input().columns.iter().position(|own| own == column)
}

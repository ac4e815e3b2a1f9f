use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "nulls-sort-first",
    explanation: "\
        Spark and MySQL count NULL as smaller than every value, so in an ascending order a row without a key comes \
        first: it wins the ranking, starts the running total and is the first value. PostgreSQL and Oracle put it \
        last. Write NULLS LAST, in MySQL order by `key IS NULL` first, or filter such rows out before the window.",
    check: |subject| check(subject, false),
};

pub(crate) const DESCENDING: Pitfall = Pitfall {
    id: "nulls-lead-descending",
    explanation: "\
        PostgreSQL counts NULL as larger than every value, so in a descending order a row without a key comes first, \
        and takes the top rank from the real largest value. Spark and MySQL put it last. Write DESC NULLS LAST, or \
        filter such rows out before the window.",
    check: |subject| check(subject, true),
};

fn check(subject: &Subject, descending: bool) -> Option<Evidence> {
    let written = subject.call.spec.order.first()?;
    (written.descending == descending && written.nulls_first.is_none() && written.direction().nulls_first)
        .then_some(())?;
    let (when, others) = if descending { (" under DESC", "Spark") } else { ("", "PostgreSQL") };
    let (key, layout) = (&subject.keys().order[0].0, &subject.walk.layout);
    key.validity()?;
    let nulls_last = subject.with_keys(|keys| keys.order[0].1.nulls_first = false);
    let difference = subject.difference(&nulls_last)?;
    let row = difference.row;
    let first = layout.row(layout.place(subject.walk.position(row)).partition.start);
    let name = subject.key_name(0);
    Some(Evidence {
        row: Some(first),
        headline: format!("A NULL {name} takes first place in {}", subject.partition_name(row)),
        message: format!(
            "{} sorts NULL first{when}, so {}, whose {name} is NULL, leads {}, and {} gets {}. {others} sorts NULL \
             last{when}, and would give it {}. {}",
            subject.walk.dialect(),
            subject.row_name(first),
            subject.partition_name(row),
            if row == first { "it".to_owned() } else { subject.row_name(row) },
            difference.now,
            difference.other,
            difference.extent(),
        ),
        fix: subject.fix("Put the NULLs last", &[Change::Nulls]),
        ..Evidence::default()
    })
}

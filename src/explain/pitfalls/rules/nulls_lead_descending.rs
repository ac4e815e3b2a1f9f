use crate::diagnostic::DialectName;
use crate::explain::pitfalls::{Evidence, Pitfall, Subject};
use crate::language::rewrite::Change;

pub(crate) const PITFALL: Pitfall = Pitfall {
    id: "nulls-lead-descending",
    explanation: "\
        PostgreSQL counts NULL as larger than every value, so in a descending order a row without a key comes first, \
        and takes the top rank from the real largest value. Spark and MySQL put it last. Write DESC NULLS LAST, or \
        filter such rows out before the window.",
    check,
};

fn check(subject: &Subject) -> Option<Evidence> {
    (subject.walk.dialect() == DialectName::Postgres).then_some(())?;
    subject.call.spec.order.first().filter(|key| key.descending && key.nulls_first.is_none())?;
    subject.keys().order[0].0.validity()?;
    let difference = subject.difference(&subject.with_keys(|keys| keys.order[0].1.nulls_first = false)?)?;
    let (row, layout, name) = (difference.row, &subject.walk.layout, subject.key_name(0));
    let first = layout.row(layout.place(subject.walk.position(row)).partition.start);
    Some(Evidence {
        row: Some(first),
        headline: format!("A NULL {name} takes first place in {}", subject.partition_name(row)),
        message: format!(
            "Under DESC, PostgreSQL sorts NULL first, so {}, whose {name} is NULL, leads {}, and {} gets {}. With the \
             NULLs last it would get {}. {}",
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

//! Translation from one engine to another. Their rules differ in more ways than can be written out, so the translation
//! is run, and is refused unless it gives the rows of the original.

use itertools::Itertools;

use super::lower::Lowering;
use super::names::{Names, as_word};
use super::text::comment;
use super::{Data, Statement, refuse_opaque_calls, sql};
use crate::diagnostic::{Diagnostic, DialectName, Language, Result, Span};
use crate::explain::engines::same_rows;
use crate::session::{Event, Prepared, Session};

/// The SQL of `to` that gives the tables which `queries` give.
/// With it comes a session that has the tables which it reads by name.
pub(super) fn program(queries: &[&Prepared], to: DialectName) -> Result<(String, Session)> {
    let first = queries.first().ok_or_else(super::nothing_shown)?;
    let from = first.dialect.rules().name;
    let (mut session, mut lowering) = (Session::new(), Lowering::new(Language::Sql, first.engine.clone()));
    (lowering.lowered.from, lowering.lowered.to, lowering.lowered.portable) = (from, to, !to.is_spark());
    let mut statements = Vec::new();
    for query in queries {
        refuse_opaque_calls(query)?;
        statements
            .push(Statement::Show(lowering.query(&query.plan, &query.engine)?, crate::value::show::ShowStyle::FULL));
    }
    let (mut lowered, mut taken) = (lowering.into_lowered(), Names::default());
    for data in lowered.tables.iter_mut().sorted_by_key(|data| data.left_out().is_none()) {
        data.name = taken.take(&[as_word(&data.name)]);
        if data.left_out().is_some() {
            session.supply(&data.name, data.stored.clone());
        }
    }
    let has_text = |data: &Data| data.columns.iter().any(|column| column.ty.is_text());
    let remark = (from != to && lowered.tables.iter().any(has_text) && (from == DialectName::MySql || to.is_spark()))
        .then(|| {
            comment("--", &format!("{from} compares text otherwise than {to}, which makes no difference on these rows"))
                + "\n"
        });
    let text =
        format!("-- dialect: {}\n{}{}", to.flag(), remark.unwrap_or_default(), sql::program(&lowered, &statements)?);

    let refusal = |reason: String| {
        let error = Diagnostic::unsupported(format!("translating this to {to}")).note(reason);
        error.help("translate it in parts, to find the one that has no such form")
    };
    let refused =
        |error: Diagnostic| refusal(format!("`{}` would be refused: {}", error.span.one_line(), error.message));
    let events =
        session.clone().events(&Span::source("translation", &text, Language::Sql).in_dialect(to)).map_err(refused)?;
    let translated =
        events.iter().filter_map(|event| if let Event::Show(query, _) = event { Some(query) } else { None });
    for ((old, new), statement) in queries.iter().zip(translated).zip(&statements) {
        let is_ordered = matches!(statement, Statement::Show(select, _) if !select.order.is_empty());
        same_rows(&old.table()?, &new.table().map_err(refused)?, is_ordered).map_err(refusal)?;
    }
    Ok((text, session))
}

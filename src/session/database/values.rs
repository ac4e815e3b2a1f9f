//! Makes a value fit the column that it is stored in.

use bigdecimal::BigDecimal;
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, ErrorKind, Result, Span, plural};
use crate::plan::change::{ColumnDefault, DeclaredColumn, Length};
use crate::session::runner::Runner;
use crate::value::{Collation, Column, Notation, Type, Value, numeric};

impl Runner<'_> {
    /// `span` is where the value was written.
    pub(super) fn stored(&self, (value, ty): &(Value, Type), column: &DeclaredColumn, span: &Span) -> Result<Value> {
        let dialect = self.session.dialect;
        if !dialect.assignable(ty, &column.ty) {
            let [given, wanted] = [ty, &column.ty].map(|ty| dialect.type_name(ty));
            return Err(Diagnostic::new(format!(
                "{} does not store {given} in the {wanted} column `{}`",
                dialect.name(),
                column.name
            ))
            .at(span)
            .help(format!("write a value of that type, or cast it: CAST(... AS {wanted})"))
            .kind(ErrorKind::InsertTypeMismatch));
        }
        // MySQL stores all the places of a quotient, and not only those that it shows.
        let ty = if matches!(ty, Type::Numeric(_)) { &Type::Numeric(None) } else { ty };
        fitted(value, ty, column, dialect.rules().notation).map_err(|error| {
            match error.unsupported || !self.is_mysql() {
                true => error.at(span),
                false if self.session.settings.is_strict() => {
                    error.at(span).note(format!("this is for the column `{}`", column.name))
                }
                false => Diagnostic::unsupported("a value that does not fit its column, outside strict mode")
                    .at(span)
                    .note(error.message.clone()),
            }
        })
    }

    pub(super) fn stored_column(&self, values: &Column, column: &DeclaredColumn, span: &Span) -> Result<Column> {
        if values.ty == column.ty && column.length.is_none() {
            return Ok(values.clone());
        }
        self.stored(&(Value::Null, values.ty.clone()), column, span)?;
        let stored: Vec<Value> =
            values.values().map(|value| self.stored(&(value, values.ty.clone()), column, span)).try_collect()?;
        Ok(Column::from_values(&column.ty, &stored))
    }

    /// What a column gets when it is given nothing.
    pub(super) fn default_value(&mut self, column: &DeclaredColumn) -> Result<Value> {
        let value = match &column.default {
            Some(ColumnDefault::Value(term)) => self.value_of(term, true)?,
            Some(
                ColumnDefault::Counter { sequence, .. }
                | ColumnDefault::AutoIncrement(sequence)
                | ColumnDefault::Sequence(sequence),
            ) => (self.session.settings.next_value(sequence)?.into(), Type::BigInt),
            // MySQL then takes the first value of an ENUM.
            None if let Type::Enum(labels) = &column.ty
                && self.is_mysql()
                && !column.nullable =>
            {
                return Ok(labels.values[0].as_str().into());
            }
            Some(ColumnDefault::Generated(_)) | None => return Ok(Value::Null),
        };
        self.stored(&value, column, &column.span)
    }
}

fn fitted(value: &Value, ty: &Type, column: &DeclaredColumn, notation: Notation) -> Result<Value> {
    let cast = |value: &Value, from: &Type, to: &Type| notation.cast(value, from, to).map_err(|fault| fault.error);
    let (text, exact) = (Type::Text(Collation::BYTES), Type::Numeric(None));
    let length = match column.ty {
        _ if value.is_null() => return Ok(Value::Null),
        Type::Varchar(Some(most)) | Type::Char(most) => Some(Length::Characters(most as usize)),
        _ => column.length,
    };
    match length {
        Some(length @ (Length::Characters(most) | Length::Trimmed(most))) => {
            let whole = cast(value, ty, &text)?;
            let (whole, trimmed) = (whole.text(), whole.text().trim_end_matches(' '));
            if trimmed.chars().count() > most {
                let error = Diagnostic::new(format!(
                    "'{whole}' is longer than the {} of `{}`",
                    plural(most, "character"),
                    column.name
                ));
                return Err(error.help("declare the column longer, or as TEXT").kind(ErrorKind::TextTooLong));
            }
            let kept: String =
                if matches!(length, Length::Trimmed(_)) { trimmed } else { whole }.chars().take(most).collect();
            cast(&kept.into(), &text, &column.ty)
        }
        Some(Length::Within(least, most)) => {
            let whole = if column.ty.is_integer() && ty.is_floating() {
                cast(value, ty, &Type::BigInt).and_then(|whole| cast(&whole, &Type::BigInt, &exact))
            } else {
                cast(value, ty, &exact)
            };
            let number = numeric::of(&whole?, &exact);
            if !(BigDecimal::from(least)..=BigDecimal::from(most)).contains(&numeric::rounded(&number, 0)) {
                let error = Diagnostic::new(format!(
                    "{} does not fit in `{}`, which holds {least} to {most}",
                    numeric::text(&number),
                    column.name
                ));
                return Err(error.help("declare the column with a wider type, such as BIGINT"));
            }
            cast(&numeric::text(&number).into(), &exact, &column.ty)
        }
        Some(Length::Places(places)) => {
            let (micros, step) = (cast(value, ty, &column.ty)?.int(), 10i64.pow(6u32.saturating_sub(places.into())));
            Ok(((micros + step / 2).div_euclid(step) * step).into())
        }
        Some(Length::Uuid) => {
            let text = cast(value, ty, &text)?.text().to_lowercase();
            let is_usual = text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
            if is_usual {
                Ok(text.into())
            } else {
                Err(Diagnostic::unsupported(format!("'{text}' as a UUID"))
                    .help("write its 32 digits in groups of 8, 4, 4, 4 and 12"))
            }
        }
        None => cast(value, ty, &column.ty),
    }
}

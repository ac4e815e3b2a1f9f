//! `format_number` and `format_string`, which follow Java's DecimalFormat and Formatter.

use bigdecimal::{BigDecimal, RoundingMode};
use itertools::Itertools;

use super::{Args, bounded_length};
use crate::diagnostic::Diagnostic;
use crate::value::{Fault, Type, Value, decimal, print};

/// How the digits of a number are laid out.
struct Layout {
    /// The digits between two commas, or 0 for no commas.
    group: usize,
    least_whole: usize,
    least_fraction: usize,
    most_fraction: usize,
}

impl Layout {
    fn fixed(fraction: usize, commas: bool) -> Self {
        Self { group: if commas { 3 } else { 0 }, least_whole: 1, least_fraction: fraction, most_fraction: fraction }
    }

    /// Reads a pattern such as `#,##0.0#`.
    fn of_pattern(pattern: &str) -> Self {
        let (whole, fraction) = pattern.split_once('.').unwrap_or((pattern, ""));
        // Java takes the last # before the point as a 0, if the pattern has a point and no 0.
        let implied = pattern.contains('.') && !pattern.contains('0');
        Self {
            group: whole.rsplit_once(',').map_or(0, |(_, last)| last.len()),
            least_whole: whole.matches('0').count() + usize::from(implied && !whole.is_empty()),
            least_fraction: fraction.matches('0').count() + usize::from(implied && whole.is_empty()),
            most_fraction: fraction.len(),
        }
    }

    /// The digits, without a sign.
    fn write(&self, number: &BigDecimal, mode: RoundingMode) -> String {
        let scale = number.fractional_digit_count().min(self.most_fraction as i64);
        let digits = number.abs().with_scale_round(scale, mode).to_plain_string();
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        let fraction = fraction.to_owned() + &filler("0", self.least_fraction, fraction);
        let whole = filler("0", self.least_whole.max(fraction.is_empty().into()), whole) + whole;
        let groups = whole.as_bytes().rchunks(if self.group == 0 { usize::MAX } else { self.group });
        let whole = groups.rev().map(String::from_utf8_lossy).join(",");
        if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") }
    }
}

/// What `text` lacks of `width` characters.
fn filler(fill: &str, width: usize, text: &str) -> String {
    fill.repeat(width.saturating_sub(text.chars().count()))
}

/// The number as it prints, and whether it has a minus sign. NaN and the infinities have no digits.
fn digits_and_sign(number: &Value, ty: &Type) -> (Option<BigDecimal>, bool) {
    match number {
        Value::Double(number) => (decimal::from_double(*number), number.is_sign_negative() && !number.is_nan()),
        _ => {
            let digits = number.exact_digits();
            (Some(decimal::exact(digits, ty.scale())), digits < 0)
        }
    }
}

/// `format` is the number of digits after the point, or a pattern.
pub(crate) fn format_number(number: &Value, ty: &Type, format: &Value) -> Result<Option<String>, Fault> {
    let (layout, prefix, suffix) = match format {
        Value::Int(..0) => return Ok(None),
        Value::Int(digits) => (Layout::fixed((*digits).min(340) as usize, true), "", ""),
        _ => split_pattern(format.text())?,
    };
    let number = match number {
        Value::Double(number) if suffix.contains('%') => Value::Double(number * 100.0),
        _ => number.clone(),
    };
    let digits = match (digits_and_sign(&number, ty), &number) {
        ((None, _), _) if number.double().is_nan() => return Ok(Some("NaN".into())),
        ((None, _), _) => "∞".to_owned(),
        // What prints as a half is decided by the binary value: 0.15 is a little less.
        ((Some(printed), _), Value::Double(binary))
            if printed.fractional_digit_count() > layout.most_fraction as i64 =>
        {
            layout.write(&BigDecimal::try_from(*binary).unwrap_or(printed), RoundingMode::HalfEven)
        }
        ((Some(exact), _), Value::Int(_) | Value::Decimal(_)) if suffix.contains('%') => {
            layout.write(&(exact * 100), RoundingMode::HalfEven)
        }
        ((Some(exact), _), _) => layout.write(&exact, RoundingMode::HalfEven),
    };
    let sign = if digits_and_sign(&number, ty).1 { "-" } else { "" };
    Ok(Some(format!("{sign}{prefix}{digits}{suffix}")))
}

/// The layout in a pattern such as `$#,##0.00`, and the text before and after it.
fn split_pattern(pattern: &str) -> Result<(Layout, &str, &str), Fault> {
    let is_digit = |c: char| "#0,.".contains(c);
    let (prefix, rest) = pattern.split_at(pattern.find(is_digit).unwrap_or(0));
    let (digits, suffix) = rest.split_at(rest.find(|c| !is_digit(c)).unwrap_or(rest.len()));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "#"));
    let plain = whole.trim_start_matches(['#', ',']).trim_start_matches(['0', ',']).is_empty()
        && !whole.ends_with(',')
        && !fraction.is_empty()
        && fraction.trim_start_matches('0').trim_start_matches('#').is_empty();
    let special = |c: char| is_digit(c) || ";'E¤‰".contains(c);
    if digits.is_empty() || !plain || prefix.contains('%') || prefix.contains(special) || suffix.contains(special) {
        let error = Diagnostic::unsupported(format!("the number pattern '{pattern}'"));
        return Err(error.help("give the number of digits, or a pattern such as '#,##0.00'").into());
    }
    Ok((Layout::of_pattern(digits), prefix, suffix))
}

/// One `%[index$][flags][width][.precision]conversion` of a format.
struct Specifier<'a> {
    index: Option<usize>,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

pub(crate) fn printf(args: &Args) -> Result<String, Fault> {
    let (mut result, mut rest, mut used) = (String::new(), args[0].text(), 0);
    while let Some((before, after)) = rest.split_once('%') {
        let specifier;
        (specifier, rest) = Specifier::read(after).ok_or_else(|| {
            Diagnostic::new(format!("the format '{}' has a stray %", args[0].text()))
                .help("write %% for a percent sign")
        })?;
        bounded_length(result.len() as i128 + specifier.width as i128 + specifier.precision.unwrap_or(0) as i128)?;
        result += before;
        if let '%' | 'n' = specifier.conversion {
            result.push(if specifier.conversion == 'n' { '\n' } else { '%' });
            continue;
        }
        used += usize::from(specifier.index.is_none());
        let at = Some(specifier.index.unwrap_or(used)).filter(|at| (1..args.len()).contains(at)).ok_or_else(|| {
            Diagnostic::new(format!("the format '{}' asks for a value that is not given", args[0].text()))
                .help("give one value for each %, and write %% for a percent sign")
        })?;
        result += &specifier.write(&args[at], args.ty(at))?;
    }
    Ok(result + rest)
}

impl<'a> Specifier<'a> {
    /// Reads what follows a `%`, and gives the rest.
    fn read(text: &'a str) -> Option<(Self, &'a str)> {
        let (body, rest) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic() || c == '%')?);
        let number = |digits: Option<&str>| digits.map(str::parse).transpose().ok();
        let (index, body) = body.split_once('$').map_or((None, body), |(index, body)| (Some(index), body));
        let (body, precision) = body.split_once('.').map_or((body, None), |(body, digits)| (body, Some(digits)));
        let width = body.trim_start_matches(['-', '+', ' ', '0', ',', '(', '#', '<']);
        let specifier = Self {
            index: number(index)?,
            flags: &body[..body.len() - width.len()],
            width: if width.is_empty() { 0 } else { width.parse().ok()? },
            precision: number(precision)?,
            conversion: rest.chars().next()?,
        };
        Some((specifier, &rest[1..]))
    }

    fn write(&self, value: &Value, ty: &Type) -> Result<String, Fault> {
        let conversion = self.conversion;
        let plain = ty.is_numeric() || matches!(ty, Type::String | Type::Boolean | Type::Void);
        if !"sSdf".contains(conversion) || self.flags.contains(['(', '#', '<']) || !plain {
            let error = Diagnostic::unsupported(format!("%{}{conversion} on {} in a format", self.flags, ty.sql()));
            return Err(error.help("use %d and %f for numbers; cast anything else to STRING, and use %s").into());
        }
        let text = match conversion {
            'd' if ty.is_integer() && self.precision.is_none() && !value.is_null() => self.number(value, ty, 0),
            'f' if ty.is_floating() && !value.is_null() => self.number(value, ty, self.precision.unwrap_or(6)),
            'd' | 'f' if !value.is_null() => {
                return Err(Diagnostic::new(format!("%{conversion} cannot format {} in this way", ty.sql()))
                    .help("%d is for integers, %.2f for DOUBLE, and %s for anything; cast a DECIMAL to DOUBLE first")
                    .into());
            }
            _ => print::text(value, ty).chars().take(self.precision.unwrap_or(usize::MAX)).collect(),
        };
        let text = if conversion == 'S' { text.to_uppercase() } else { text };
        let spaces = filler(" ", self.width, &text);
        Ok(if self.flags.contains('-') { text + &spaces } else { spaces + &text })
    }

    fn number(&self, value: &Value, ty: &Type, fraction: usize) -> String {
        let (Some(number), negative) = digits_and_sign(value, ty) else { return print::text(value, ty) };
        let digits = Layout::fixed(fraction, self.flags.contains(',')).write(&number, RoundingMode::HalfUp);
        let sign = if negative { "-" } else { self.flags.matches(['+', ' ']).next().unwrap_or("") };
        let width = if self.flags.contains('0') { self.width.saturating_sub(sign.len()) } else { 0 };
        format!("{sign}{}{digits}", filler("0", width, &digits))
    }
}

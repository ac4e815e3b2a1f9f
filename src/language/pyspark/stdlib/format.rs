//! Format specs such as `>8,.2f`, and the two kinds of template: `str.format` and `%`.

use std::sync::LazyLock;

use bigdecimal::RoundingMode;
use fancy_regex::{Captures, Regex};
use itertools::Itertools;

use super::{calendar, repr, subscript};
use crate::diagnostic::exception::ExceptionKind::{IndexError, KeyError};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::language::pyspark::exception::{misuse, raise, type_error, value_error};
use crate::language::pyspark::{Arg, Args, Object, limits};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns in this file are valid")
}

static SPEC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)^(?:(.)?([<>^=]))?([-+ ])?(0)?([0-9]{1,6})?([,_])?(?:\.([0-9]{1,3}))?([sdfFeEgG%xXb])?$")
});
static BRACES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{|\}\}|\{([^{}!:]*)(?:!(.))?(?::([^{}]*))?\}|[{}]"));
static PERCENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"%(?:\(([^)]*)\))?([-+ 0]*)([0-9]*)(\.[0-9]+)?(.?)"));

fn group<'t>(found: &Captures<'t, str>, at: usize) -> &'t str {
    found.get(at).map_or("", |group| group.as_str())
}

/// `{value!conversion:spec}`.
pub(crate) fn field(value: &Object, conversion: Option<char>, spec: &str) -> Result<String> {
    match (conversion, value) {
        (Some('s'), _) => field(&Object::text(value.str()?), None, spec),
        (Some('r'), _) => field(&Object::text(value.repr()?), None, spec),
        (Some(other), _) => Err(Diagnostic::unsupported(format!("the conversion !{other}"))),
        _ if spec.is_empty() => value.str(),
        (_, Object::Date(_) | Object::DateTime(_)) => calendar::strftime(value, spec),
        _ => with_spec(value, spec),
    }
}

fn with_spec(value: &Object, spec: &str) -> Result<String> {
    let parts =
        SPEC.captures(spec).ok().flatten().ok_or_else(|| Diagnostic::unsupported(format!("the format `{spec}`")))?;
    let [fill, align, sign, zero, width, separator, precision, kind] = std::array::from_fn(|at| group(&parts, at + 1));
    let (width, precision) = (width.parse().unwrap_or(0usize), precision.parse::<usize>().ok());
    let (sign, body, default_align) = match value.as_text() {
        Some(_) if !sign.is_empty() || !separator.is_empty() || align == "=" => {
            return Err(value_error(format!("the format `{spec}` is for numbers")).help("convert the text first"));
        }
        Some(text) if ["", "s"].contains(&kind) => {
            ("", text.chars().take(precision.unwrap_or(usize::MAX)).collect(), "<")
        }
        _ => {
            let digits = number(value, kind, precision)?;
            let pads_with_zeros = !zero.is_empty() || (fill, align) == ("0", "=");
            if !separator.is_empty() && (pads_with_zeros || ["x", "X", "b"].contains(&kind)) {
                return Err(Diagnostic::unsupported(format!("the format `{spec}`")));
            }
            let sign = if digits.starts_with('-') { "-" } else { sign.trim_matches('-') };
            (sign, grouped(digits.trim_start_matches('-'), separator), if zero.is_empty() { ">" } else { "=" })
        }
    };
    let fill = [fill, zero, " "].into_iter().find(|fill| !fill.is_empty()).unwrap_or_default();
    let spare = width.saturating_sub(sign.len() + body.chars().count());
    Ok(match if align.is_empty() { default_align } else { align } {
        "<" => format!("{sign}{body}{}", fill.repeat(spare)),
        "^" => format!("{}{sign}{body}{}", fill.repeat(spare / 2), fill.repeat(spare - spare / 2)),
        "=" => format!("{sign}{}{body}", fill.repeat(spare)),
        _ => format!("{}{sign}{body}", fill.repeat(spare)),
    })
}

fn number(value: &Object, kind: &str, precision: Option<usize>) -> Result<String> {
    let places = precision.unwrap_or(6);
    Ok(match (kind, value, value.as_int(), value.as_float()) {
        ("" | "d", _, Some(whole), _) if precision.is_none() => whole.to_string(),
        ("x", _, Some(whole @ 0..), _) => format!("{whole:x}"),
        ("X", _, Some(whole @ 0..), _) => format!("{whole:X}"),
        ("b", _, Some(whole @ 0..), _) => format!("{whole:b}"),
        ("", Object::Float(_) | Object::Decimal(_), ..) if precision.is_none() => value.str()?,
        ("f" | "F" | "%", Object::Decimal(exact), ..) => {
            let (digits, scale) = exact.as_bigint_and_exponent();
            let shifted = bigdecimal::BigDecimal::new(digits, if kind == "%" { scale - 2 } else { scale });
            let scale = precision.map_or(shifted.fractional_digit_count(), |places| places as i64);
            shifted.with_scale_round(scale, RoundingMode::HalfEven).to_plain_string() + kind.trim_matches(['f', 'F'])
        }
        (_, Object::Decimal(_), ..) => return Err(Diagnostic::unsupported("this format for a Decimal")),
        ("f" | "e" | "g" | "", .., Some(float)) if !float.is_finite() => repr::float(float),
        ("F" | "E" | "G", .., Some(float)) if !float.is_finite() => repr::float(float).to_uppercase(),
        ("f" | "F", .., Some(float)) => format!("{float:.places$}"),
        ("%", .., Some(float)) => format!("{:.places$}%", float * 100.0).to_lowercase(),
        ("e" | "E", .., Some(float)) => {
            let scientific = format!("{float:.places$e}");
            let (digits, exponent) = repr::split_exponent(&scientific);
            format!("{digits}{kind}{exponent:+03}")
        }
        ("g", .., Some(float)) => general(float, places.max(1), false),
        ("G", .., Some(float)) => general(float, places.max(1), false).to_uppercase(),
        ("", _, None, Some(float)) => general(float, places.max(1), true),
        (.., None) if value.as_text().is_none() => {
            return Err(type_error(format!("unsupported format string passed to {}.__format__", value.type_name()))
                .help("convert it first, as in {value!s:>8}"));
        }
        _ => {
            let class = value.type_name();
            return Err(value_error(format!("Unknown format code '{kind}' for object of type '{class}'")));
        }
    })
}

/// `significant` digits without trailing zeros, and with an exponent only if the number is large or small.
fn general(number: f64, significant: usize, keep_point: bool) -> String {
    let trim = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
    };
    let scientific = format!("{number:.*e}", significant - 1);
    let (digits, exponent) = repr::split_exponent(&scientific);
    if !(-4..significant as i32 - i32::from(keep_point)).contains(&exponent) {
        return format!("{}e{exponent:+03}", trim(digits));
    }
    let plain = trim(&format!("{number:.*}", (significant as i32 - 1 - exponent) as usize));
    if keep_point && !plain.contains('.') { plain + ".0" } else { plain }
}

fn grouped(digits: &str, separator: &str) -> String {
    let (whole, rest) = digits.split_at(digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len()));
    whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(separator) + rest
}

fn substitute(template: &str, holes: &Regex, mut fill: impl FnMut(&Captures<str>) -> Result<String>) -> Result<String> {
    let (mut text, mut done) = (String::new(), 0);
    for found in holes.captures_iter(template).flatten() {
        let hole = found.get(0).map_or(done..done, |hole| hole.range());
        text += &template[done..hole.start];
        text += &fill(&found)?;
        done = hole.end;
        limits::TEXT_SIZE.check(text.len())?;
    }
    Ok(text + &template[done..])
}

/// `template.format(...)`.
pub(crate) fn braces(template: &str, args: &Args) -> Result<String> {
    let mut automatic = 0..;
    substitute(template, &BRACES, |hole| {
        let name = match (group(hole, 0), group(hole, 1)) {
            (doubled @ ("{{" | "}}"), _) => return Ok(doubled[1..].to_owned()),
            (_, name) if hole.get(1).is_some() && !name.contains(['.', '[']) => name,
            _ => return Err(Diagnostic::unsupported("this template for str.format").help("use an f-string")),
        };
        let keyword = || args.keywords.iter().find(|(keyword, _)| keyword == name).map(|(_, value)| value);
        let out_of_range = |at| raise(IndexError, format!("Replacement index {at} out of range"));
        let value = match if name.is_empty() { automatic.next() } else { name.parse::<usize>().ok() } {
            Some(at) => args.positional.get(at).ok_or_else(|| out_of_range(at)),
            None => keyword().ok_or_else(|| raise(KeyError, repr::quoted(name))),
        };
        field(&value?.object, group(hole, 2).chars().next(), group(hole, 3))
    })
}

/// `template % values`.
pub(crate) fn percent(template: &str, values: &Object) -> Result<String> {
    let is_tuple = matches!(values, Object::Tuple(_) | Object::Row(_));
    let mut unused = if is_tuple { values.items()? } else { vec![values.clone()] }.into_iter();
    let text = substitute(template, &PERCENT, |hole| {
        let [name, flags, width, precision, kind] = std::array::from_fn(|at| group(hole, at + 1));
        let value = match (kind, name) {
            ("%", _) => return Ok("%".to_owned()),
            (_, "") => unused.next().ok_or_else(|| type_error("not enough arguments for format string"))?,
            _ => subscript::load(values, &Arg::new(Object::text(name), &Span::default()))?,
        };
        let value = Arg::new(value, &Span::default());
        let has_zeros = flags.contains('0') && !["s", "r"].contains(&kind);
        let right = if has_zeros { "0=" } else { ">" };
        let align = if flags.contains('-') { "<" } else { right };
        let sign = ["+", " "].into_iter().find(|sign| flags.contains(sign)).unwrap_or_default();
        let (object, kind) = match kind {
            "s" | "r" => return field(&value.object, kind.chars().next(), &format!("{align}{width}{precision}")),
            "d" | "i" if precision.is_empty() => (super::number::whole(&value, RoundingMode::Down)?, "d"),
            "x" | "X" if precision.is_empty() => (value.object, kind),
            "f" | "e" | "E" | "g" | "G" => (Object::Float(value.float()?), kind),
            _ => return Err(Diagnostic::unsupported(format!("the format `{}`", group(hole, 0)))),
        };
        with_spec(&object, &format!("{align}{sign}{width}{precision}{kind}"))
    })?;
    let extra = unused.next().filter(|_| values.pairs().is_none());
    extra.map_or(Ok(text), |extra| Err(misuse(&extra, "not all arguments converted during string formatting")))
}

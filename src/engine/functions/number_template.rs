//! PostgreSQL's templates for numbers, such as `FM999,990.00`.

use crate::diagnostic::Diagnostic;
use crate::value::{Fault, Type, Value, numeric};

pub(super) fn format(value: &Value, ty: &Type, template: &str) -> Result<String, Fault> {
    let unsupported = || {
        let error = Diagnostic::unsupported(format!("the template '{template}' for this number"));
        Fault::from(error.help("it reads FM, 9, 0, the comma and the point, with signs such as $ and % around them"))
    };
    let rest = ["FM", "fm"].iter().find_map(|prefix| template.strip_prefix(prefix));
    let (trimmed, rest) = (rest.is_some(), rest.unwrap_or(template));
    let is_place = |c: char| "90,.GDgd".contains(c);
    let (before, rest) = rest.split_at(rest.find(|c| is_place(c) || c == '"').ok_or_else(unsupported)?);
    let (places, after) = rest.split_at(rest.find(|c| !is_place(c)).unwrap_or(rest.len()));
    let places = places.to_uppercase().replace('G', ",").replace('D', ".");
    let (whole, fraction) = places.split_once('.').unwrap_or((&places, ""));
    let quoted = after.strip_prefix('"').and_then(|after| after.strip_suffix('"'));
    let has_code = |text: &str| text.contains(|c: char| c.is_alphanumeric() || "\"\\.,".contains(c));
    if places.is_empty()
        || fraction.contains(['.', ','])
        || has_code(before)
        || (quoted.is_none() && has_code(after))
        || !value.is_finite()
    {
        return Err(unsupported());
    }
    let text = match value {
        Value::Double(number) => format!("{number:.*}", fraction.len()),
        _ => numeric::text(&numeric::rounded(&numeric::of(value, ty), fraction.len() as i64)),
    };
    let is_negative = text.starts_with('-');
    let (digits, decimals) = text.trim_start_matches('-').split_once('.').unwrap_or((text.trim_start_matches('-'), ""));
    let room = whole.chars().filter(|c| *c != ',').count();
    let sure = if *ty == Type::Float { 6 } else { 15 };
    if room == 0 || (ty.is_floating() && digits.len() + decimals.len() > sure) {
        return Err(unsupported());
    }
    let sign = if is_negative {
        "-"
    } else if trimmed {
        ""
    } else {
        " "
    };
    let number = if digits.len() > room {
        format!("{sign}{}", places.replace(['9', '0'], "#"))
    } else {
        let kept = if trimmed {
            decimals.trim_end_matches('0').len().max(fraction.rfind('0').map_or(0, |at| at + 1))
        } else {
            decimals.len()
        };
        // A lone zero before the point is left out, unless a 0 asks for it.
        let least = whole.find('0').map_or(0, |at| whole[at..].chars().filter(|c| *c != ',').count());
        let digits = format!("{:0>least$}", if digits == "0" && kept > 0 { "" } else { digits });
        let mut left = digits.chars().rev().peekable();
        let place = |place: char| if place == ',' { left.peek().map(|_| ',') } else { left.next() };
        let mut shown: Vec<char> = whole.chars().rev().map_while(place).collect();
        shown.reverse();
        let padding = " ".repeat(if trimmed { 0 } else { whole.len() - shown.len() });
        format!(
            "{padding}{sign}{}{}{}",
            String::from_iter(shown),
            if fraction.is_empty() { "" } else { "." },
            &decimals[..kept]
        )
    };
    Ok(format!("{before}{number}{}", quoted.unwrap_or(after)))
}

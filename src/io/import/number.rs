//! Numbers as people write them: `1,234.5`, `1.234,5`, `1 234`, `(7.75)`, `$20`.

use std::borrow::Cow;

/// What stands before a fraction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];

/// The number in `text` as Rust and Spark spell it.
pub(crate) fn plain(text: &str, mark: Mark) -> Option<Cow<'_, str>> {
    let body = text.strip_prefix('-').unwrap_or(text);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit());
    match body.split_once('.') {
        None if is_digits(body) => Some(text.into()),
        Some((whole, fraction)) if mark == Mark::Point && is_digits(whole) && is_digits(fraction) => Some(text.into()),
        _ => respelt(text, mark).map(Cow::Owned),
    }
}

fn respelt(text: &str, mark: Mark) -> Option<String> {
    // East Asian keyboards have a wide twin of each ASCII character.
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
    if !text.is_ascii() && text.chars().any(|c| narrow(c) != c) {
        let narrowed: String = text.chars().map(narrow).collect();
        return respelt(&narrowed, mark).filter(|_| !is_identifier(&narrowed));
    }
    let negative = (text.strip_prefix(['-', '−']).or_else(|| text.strip_suffix('-')))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let body = negative.or_else(|| text.strip_prefix('+')).unwrap_or(text);
    let mut number = String::from(if negative.is_some() { "-" } else { "" });
    if ["nan", "inf", "infinity"].iter().any(|word| word.eq_ignore_ascii_case(body)) {
        return Some(number + body);
    }
    let (mantissa, exponent) = body.split_at(body.find(['e', 'E']).unwrap_or(body.len()));
    let (point, thousands) = match mark {
        // `1.5e3` has no thousands, whoever wrote it.
        Mark::Comma if exponent.is_empty() || mantissa.contains(',') => (',', '.'),
        _ => ('.', ','),
    };
    let (whole, fraction) = mantissa.split_once(point).map_or((mantissa, None), |(whole, rest)| (whole, Some(rest)));
    let is_digits = |part: &str| part.bytes().all(|c| c.is_ascii_digit());
    match whole.chars().find(|c| !c.is_ascii_digit()) {
        None => number += whole,
        Some(gap) if (gap == thousands || " \u{a0}\u{202f}\u{2009}'’".contains(gap)) && is_grouped(whole, gap) => {
            number.extend(whole.split(gap));
        }
        Some(_) => return None,
    }
    if let Some(fraction) = fraction {
        // `3.` is the third of a list, and `3,` the start of one.
        (is_digits(fraction) && !fraction.is_empty()).then(|| number.extend([".", fraction]))?;
    }
    number += exponent;
    number.parse::<f64>().is_ok_and(f64::is_finite).then_some(number)
}

/// In threes, or as in India: 12,34,567.
fn is_grouped(whole: &str, gap: char) -> bool {
    let groups: Vec<&str> = whole.split(gap).collect();
    let [first, between @ .., last] = &groups[..] else { return false };
    let all_of = |length: usize| between.iter().all(|group| group.len() == length);
    let is_address = gap == '.' && groups.len() == 4 && groups.iter().all(|group| group.parse::<u8>().is_ok());
    groups.iter().all(|group| group.bytes().all(|c| c.is_ascii_digit()))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || (gap == ',' && first.len() < 3 && all_of(2)))
        && !is_address
}

/// Digits that a number would spoil: the code `007`, or the telephone number `+4930123456`.
pub(crate) fn is_identifier(text: &str) -> bool {
    match text.as_bytes() {
        [b'0', b'0'..=b'9', ..] | [b'-' | b'+', b'0', b'0'..=b'9', ..] => true,
        [b'+', rest @ ..] => rest.len() >= 8 && rest.iter().all(|c| c.is_ascii_digit() || *c == b' '),
        _ => false,
    }
}

/// The currency in `$20` and `CHF 20`, or the unit in `12 kg` and `5%`.
pub(crate) fn unit(text: &str) -> Option<&str> {
    let currency = text.matches(CURRENCIES).next().or_else(|| text.ends_with('%').then_some("%"));
    let word = || text.rsplit_once(char::is_whitespace).map(|(_, word)| word);
    // `CHF 12` and `Rs. 500`, but not `Week 3`.
    let is_code = |word: &&str| {
        word.len() == 3 && word.bytes().all(|c| c.is_ascii_uppercase())
            || ["Fr.", "Rs.", "Rs", "kr", "kr."].contains(word)
    };
    let code = || text.split_whitespace().next().filter(is_code).filter(|word| word.len() < text.len());
    currency.or_else(|| word().filter(|word| !word.contains(|c: char| c.is_ascii_digit()))).or_else(code)
}

pub(crate) fn is_currency(unit: &str) -> bool {
    unit.starts_with(CURRENCIES)
}

/// `text` without a `unit` that stands before or after its digits.
pub(crate) fn without_unit<'a>(text: &'a str, unit: &str) -> Cow<'a, str> {
    let has_digits = |part: &str| part.contains(|c: char| c.is_ascii_digit());
    match (!unit.is_empty()).then(|| text.split_once(unit)).flatten() {
        Some((before, after)) if has_digits(before) != has_digits(after) => {
            [before.trim_end(), after.trim_start()].concat().into()
        }
        // Accountants write nothing as `$-`.
        Some((before, after)) if ["-", "–", "—"].contains(&[before, after].concat().trim()) => "0".into(),
        _ => text.into(),
    }
}

/// The digits before and after the point of a [`plain`] number. None for NaN, and for one with an exponent.
pub(crate) fn digits(plain: &str) -> Option<(&str, &str)> {
    let body = plain.trim_start_matches('-');
    body.bytes().all(|c| c <= b'9').then(|| body.split_once('.').unwrap_or((body, "")))
}

/// Whether a double has all the digits of a [`plain`] number.
pub(crate) fn fits_double(plain: &str) -> bool {
    let is_kept = |places: usize| plain.parse::<f64>().is_ok_and(|number| format!("{number:.places$}") == plain);
    plain.len() <= 15 || digits(plain).is_none_or(|(whole, fraction)| whole.is_empty() || is_kept(fraction.len()))
}

pub(crate) fn is_number(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && [Mark::Point, Mark::Comma].iter().any(|mark| plain(text, *mark).is_some())
}
